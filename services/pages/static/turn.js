// A player's clicks, narrowed to one move: lights what can be picked, and asks the rest.

import { byId, html, icon, refill, say } from "./dom.js";
import { goodsInWords, heap } from "./goods.js";
import { firstQuestion, freeUse, nextQuestion, settledCell } from "./questions.js";
import { pieceFor, setTabStop } from "./table.js";
import { answerFace, promptFor } from "./wording.js";

const END = "end:0:0";
const CONFIRM = "confirm";

let view = null;
let position = null;
let trail = [];
let soFar = null;
let steps = null;
let busy = false;
let byKeyboard = false;
let byTouch = false;
let suggested = null;
let touched = null;

/**
 * Starts afresh only in a new position, so that an update never undoes half a choice.
 * `turn` is null when nothing may be played. Otherwise it has the `drafted` moves, a `caution`
 * about what can't be taken back, and a prompt `toConfirm` if they must be confirmed to go on.
 */
export function offer(newView, choices, turn) {
  const reached = JSON.stringify([newView.move, newView.viewer, turn?.drafted]);
  const same = position === reached && trail.length > 0 && choices.length > 0;
  [view, position, soFar] = [newView, reached, turn];
  if (!same) {
    [suggested, touched] = [null, null];
    trail = choices.length ? [firstQuestion(choices)] : [];
  }
  if (!busy) ask(!same);
}

/**
 * Marks each click that leads to `move`, one of the choices on offer, until a move is made.
 * The answers already given stay, as far as they lead to it.
 */
export function suggest(move) {
  suggested = move;
  const leadsThere = ({ answers }) => [...answers.values()].flat().some((c) => c.move === move);
  trail = trail.filter((question, depth) => depth === 0 || leadsThere(question));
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
  const hadFocus = byId("tray").contains(document.activeElement);
  clear();
  const question = trail.at(-1);
  const asking = Boolean(question || soFar?.toConfirm);
  byId("tray").classList.toggle("asking", asking);
  byId("headline").hidden = asking;
  byId("prompt").hidden = !asking;
  showControls(question);
  if (asking) refill(byId("prompt"), soFar?.toConfirm ?? promptFor(question, view));
  if (question) showAnswers(question);
  requestAnimationFrame(showMoreSign);
  if (!asking) return;

  const cell = document.querySelector(".cells .lit");
  if (cell && !document.querySelector(".cells .lit[tabindex='0']")) setTabStop(cell);
  const lostFocus = hadFocus && !document.activeElement.closest("#controls :enabled");
  if (byKeyboard && (moveFocus || lostFocus) && !document.querySelector("dialog[open]")) {
    const inHistory = document.activeElement.closest("#scrubber, .history");
    const first = ["#answers .answer", ".cells .lit[tabindex='0']", "#controls .answer"]
      .map((selector) => document.querySelector(selector))
      .find(Boolean);
    if (!inHistory) first?.focus();
  }
}

/** Undo and End turn keep their places for the whole turn, also while they can't be used. */
function showControls(question) {
  const usable = {
    undo: trail.length > 1 || soFar?.drafted.length > 0,
    confirm: trail.length < 2 && Boolean(soFar?.toConfirm),
    end: Boolean(question?.answers.has(END)),
  };
  for (const [id, canUse] of Object.entries(usable)) {
    byId(id).disabled = !canUse;
    if (id !== "undo") byId(id).classList.toggle("answer", canUse);
  }
  byId("undo").hidden = !soFar;
  byId("confirm").hidden = !soFar?.toConfirm;
  byId("end").hidden = !question || view.phase === "feed";
  byId("confirm").classList.toggle("primary", byId("end").hidden);
  byId("end").classList.toggle("primary", !(usable.end && freeUse(question)));
  byId("end").classList.toggle("suggested", usable.end && suggested === "end");
  say(byId("end"), view.phase === "visit" ? "End visit" : "End turn");
  say(byId("caution"), soFar?.caution ?? "");
}

function showAnswers(question) {
  for (const earlier of trail.slice(0, -1)) {
    for (const answer of [...earlier.answers.keys()].filter(canSwitchTo)) {
      pieceFor(answer).classList.add(answer === earlier.answer ? "picked" : "other");
    }
  }
  const settled = settledCell(question);
  if (settled) markCell(settled);
  const onTable =
    question.name === "site" || (question.name === "opening" && view.phase === "place");
  for (const [answer, choices] of question.answers) {
    const piece = /^(cell|tile|worker):/.test(answer) && pieceFor(answer);
    if (piece) light(piece, question.name, choices[0]);
    const isSuggested = choices.some(({ move }) => move === suggested);
    if (piece && isSuggested) piece.classList.add("suggested");
    if (onTable || answer === END) continue;
    const button = html(
      "button",
      { class: "answer", "data-pick": answer },
      answerFace(question, choices, view),
    );
    button.classList.toggle("suggested", isSuggested);
    byId("answers").append(button);
  }
}

function markCell({ cell, tile }) {
  const piece = pieceFor(`cell:${cell}`);
  piece.classList.add("picked");
  if (tile) piece.append(icon(`tile-${tile}`, { class: "ghost" }));
}

function showMoreSign() {
  const { scrollHeight, scrollTop, clientHeight } = byId("answers");
  byId("more").hidden = scrollHeight - scrollTop - clientHeight < 8;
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

/** Nothing else can be picked until `work` has drawn its result. */
async function whileBusy(work) {
  busy = true;
  byId("tray").ariaBusy = "true";
  try {
    await work();
  } finally {
    busy = false;
    byId("tray").ariaBusy = null;
    ask();
  }
}

/** Takes back half a move if there is one, and otherwise the last step. */
function undo() {
  if (busy) return;
  touched = null;
  if (trail.length > 1) {
    trail.pop();
    ask();
  } else if (soFar?.drafted.length) whileBusy(steps.undo);
}

/** A finger can't point without pressing, so its first touch of a building only reads it. */
function onlyReads(piece) {
  const answer = piece.dataset.pick;
  if (!byTouch || !piece.matches(".lit.standing") || touched === answer) return false;
  touched = answer;
  for (const button of byId("answers").children) {
    button.classList.toggle("picked", button.dataset.pick === answer);
  }
  byId("answers").querySelector(".picked")?.scrollIntoView({ block: "nearest" });
  say(byId("about"), `${piece.dataset.about} Touch it again to use it.`);
  return true;
}

async function pick(answer) {
  if (answer === CONFIRM) return whileBusy(steps.confirm);
  if (!trail.length) return;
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
  touched = null;
  const choices = question.answers.get(answer);
  const next = nextQuestion(choices);
  if (next) {
    trail.push(next);
    ask();
    if (next.name === "site") document.querySelector(".board").scrollIntoView({ block: "nearest" });
    return;
  }
  await whileBusy(() => steps.take(choices[0].move));
}

/** `newSteps` can `take` a move, `undo` the last one, and `confirm` those taken so far. */
export function startTurns(newSteps) {
  steps = newSteps;
  byId("undo").addEventListener("click", undo);
  byId("answers").addEventListener("scroll", showMoreSign);
  new ResizeObserver(showMoreSign).observe(byId("answers"));
  document.addEventListener("click", (event) => {
    const piece = event.target.closest("[data-pick]");
    if (!piece || busy || onlyReads(piece)) return;
    // The second half of a double click would land on whatever the first one brought up.
    if (event.detail < 2 || touched === piece.dataset.pick) pick(piece.dataset.pick);
  });
  document.addEventListener("pointerdown", (event) => {
    byKeyboard = false;
    byTouch = event.pointerType === "touch";
  });
  document.addEventListener("keydown", (event) => {
    byTouch = false;
    byKeyboard =
      ["Tab", "Enter", " ", "Escape"].includes(event.key) ||
      Boolean(event.target.closest("#cells"));
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (event.key === "Escape" && !event.target.closest("dialog")) undo();
  });
}
