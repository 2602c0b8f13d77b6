// The lobby: starting a game, your own games, the tournaments, and a search of all games.

import { call } from "./api.js";
import { firstRows, startLists } from "./card-lists.js";
import { byId, say } from "./dom.js";
import { gameCard, tournamentCard } from "./game-cards.js";
import { openOperatorsGame, openVisitorsGame } from "./new-game.js";
import { asOfNews, startNews } from "./news.js";
import { openOperatorDialog } from "./operator.js";
import { fromLink, keepOperatorToken, operatorToken } from "./tokens.js";
import { yourGames } from "./your-games.js";

const TYPING_MS = 200;
// Asked for one by one in this order, so that a game which moves on meanwhile is in one of them.
const GAME_LISTS = {
  waiting: { status: "waiting", forks: false },
  playing: { status: "playing", forks: false },
  finished: { status: "finished", forks: false },
  forks: { forks: true },
};

const search = byId("search");
const sought = () => new URLSearchParams(location.search).get("q")?.slice(0, 100) ?? "";
let about = null;
let yours = null;
let typing = 0;
let lastAsked = Promise.resolve();

function publicCard(game) {
  const managed = operatorToken() && game.status !== "finished";
  const actions = managed ? { Manage: () => openOperatorDialog(game, refresh) } : {};
  return gameCard(game, { actions });
}

async function loadGames(filter, count) {
  const query = { ...filter, ...(sought() && { q: sought() }) };
  const ask = () => firstRows("/v1/games", query, count);
  lastAsked = lastAsked.then(ask, ask);
  const { rows, more } = await lastAsked;
  return { cards: rows.map(publicCard), more };
}

async function loadTournaments(count) {
  const { rows, more } = await firstRows("/v1/tournaments", asOfNews(), count);
  return { cards: rows.map(tournamentCard), more };
}

async function loadYours(count) {
  [about, yours] = await Promise.all([about ?? call("/v1/about"), yourGames(count, refresh)]);
  return yours;
}

function show() {
  for (const part of document.querySelectorAll("[data-server]")) {
    part.hidden = (part.dataset.server === "open") !== about.open;
  }
  byId("me").hidden = !yours.me;
  say(byId("my-name"), yours.me?.name ?? "");
  const found = Object.keys(GAME_LISTS).some((id) => !byId(id).hidden);
  const nothing = sought()
    ? `No game has a player with “${sought()}” in their name.`
    : "No game has been played here yet.";
  say(byId("nothing"), found ? "" : nothing);
  document.title = `${yours.turns ? "Your turn · " : ""}Little Town`;
  followFeeds([["/v1/lobby/events", null], ...yours.feeds]);
}

/** The search is in the address, so Back, a reload and a copied link all keep it. */
function seek() {
  const q = search.value.trim();
  history.replaceState(null, "", location.pathname + (q && `?${new URLSearchParams({ q })}`));
  clearTimeout(typing);
  typing = setTimeout(refresh, TYPING_MS);
}

const refresh = startLists(
  {
    yours: loadYours,
    tournaments: loadTournaments,
    ...Object.fromEntries(
      Object.entries(GAME_LISTS).map(([id, filter]) => [id, (count) => loadGames(filter, count)]),
    ),
  },
  show,
);
const followFeeds = startNews(refresh);

const operator = fromLink("operator");
if (operator) keepOperatorToken(operator);
search.value = sought();
search.addEventListener("input", seek);
for (const [id, opponent] of [
  ["play-bot", { bot: "greedy" }],
  ["invite", {}],
]) {
  byId(id).addEventListener("click", () =>
    openVisitorsGame(byId(id).textContent, yours.me, { opponents: [opponent] }, refresh),
  );
}
for (const button of document.querySelectorAll(".as-operator")) {
  button.addEventListener("click", () => openOperatorsGame(refresh));
}
await refresh();
