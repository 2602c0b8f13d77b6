// The steps of a turn that are not confirmed yet, or of a line that is only being tried out.

import { call } from "./api.js";
import { thisBrowser } from "./storage.js";

/** `moves` follow the position `at`, whose last record was `seq`. */
let draft = null;
let shelf = null;

export const confirmsTurns = () => thisBrowser.get("confirm-turns") ?? true;
export const setConfirmsTurns = (wanted) => thisBrowser.set("confirm-turns", wanted);

/** The moves drafted from this position, or null if there is no draft for it. */
export const draftAt = (view) => (draft?.at === view.move ? draft.moves : null);

/** Takes up what this seat left unconfirmed, the first time that it is on the page. */
export function openDraft({ game, viewer }) {
  const wanted = `draft:${game}:${viewer}`;
  if (shelf === wanted) return;
  shelf = wanted;
  draft = thisBrowser.get(shelf);
}

/** Null drops the draft. A line in a finished game is kept only as long as the page. */
export function keepDraft(view, moves, { trial = false } = {}) {
  draft = moves && { at: view.move, seq: view.seq, moves, trial };
  if (!trial) thisBrowser.set(shelf, draft);
}

/**
 * Fits the draft to `latest`, the game as it now is: steps that were made meanwhile leave it.
 * Returns why the others were lost, if they were.
 */
export async function catchUp(latest, token) {
  const behind = draft;
  if (!behind || behind.trial) return null;
  if (behind.at === latest.move && latest.status === "playing") return null;
  const events = await call(`/v1/games/${latest.game}/history?after=${behind.seq}`, { token });
  if (draft !== behind) return null;
  const timeOut = events.findIndex(({ kind, by }) => kind === "timed_out" && by === latest.viewer);
  const made = events.slice(0, timeOut < 0 ? undefined : timeOut).filter(({ played }) => played);
  const next = behind.moves.findIndex((move, step) => move !== made[step]?.played);
  const fits = next >= 0 && behind.at + next === latest.move && latest.status === "playing";
  keepDraft(latest, fits ? behind.moves.slice(next) : null);
  if (fits || next < 0) return null;
  const why = timeOut < 0 ? "The game moved on" : "Your time ran out";
  return `${why} before you confirmed, so your last steps were not made.`;
}
