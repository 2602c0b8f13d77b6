// Taking an entrant to their game when a round is paired.

import { call, pause } from "./api.js";
import { followFeed } from "./server-events.js";
import { sitePath } from "./site.js";
import { isPlayerToken, playerToken, seatLink } from "./tokens.js";

const RETRY_MS = 5000;
const READY = "Your table is ready · ";

const knownGames = new Map();
let asking = false;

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

/** For the page of a tournament's game, where an entrant may stay until the next round. */
export function awaitNextTable(tournament, token) {
  if (asking || !isPlayerToken(token)) return;
  asking = true;
  const line = new AbortController();
  let last = Promise.resolve();

  async function ask() {
    for (; !line.signal.aborted; await pause(RETRY_MS)) {
      try {
        const entrant = await call(`/v1/tournaments/${tournament}/me`, { token });
        if (entrant.tournament.status === "finished") line.abort();
        return goToNewGame(entrant.game, token);
      } catch (error) {
        if (!error.passing) line.abort();
      }
    }
  }

  const askInTurn = () => {
    last = last.then(ask);
  };
  followFeed("/v1/me/events", {
    token,
    signal: line.signal,
    wantedUnseen: () => true,
    onOpen: askInTurn,
    onEvent: (event) =>
      event.tournament === tournament && event.kind !== "your_turn" && askInTurn(),
  });
}
