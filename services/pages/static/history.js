// Going back through a game: the slider, the arrow keys, the moves in words and `#move=N`.

import { drawChart } from "./chart.js";
import { byId, html, say } from "./dom.js";
import { restOn } from "./table.js";

const moments = [];
let chosenMove = null;
let glided = false;
let onChosen = () => {};

const latestMove = () => moments.at(-1)?.move ?? 0;

export const lastSeq = () => moments.at(-1)?.seq ?? -1;

/** The move that is looked at, or null to follow the game as it goes on. */
export const chosen = () => (chosenMove !== null && chosenMove < latestMove() ? chosenMove : null);

/** The first move of each round that has begun. */
export const roundStarts = () =>
  moments.filter(({ round }, index) => round > (moments[index - 1]?.round ?? 0));

/** How many moves there were once record `seq` was written. */
export const moveAt = (seq) => moments.find((moment) => moment.seq === seq)?.move;

/** A jump is a step in the browser's history. A run of `gliding` steps is one, not hundreds. */
export function choose(move, gliding = false) {
  chosenMove = move === null || move >= latestMove() ? null : Math.max(0, move);
  const address = new URL(location.href);
  address.hash = chosenMove === null ? "" : `move=${chosenMove}`;
  try {
    if (address.hash !== location.hash) {
      history[gliding && glided ? "replaceState" : "pushState"](null, "", address);
      glided = gliding;
    }
  } catch {
    // Safari allows only so many changes a minute, and dragging the slider makes more.
  }
  byId("slider").value = chosenMove ?? latestMove();
  onChosen();
}

export function addMoments(more) {
  for (const moment of more.filter(({ seq }) => seq > lastSeq())) {
    const number = moment.move > latestMove() ? moment.move : "";
    moments.push(moment);
    const click = () => choose(moment.move);
    const words = html("span", {}, moment.text);
    byId("story").prepend(html("li", { click }, html("small", {}, number), words));
  }
  // A link to a move that has not been made must not hold the page there later.
  chosenMove = chosen();
}

/** Brings the controls into line with the position after `at` moves, which is now on the table. */
export function showHistory(at, owners) {
  const slider = byId("slider");
  slider.max = latestMove();
  slider.value = chosen() ?? latestMove();
  say(byId("permalink"), `${at} of ${latestMove()}`);
  byId("permalink").href = `#move=${at}`;
  byId("scrubber").hidden = !moments.at(-1).scores.length;

  const story = byId("story");
  const index = at ? moments.findIndex(({ move }) => move === at) : moments.length - 1;
  const current = at || !latestMove() ? index : moments.findIndex(({ scores }) => scores.length);
  const item = story.children[moments.length - 1 - current];
  if (item && !item.ariaCurrent) {
    story.querySelector("[aria-current]")?.removeAttribute("aria-current");
    item.ariaCurrent = "step";
    story.scrollTop = item.offsetTop - story.clientHeight / 3;
  }
  restOn(current < 0 ? "" : turnUpTo(current));
  drawChart(moments, owners, at);
}

/** Someone who looked away wants to hear the whole turn, and not just that it ended. */
function turnUpTo(index) {
  let first = index;
  while (moments[first].by && moments[first - 1]?.by === moments[index].by && index - first < 3)
    first -= 1;
  const told = moments
    .slice(first, index + 1)
    .map(({ text }) => text)
    .join(" ");
  return first < index ? told.replace(` ${moments[index].by} ends the turn.`, "") : told;
}

function linkedMove() {
  const move = new URLSearchParams(location.hash.slice(1)).get("move");
  return /^\d{1,6}$/.test(move) ? Number(move) : null;
}

const stepBy = (step) => choose((chosen() ?? latestMove()) + step, true);

function stepByKey(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const modified = event.altKey || event.ctrlKey || event.metaKey;
  if (!step || modified || event.target.closest("#cells, #answers, input, select, dialog")) return;
  event.preventDefault();
  stepBy(step);
}

export function startHistory(changed) {
  onChosen = changed;
  chosenMove = linkedMove();
  byId("first").addEventListener("click", () => choose(0));
  byId("previous").addEventListener("click", () => stepBy(-1));
  byId("next").addEventListener("click", () => stepBy(1));
  byId("last").addEventListener("click", () => choose(null));
  byId("slider").addEventListener("input", (event) => choose(event.target.valueAsNumber, true));
  document.addEventListener("keydown", stepByKey);
  window.addEventListener("hashchange", () => {
    chosenMove = linkedMove();
    glided = false;
    changed();
  });
}
