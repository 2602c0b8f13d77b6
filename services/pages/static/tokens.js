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

const refused = new Set();
const firstUsable = (...tokens) => tokens.find((token) => token && !refused.has(token)) ?? null;

/** This tab's seat, or else the one last opened in this browser, or else the browser's player. */
export const seatToken = (game) =>
  firstUsable(thisTab.get(`seat:${game}`), knownSeats(game).at(-1)?.[1], playerToken());
/** The operator sees a private game too. */
export const readingToken = (game) => firstUsable(seatToken(game), operatorToken());
/** This page goes on without a token that the server does not accept for its game. */
export const passOver = (token) => refused.add(token);
export const isPlayerToken = (token) => Boolean(token?.startsWith("player-"));
export const seatLink = (game, token) => siteLink(`/games/${game}#token=${token}`);
/** The token of the player who uses this browser. It works at all of that player's seats. */
export const playerToken = () => thisBrowser.get("player");
export const keepPlayerToken = (token) => thisBrowser.set("player", token);
export const playerLink = (token) => siteLink(`/me#token=${token}`);
export const operatorToken = () => thisTab.get("operator");
export const keepOperatorToken = (token) => thisTab.set("operator", token);

/** The game's seats that were opened in this browser, the latest last, as name and token. */
export const knownSeats = (game) => thisBrowser.get(`seats:${game}`) ?? [];

export function rememberSeat(game, name, token) {
  const others = knownSeats(game).filter(([known]) => known !== name);
  thisBrowser.set(`seats:${game}`, [...others, [name, token]]);
}

/** Keeps this tab in the seat, whichever seats other tabs open later. */
export function sitDown(game, name, token) {
  if (token === playerToken()) return;
  thisTab.set(`seat:${game}`, token);
  rememberSeat(game, name, token);
}

/** Whether the token was a seat's link, and not the browser's player or the operator. */
export function forgetSeat(game, token) {
  const others = knownSeats(game).filter(([, known]) => known !== token);
  const inThisTab = thisTab.get(`seat:${game}`) === token;
  const wasKnown = inThisTab || others.length < knownSeats(game).length;
  thisBrowser.set(`seats:${game}`, others);
  if (inThisTab) thisTab.set(`seat:${game}`, null);
  return wasKnown;
}
