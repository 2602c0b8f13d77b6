// What becomes of a move that was picked: a step of the draft, or a move sent to the referee.

import { byId, say } from "./dom.js";
import { confirmsTurns, draftAt, keepDraft } from "./draft.js";
import { notify } from "./notice.js";
import { act } from "./seat.js";

let sending = null;

/** While a turn's moves are on their way, a promise. The positions between are not worth drawing. */
export const beingSent = () => sending;

/** What the tray says of the moves that led to `scene`, and whether they need confirming now. */
export function turnSoFar({ view, released, previewed: drafted = [] }) {
  if (released) return { drafted, caution: "Only a trial: nothing is stored unless you fork." };
  if (drafted.length && view.decks.some(({ size, top }) => size > 0 && !top)) {
    const caution = "Both buttons turn the card up. You can't undo that.";
    return { drafted, caution, toConfirm: "Confirm to see the next card, or end your turn" };
  }
  if (drafted.length && drafted.at(-1).startsWith("feed")) {
    return {
      drafted,
      caution: "Confirming can't be taken back.",
      toConfirm: "Feed them so?",
      closed: true,
    };
  }
  if (!confirmsTurns()) return { drafted, caution: "No step can be taken back." };
  if (view.phase === "feed") return { drafted, caution: "You can undo until you confirm." };
  return {
    drafted,
    caution: `Ending your ${view.phase === "visit" ? "visit" : "turn"} can't be taken back.`,
  };
}

/** `page.scene()` is the stored position, `redraw` previews the draft, and `refresh` loads anew. */
export function stepsOn(page) {
  const drafted = () => draftAt(page.scene().view) ?? [];

  function redraft(moves) {
    const { view, released } = page.scene();
    keepDraft(view, moves.length || released ? moves : null, { trial: released });
    return page.redraw();
  }

  async function confirm(...last) {
    notify("");
    sending = send(page.scene().view, [...drafted(), ...last]).finally(() => {
      sending = null;
    });
    const { made, error } = await sending;
    if (error) notify(whyNotMade(error));
    if (made || error.status !== 422) await page.refresh();
    return !error;
  }

  async function take(move) {
    const { released } = page.scene();
    say(byId("lost"), "");
    if (released || (confirmsTurns() && move !== "end")) return redraft([...drafted(), move]);
    const at = page.scene().view.move + drafted().length + 1;
    if (!(await confirm(move))) return;
    // Nobody who has turned confirmation off is asked to end a turn with nothing else left in it.
    const { view, choices, latest } = page.scene();
    const onlyEnd = choices.length === 1 && choices[0].move === "end";
    if (!confirmsTurns() && onlyEnd && view.move === at && !latest) await confirm("end");
  }

  return { take, confirm, undo: () => redraft(drafted().slice(0, -1)) };
}

/** How many of the moves were `made`, and the `error` that stopped the rest. */
async function send(view, moves) {
  let [made, head] = [0, view.head];
  try {
    for (const move of moves) {
      head = (await act({ ...view, move: view.move + made, head }, "move", move)).hash;
      made += 1;
    }
    keepDraft(view, null);
    return { made };
  } catch (error) {
    if (error.passing === undefined) throw error;
    return { made, error };
  }
}

function whyNotMade({ code, message, passing }) {
  if (passing) return `${message} Your move may not have arrived; the board will show if it did.`;
  const stale = code === "stale" || code === "not-your-turn";
  return stale ? "The game had moved on, so that move was not made." : message;
}
