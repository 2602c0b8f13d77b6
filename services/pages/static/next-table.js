// Taking an entrant to their game when a round is paired.

import { sitePath } from "./site.js";
import { playerToken, seatLink } from "./tokens.js";

const READY = "Your table is ready · ";

const knownGames = new Map();

export const tableLink = (game, token) =>
  token === playerToken() ? sitePath(`/games/${game}`) : seatLink(game, token);

/** Goes only to a game that was paired while the page was open, so that one can come back here. */
export function goToNewGame(game, token) {
  if (!knownGames.has(token) || !game) knownGames.set(token, game);
  if (game === knownGames.get(token)) return;
  document.title = READY + document.title.replace(READY, "");
  if (document.hidden) return;
  knownGames.set(token, game);
  location.assign(tableLink(game, token));
}
