// A player's clicks, narrowed to one move: lights what can be picked, and asks the rest.

import { byId, html, icon, refill } from "./dom.js";
import { goodsInWords, heap } from "./goods.js";
import { firstQuestion, nextQuestion } from "./questions.js";
import { pieceFor, setTabStop } from "./table.js";
import { answerFace, promptFor } from "./wording.js";

let view = null;
let trail = [];
let send = null;
let sending = false;
let byKeyboard = false;
let suggested = null;

/** Starts afresh only in a new position, so that an update never undoes half a choice. */
export function offer(newView, choices) {
  const same = view?.move === newView.move && trail.length > 0 && choices.length > 0;
  view = newView;
  if (!same) suggested = null;
  if (!same) trail = choices.length ? [firstQuestion(choices)] : [];
  if (!sending) ask(!same);
}

/** Marks each click that leads to `move`, one of the choices on offer, until a move is made. */
export function suggest(move) {
  suggested = move;
  trail = trail.slice(0, 1);
  ask();
}

/** What a screen reader calls it. */
function rename(piece, words) {
  const caption = piece.querySelector(".unseen");
  if (caption) caption.textContent = words;
  else piece.setAttribute("aria-label", words);
}

function clear() {
  for (const piece of document.querySelectorAll(".lit, .picked, .other")) {
    piece.classList.remove("lit", "picked", "other", "standing", "suggested");
    rename(piece, piece.dataset.about);
    if (piece.parentElement === byId("cells")) piece.replaceChildren();
  }
  byId("answers").replaceChildren();
}

function ask(moveFocus = true) {
  const hadFocus = byId("answers").contains(document.activeElement);
  clear();
  const question = trail.at(-1);
  byId("tray").classList.toggle("asking", Boolean(question));
  byId("headline").hidden = Boolean(question);
  byId("prompt").hidden = !question;
  byId("back").hidden = trail.length < 2;
  if (!question) return;
  refill(byId("prompt"), promptFor(question, view));

  for (const earlier of trail.slice(0, -1)) {
    for (const answer of [...earlier.answers.keys()].filter(canSwitchTo)) {
      pieceFor(answer).classList.add(answer === earlier.answer ? "picked" : "other");
    }
  }
  const buttons = [];
  for (const [answer, choices] of question.answers) {
    if (/^(cell|tile|worker):/.test(answer)) light(pieceFor(answer), question.name, choices[0]);
    if (question.name === "site" || (question.name === "opening" && view.phase === "place"))
      continue;
    const kind = choices[0].action === "end" ? "answer primary" : "answer";
    const face = answerFace(question.name, choices, view);
    buttons.push(html("button", { class: kind, "data-pick": answer }, face));
  }
  byId("answers").append(...buttons);
  for (const [answer, choices] of question.answers) {
    if (!choices.some(({ move }) => move === suggested)) continue;
    const marked = [...buttons, ...document.querySelectorAll(".lit")];
    for (const each of marked) each.classList.toggle("suggested", each.dataset.pick === answer);
  }

  const cell = document.querySelector(".cells .lit");
  if (cell && !document.querySelector(".cells .lit[tabindex='0']")) setTabStop(cell);
  if (byKeyboard && (moveFocus || hadFocus) && !document.querySelector("dialog[open]")) {
    const inHistory = document.activeElement.closest("#scrubber, .history");
    if (!inHistory) (buttons[0] ?? document.querySelector(".cells .lit[tabindex='0']"))?.focus();
  }
}

const canSwitchTo = (answer) => /^(tile|worker):/.test(answer);

function light(piece, question, choice) {
  piece.classList.add("lit");
  let deed = "Pick";
  if (question === "site") {
    piece.append(icon(`tile-${choice.tile}`, { class: "ghost" }));
    deed = "Build here";
  } else if (question === "opening" && choice.action === "gather") {
    piece.append(...heap(choice.outcome.gains));
    deed = `Gather ${goodsInWords(choice.outcome.gains)}`;
  } else if (piece.parentElement === byId("cells")) {
    piece.classList.add("standing");
    deed = "Use";
  }
  rename(piece, `${deed}: ${piece.dataset.about}`);
}

function back() {
  if (trail.length < 2 || sending) return;
  trail.pop();
  ask();
}

async function pick(answer) {
  const asked = (question) => question.answers.has(answer);
  const depth = asked(trail.at(-1))
    ? trail.length - 1
    : canSwitchTo(answer)
      ? trail.findIndex(asked)
      : -1;
  if (depth < 0) return;
  const question = trail[depth];
  const undone = depth < trail.length - 1 && question.answer === answer;
  trail = trail.slice(0, depth + 1);
  if (undone) return ask();
  question.answer = answer;
  const choices = question.answers.get(answer);
  const next = nextQuestion(choices);
  if (next) {
    trail.push(next);
    ask();
    if (next.name === "site") document.querySelector(".board").scrollIntoView({ block: "nearest" });
    return;
  }
  sending = true;
  byId("tray").ariaBusy = "true";
  try {
    await send(choices[0].move, view.move);
  } finally {
    sending = false;
    byId("tray").ariaBusy = null;
    ask();
  }
}

export function startTurns(sendMove) {
  send = sendMove;
  byId("back").addEventListener("click", back);
  document.addEventListener("click", (event) => {
    const answer = event.target.closest("[data-pick]")?.dataset.pick;
    // The second half of a double click would land on whatever the first one brought up.
    if (answer && trail.length && !sending && event.detail < 2) pick(answer);
  });
  document.addEventListener("pointerdown", () => {
    byKeyboard = false;
  });
  document.addEventListener("keydown", (event) => {
    byKeyboard =
      ["Tab", "Enter", " ", "Escape"].includes(event.key) ||
      Boolean(event.target.closest("#cells"));
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (event.key === "Escape" && !event.target.closest("dialog")) back();
  });
}
