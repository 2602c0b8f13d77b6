// What the server tells about a game beside its positions. It changes with the seat and at the end.

import { call } from "./api.js";
import { seatToken } from "./tokens.js";

const RETRY_MS = 3000;
const listeners = new Set();
let known = null;
let askedFor = null;
let ended = false;

/** The game's `guide`, or null until it has come. `arrived` is called whenever a new one does. */
export function briefing({ view, released, previewed }, arrived) {
  listeners.add(arrived);
  ended ||= released || (view.status === "finished" && !previewed?.length);
  const occasion = JSON.stringify([view.viewer, ended, released]);
  if (occasion !== askedFor) {
    askedFor = occasion;
    fetchBriefing(view.game, occasion);
  }
  return known;
}

async function fetchBriefing(game, occasion) {
  if (occasion !== askedFor) return;
  try {
    const guide = await call(`/v1/games/${game}/guide`, { token: seatToken(game) });
    if (occasion !== askedFor) return;
    known = guide;
  } catch (error) {
    // The game can be played without it, and game.js reports a server that is away.
    if (error.passing) setTimeout(fetchBriefing, RETRY_MS, game, occasion);
    return;
  }
  for (const listener of listeners) listener();
}
