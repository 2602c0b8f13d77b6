// Puts the server's drawings on the page, and lets pointer and keyboard explore them.

import { byId, say } from "./dom.js";

const COLUMNS = 9;
const STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -COLUMNS, ArrowDown: COLUMNS };
const shownParts = new Map();
let tabStop = "cell:E3";
let restingWords = "";

export const pieceFor = (pick, within = document) =>
  within.querySelector(`[data-pick="${pick}"]:not(#tray *)`);

/** The parts are markup from the server, which has escaped every name in them. */
export function showParts(parts) {
  for (const holder of document.querySelectorAll("[data-part]")) {
    const markup = parts[holder.dataset.part];
    if (shownParts.get(holder) === markup) continue;
    shownParts.set(holder, markup);
    const focused = holder.contains(document.activeElement) ? document.activeElement : null;
    const wasOpen = holder.querySelector("details")?.open;
    holder.innerHTML = markup;
    if (wasOpen) holder.querySelector("details")?.setAttribute("open", "");
    if (focused) {
      const again = pieceFor(focused.dataset.pick, holder) ?? holder.querySelector("summary");
      again?.focus({ preventScroll: true });
    }
  }
  setTabStop(pieceFor(tabStop));
  byId("game").hidden = false;
}

/** The board is one stop for the Tab key. */
export function setTabStop(cell) {
  pieceFor(tabStop).tabIndex = -1;
  tabStop = cell.dataset.pick;
  cell.tabIndex = 0;
}

/** What the line under the board says while no piece is pointed at. */
export function restOn(words) {
  restingWords = words;
  say(byId("about"), words);
}

function explain(event) {
  const piece = event.target.closest?.("[data-about]");
  say(byId("about"), piece?.dataset.about ?? restingWords);
}

function walkCells(event) {
  if (!(event.key in STEPS)) return;
  event.preventDefault();
  const cells = [...byId("cells").children];
  const from = cells.indexOf(event.target);
  const to = from + STEPS[event.key];
  const sideways = Math.abs(STEPS[event.key]) === 1;
  if (!sideways || Math.floor(from / COLUMNS) === Math.floor(to / COLUMNS)) cells[to]?.focus();
}

export function startTable() {
  byId("cells").addEventListener("keydown", walkCells);
  byId("cells").addEventListener("focusin", (event) => setTabStop(event.target));
  for (const type of ["pointerover", "focusin"]) {
    // A tray that changed height under the pointer would move the button being aimed at.
    document.addEventListener(type, (event) => event.target.closest?.("#tray") || explain(event));
  }
}
