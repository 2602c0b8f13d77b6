// What the server tells about a game beside its positions. It changes with the seat and at the end.

import { call } from "./api.js";

const RETRY_MS = 3000;
const listeners = new Set();
let known = null;
let askedFor = null;
let ended = false;

/** The game's `guide`, or null until it has come. `arrived` is called whenever a new one does. */
export function briefing(arrived) {
  listeners.add(arrived);
  return known;
}

/** Fetches it anew if the token has changed, or the game has ended. */
export function updateBriefing({ view, released, previewed }, token) {
  ended ||= released || (view.status === "finished" && !previewed);
  const occasion = JSON.stringify([token, ended, released]);
  if (occasion === askedFor) return;
  askedFor = occasion;
  fetchBriefing(view.game, token, occasion);
}

async function fetchBriefing(game, token, occasion) {
  if (occasion !== askedFor) return;
  try {
    const guide = await call(`/v1/games/${game}/guide`, { token });
    if (occasion !== askedFor) return;
    known = guide;
  } catch (error) {
    // The game can be played without it, and game.js reports a server that is away.
    if (error.passing) setTimeout(fetchBriefing, RETRY_MS, game, token, occasion);
    return;
  }
  for (const listener of listeners) listener();
}
