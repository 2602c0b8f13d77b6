// "Your games": the player's, those whose seats this browser has opened, and those it has started.

import { signedIn } from "./account.js";
import { call, Refusal } from "./api.js";
import { firstRows } from "./card-lists.js";
import { openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { gameCard } from "./game-cards.js";
import { gamesWithLinks, keepSeats, keptSeats } from "./invitations.js";
import { openOperatorDialog } from "./operator.js";
import { act } from "./seat.js";
import { showSeats } from "./seating.js";
import { thisBrowser, thisTab } from "./storage.js";
import { knownSeats, operatorToken, seatToken } from "./tokens.js";

const MOST_UNFINISHED = 200;
const MOST_WAITING_ASKED = 12;

const rememberedGames = () => [...new Set([...thisBrowser.under("seats:"), ...gamesWithLinks()])];

function forgetToken(game, token) {
  const seats = knownSeats(game).filter(([, known]) => known !== token);
  const links = keptSeats(game).filter((seat) => seat.token !== token);
  thisBrowser.set(`seats:${game}`, seats.length ? seats : null);
  keepSeats(game, links);
  thisBrowser.set(`finished:${game}`, null);
}

/** Forgets the player's token wherever it is kept, and the invitations to their games. */
export function forgetPlayer({ player, token }) {
  for (const game of rememberedGames()) {
    if (keptSeats(game).some((seat) => seat.player === player)) keepSeats(game, []);
    forgetToken(game, token);
  }
  for (const game of thisTab.under("seat:")) {
    if (thisTab.get(`seat:${game}`) === token) thisTab.set(`seat:${game}`, null);
  }
}

/** Null once none of its tokens works. A finished game never changes, so it is asked for once. */
async function rememberedGame(game) {
  const token = knownSeats(game).at(-1)?.[1] ?? keptSeats(game).find((seat) => seat.token)?.token;
  if (!token) return null;
  try {
    const finished = thisBrowser.get(`finished:${game}`);
    const summary = finished ?? (await call(`/v1/games/${game}/summary`, { token })).summary;
    if (!finished && summary.status === "finished") thisBrowser.set(`finished:${game}`, summary);
    return { ...summary, token };
  } catch (error) {
    // One game that can't be read must not hide the others.
    if (error.status === 500 || (!error.passing && error.status !== 401)) return null;
    if (error.passing) throw error;
    forgetToken(game, token);
    return rememberedGame(game);
  }
}

/** In the order of a game's life, so that one which moves on meanwhile is not missed. */
async function playersGames({ token }, count) {
  const counts = { waiting: MOST_UNFINISHED, playing: MOST_UNFINISHED, finished: count + 1 };
  const games = new Map();
  for (const [status, most] of Object.entries(counts)) {
    const { rows } = await firstRows("/v1/me/games", { status }, most, token);
    for (const row of rows) games.set(row.game, { ...row, token });
  }
  return [...games.values()];
}

async function addAbsent(game) {
  const view = await call(`/v1/games/${game.game}`, { token: game.token });
  game.absent = view.players.filter((seat) => !seat.joined).map(({ name }) => name);
}

function urgency(game, me) {
  const names = [
    ...knownSeats(game.game).map(([name]) => name),
    ...game.players.filter((seat) => me && seat.player === me.player).map(({ name }) => name),
  ];
  if (names.some((name) => game.absent?.includes(name))) return "Waiting for you to join";
  return !game.paused && names.includes(game.to_move) ? "Your turn" : null;
}

function rank({ urgent, status }) {
  if (urgent) return status === "playing" ? 0 : 1;
  return status === "finished" ? 3 : 2;
}

function openDecline({ game }, label, changed) {
  const what = "The game ends for everyone, and is in nobody's record.";
  openDialog(`${label}?`, html("p", {}, what), label, async () => {
    const view = await call(`/v1/games/${game}`, { token: seatToken(game) });
    // Once the game has begun, the same request would resign it.
    if (view.status === "playing") throw new Refusal(409, "stale", "The game has already begun.");
    if (view.status === "waiting") await act(view, "resign");
    changed();
  });
}

function actionsOf(game, me, changed) {
  if (game.status === "finished") return {};
  const actions = {};
  const invited = keptSeats(game.game).length > 0;
  if (invited) {
    actions.Links = () => showSeats({ game: game.game, seats: keptSeats(game.game) }, me?.player);
  }
  const seated = me && game.players.some((seat) => seat.player === me.player);
  if (seated && game.status === "waiting" && !game.tournament) {
    const label = game.urgent && !invited ? "Decline" : "Withdraw";
    actions[label] = () => openDecline(game, label, changed);
  }
  if (operatorToken()) actions.Manage = () => openOperatorDialog(game, changed);
  return actions;
}

/** A list for `startLists`, with `me`, and the `feeds` that tell when it changes. */
export async function yourGames(count, changed) {
  const me = await signedIn();
  const own = me ? await playersGames(me, count) : [];
  const others = rememberedGames().filter((id) => !own.some(({ game }) => game === id));
  const remembered = (await Promise.all(others.map(rememberedGame))).filter(Boolean);
  const games = [...own, ...remembered];
  const waiting = games.filter(({ status }) => status === "waiting");
  await Promise.all(waiting.slice(0, MOST_WAITING_ASKED).map(addAbsent));
  for (const game of games) game.urgent = urgency(game, me);
  games.sort((one, other) => rank(one) - rank(other) || other.updated - one.updated);

  const card = (game) =>
    gameCard(game, { urgent: game.urgent, actions: actionsOf(game, me, changed) });
  // The lobby's own feed tells of no hidden game, and the player's only of their turns.
  const feeds = [...own.filter((game) => game.private || game.forked), ...remembered]
    .filter(({ status }) => status !== "finished")
    .sort((one, other) => other.created - one.created)
    .map(({ game, token }) => [`/v1/games/${game}/events`, token]);
  return {
    cards: games.slice(0, count).map(card),
    more: games.length > count,
    me,
    turns: games.filter((game) => rank(game) === 0).length,
    feeds: me ? [["/v1/me/events", me.token], ...feeds] : feeds,
  };
}
