// The seats' links of games that were started in this browser. The server can't show them again.

import { thisBrowser } from "./storage.js";

/** Each seat's `name`, with its `token`, `bot` or `player`. */
export const keptSeats = (game) => thisBrowser.get(`links:${game}`) ?? [];

export const gamesWithLinks = () => thisBrowser.under("links:");

export function keepSeats(game, seats) {
  thisBrowser.set(`links:${game}`, seats.some((seat) => seat.token) ? seats : null);
}
