// The screen at the end of a game: the result, and where each player's points came from.

import { byId, html } from "./dom.js";

const resultSheets = html("div");
const resultTools = html("div", { class: "tools" });
const toBoard = html("button", { click: closeEnding }, "See the board");
const toResult = html("button", { click: openEnding }, "Result");
const resultScreen = html(
  "section",
  { class: "ending", "aria-labelledby": "ending-title", hidden: true },
  resultSheets,
  resultTools,
);
let shownResult = null;

function openEnding() {
  resultScreen.hidden = false;
  toResult.hidden = true;
  window.scrollTo(0, 0);
  if (!document.querySelector("dialog[open]")) byId("ending-title").focus({ preventScroll: true });
}

export function closeEnding() {
  resultScreen.hidden = true;
  toResult.hidden = false;
  window.scrollTo(0, 0);
  toResult.focus();
}

/**
 * `markup` is from the server, and null while the game runs. The screen opens by itself only the
 * first time and only `atEnd`, so that it never moves the slider from under a finger.
 */
export function showEnding(markup, atEnd, ...buttons) {
  if (!markup || markup === shownResult) return;
  resultSheets.innerHTML = markup;
  resultTools.replaceChildren(...buttons, toBoard);
  if (shownResult === null) {
    byId("ending").append(resultScreen);
    byId("help").append(toResult);
    if (atEnd) openEnding();
  }
  shownResult = markup;
}
