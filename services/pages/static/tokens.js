// Tokens arrive after the `#` of a link, which a browser never sends to any server.

import { siteLink } from "./site.js";
import { thisBrowser, thisTab } from "./storage.js";

/** Takes it out of the address too, so that a copied address gives nothing away. */
export function fromLink(name) {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const token = fragment.get(name);
  if (token === null) return null;
  fragment.delete(name);
  const address = new URL(location.href);
  address.hash = fragment;
  history.replaceState(null, "", address);
  return token;
}

export function takeTokens(game) {
  const [seat, operator] = [fromLink("token"), fromLink("operator")];
  if (seat !== null) thisTab.set(`seat:${game}`, seat);
  if (operator !== null) keepOperatorToken(operator);
  return seat !== null;
}

export const seatToken = (game) => thisTab.get(`seat:${game}`);
export const seatLink = (game, token) => siteLink(`/games/${game}#token=${token}`);
/** The token of the player who uses this browser. It works at all of that player's seats. */
export const playerToken = () => thisBrowser.get("player");
export const keepPlayerToken = (token) => thisBrowser.set("player", token);
export const playerLink = (token) => siteLink(`/me#token=${token}`);
export const operatorToken = () => thisTab.get("operator");
export const keepOperatorToken = (token) => thisTab.set("operator", token);

/** The seats of this game that were opened in this browser, as pairs of name and token. */
export const knownSeats = (game) => thisBrowser.get(`seats:${game}`) ?? [];

export function rememberSeat(game, name) {
  const others = knownSeats(game).filter(([known]) => known !== name);
  thisBrowser.set(`seats:${game}`, [...others, [name, seatToken(game)]].sort());
}

export function forgetSeat(game) {
  const others = knownSeats(game).filter(([, token]) => token !== seatToken(game));
  thisBrowser.set(`seats:${game}`, others);
  thisTab.set(`seat:${game}`, null);
}
