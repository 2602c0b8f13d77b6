// What teaches the game and tells how it ended. It fills `#guide`, `#ending` and `#help`.

import { briefing, updateBriefing } from "./briefing.js";
import { openDialog } from "./dialogs.js";
import { byId, html, icon, refill, titled } from "./dom.js";
import { showEnding } from "./ending.js";
import { fetchHint } from "./hint.js";
import { playAgain } from "./new-game.js";
import { reviewButton } from "./review.js";
import { acknowledge, counted, currentTip, foodNeeded, tipsAreOn, turnTips } from "./tips.js";
import { suggest } from "./turn.js";

const helpButton = html("button", { click: openHowToPlay }, "How to play");
const hintButton = html("button", { click: askForHint }, "Hint");
const againButton = html(
  "button",
  { class: "primary", click: () => playAgain(page.scene.view, page.token) },
  "Play again",
);
const food = html("p", { class: "food" });
const objectives = html("button", { class: "to-objectives", click: showOwnMat });
const advice = html("div", { class: "advice", "aria-live": "polite" });
const panel = html("div", { class: "guide" }, food, hintButton, advice, objectives);

let page = null;
let guide = null;
let hint = null;

const positionOf = ({ view, previewed }) => JSON.stringify([view.viewer, view.move, previewed]);

/**
 * Called after each draw. `scene` is the position on the table, `live` says that it is the game's
 * latest, and `refresh` draws the page again. While a turn is being built, `scene` is the previewed
 * position and `scene.previewed` lists the moves that are not yet confirmed.
 */
export function showGuide(drawn) {
  page = drawn;
  updateBriefing(page.scene, page.token);
  draw();
}

function draw() {
  const { scene, live } = page;
  guide = briefing(draw);
  if (!guide) return;
  if (!helpButton.isConnected) {
    byId("help").prepend(helpButton);
    byId("guide").append(panel);
  }
  showEnding(guide.ending, live, againButton, reviewButton);

  const { view } = scene;
  const me = view.players.find((player) => player.name === view.viewer);
  panel.hidden = !me || me.resigned || view.status !== "playing" || !live || Boolean(guide.ending);
  if (panel.hidden) return;
  showFood(view, me);
  showObjectives(view, me);
  hintButton.hidden = !guide.hints;
  hintButton.disabled = !scene.choices.length;
  if (hint?.position === positionOf(scene)) refill(advice, html("p", {}, hint.words));
  else refill(advice, tipWithButtons(currentTip(scene, me, guide.numbers)));
}

/** Whether this player's workers have eaten in the feeding that is under way. */
function hasFed(view, me) {
  const names = view.players.map(({ name }) => name);
  const turn = (name) =>
    (names.indexOf(name) - names.indexOf(view.first) + names.length) % names.length;
  return view.phase === "feed" && turn(me.name) < turn(view.to_move);
}

function showFood(view, me) {
  const fed = hasFed(view, me);
  const needed = fed ? 0 : foodNeeded(me);
  const risk = needed * guide.numbers.hunger_penalty;
  const words = needed
    ? [
        html("b", {}, `${needed} more food`),
        " needed this round",
        risk > 0 && `, or lose ${counted(risk, "point")}`,
      ]
    : fed
      ? "Your feeding is done for this round"
      : `You have the ${me.workers} food for this round`;
  food.classList.toggle("short", needed > 0);
  refill(food, icon("fish"), icon("wheat"), html("span", {}, words));
}

function showObjectives(view, me) {
  const met = me.achieved.map((id) => `${titled(id)} +${view.objectives[id].vp}`).join(", ");
  objectives.hidden = !me.objectives.length;
  refill(objectives, [
    `Secret objectives: ${me.achieved.length} of ${me.objectives.length} met`,
    met && html("b", {}, ` (${met})`),
  ]);
}

function showOwnMat() {
  const { players, viewer } = page.scene.view;
  const seat = players.findIndex(({ name }) => name === viewer);
  document.querySelector(`[data-part=mat${seat}]`).scrollIntoView({ block: "start" });
}

function tipWithButtons(tip) {
  if (!tip) return null;
  const button = (text, act) => {
    const click = () => {
      act();
      draw();
      (advice.querySelector("button") ?? helpButton).focus({ preventScroll: true });
    };
    return html("button", { click }, text);
  };
  return [
    html("p", { "data-tip": tip.id }, html("b", {}, "Tip: "), tip.words),
    html("button", { class: "rules", click: openHowToPlay }, "Rules"),
    button("No more tips", () => turnTips(false)),
    button("Got it", () => acknowledge(tip.id)),
  ];
}

async function askForHint() {
  const position = positionOf(page.scene);
  const answer = await fetchHint(page.scene, page.token);
  if (position !== positionOf(page.scene)) return;
  hint = { ...answer, position };
  draw();
  if (hint.move) suggest(hint.move);
}

function openHowToPlay() {
  const text = html("div", { class: "how-to-play", tabindex: 0, role: "group" });
  text.ariaLabel = "The rules in short";
  // The server has escaped all that comes from a pack.
  text.innerHTML = guide.how_to_play;
  const change = (event) => {
    turnTips(event.target.checked);
    draw();
  };
  const tips = html("input", { type: "checkbox", checked: tipsAreOn(), change });
  openDialog("How to play", [text, html("label", { class: "check" }, tips, "Show tips as I play")]);
}
