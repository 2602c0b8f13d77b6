// A finished game's review: the chances as a chart, and the costly turns with a line to try.

import { call, pause } from "./api.js";
import { drawChances } from "./chart.js";
import { byId, html, refill } from "./dom.js";
import { keepDraft } from "./draft.js";
import { closeEnding } from "./ending.js";
import { choose, lastSeq, moveAt, roundStarts } from "./history.js";
import { counted } from "./tips.js";
import { readingToken } from "./tokens.js";

/** For the result's screen. */
export const reviewButton = html("button", { click: goToReview, hidden: true }, "Review");

let scene = null;
let review = null;

/** A review is work for the server, so it is asked for only when its panel comes into sight. */
const inSight = new IntersectionObserver((entries) => {
  if (!entries.some((entry) => entry.isIntersecting)) return;
  inSight.disconnect();
  fetchReview();
});

export function showReview(shown) {
  if (!shown.released || !shown.view.round) return;
  if (!scene) inSight.observe(byId("review"));
  scene = shown;
  byId("review").hidden = reviewButton.hidden = false;
  const game = { owners: scene.owners, rounds: roundStarts(), moves: moveAt(lastSeq()) };
  if (review) drawChances(review.chances, game, scene.view.move);
}

function goToReview() {
  closeEnding();
  byId("review-title").focus({ preventScroll: true });
  byId("review").scrollIntoView({ block: "start" });
}

async function fetchReview() {
  const { game } = scene.view;
  const bar = html("progress", { value: 0 });
  byId("costly").replaceChildren(html("label", {}, "The computer is studying the game… ", bar));
  while (!review) {
    try {
      const answer = await call(`/v1/games/${game}/review`, { token: readingToken(game) });
      if (answer.given_up) return tellInstead("This game is too long to review here.");
      [review, bar.value] = [answer.review, answer.done];
    } catch (error) {
      const again = html("button", { click: fetchReview }, "Try again");
      if (error.code !== "busy") return tellInstead("The review could not be fetched. ", again);
      await pause(error.delay);
    }
  }
  showReview(scene);
  const caveat =
    "These are the computer's estimates, from what each player could see. It can be wrong.";
  const order =
    review.costliest.some(({ turn }) => turn.slip) &&
    " A slip, where a simple move was better, counts for more than a missed plan.";
  refill(
    byId("costly"),
    html("h3", {}, "Worst turns"),
    review.costliest.length
      ? html("ol", {}, review.costliest.map(costlyTurn))
      : html("p", {}, "The computer found no turn to improve."),
    html("p", { class: "caveat" }, caveat, order),
  );
}

const tellInstead = (...words) => refill(byId("costly"), html("p", {}, words));

function costlyTurn({ turn, played, better }) {
  const { player, kind, round, clear, slip, at } = turn;
  const points =
    turn.loss < 1 ? "under a point" : `about ${counted(Math.round(turn.loss), "point")}`;
  // In a game that was already decided, the two chances say nothing.
  const matters = percent(turn.played) !== percent(turn.better);
  const way = (label, words, rated, action, click) =>
    html(
      "div",
      { class: "way" },
      html("p", {}, html("b", {}, label, matters ? `, ${percent(rated)}% to win: ` : ": "), words),
      html("button", { click }, action),
    );
  return html(
    "li",
    {},
    html(
      "p",
      {},
      html("bdi", {}, player),
      `'s ${kind} in round ${round} ${slip ? "was a slip that " : ""}${clear ? "cost" : "may have cost"} `,
      html("b", {}, points),
      ".",
    ),
    way("Played", played, turn.played, "See it", () =>
      showLine(at + Math.max(stepsOf(turn.played).length, 1), null),
    ),
    way(clear || slip ? "Better" : "Or", better, turn.better, "Try it", () =>
      showLine(at, stepsOf(turn.better)),
    ),
  );
}

const percent = ({ chance }) => Math.round(100 * chance);

/** Without `end`, so that the board still shows the turn. */
const stepsOf = ({ moves }) => moves.filter((move) => move !== "end");

function showLine(move, line) {
  keepDraft({ move }, line, { trial: true });
  choose(move);
  closeEnding();
}
