// A player's public page: their rating, record and games.

import { signedIn } from "./account.js";
import { call } from "./api.js";
import { firstRows, startLists } from "./card-lists.js";
import { byId, html, refill, say } from "./dom.js";
import { gameCard } from "./game-cards.js";
import { openVisitorsGame } from "./new-game.js";
import { startNews } from "./news.js";
import { deadEnd } from "./notice.js";
import { pageId } from "./site.js";

const player = pageId();
let [profile, about, me] = [null, null, null];

async function loadGames(forks, count) {
  const { rows, more } = await firstRows("/v1/games", { player, forks }, count);
  // The filter also finds a guest whose name is this id.
  const own = rows.filter((game) => game.players.some((seat) => seat.player === player));
  return { cards: own.map((game) => gameCard(game)), more };
}

async function loadProfileAndGames(count) {
  const asked = [call(`/v1/players/${player}`), about ?? call("/v1/about"), signedIn()];
  [profile, about, me] = await Promise.all(asked);
  return loadGames(false, count);
}

function show() {
  const { name, rating, uncertainty, record } = profile;
  const figures = {
    Rating: record.games ? `${rating.toFixed(1)} ± ${uncertainty.toFixed(1)}` : "None yet",
    Games: record.games,
    Won: record.wins,
    Tied: record.ties,
    Lost: record.losses,
    Resigned: record.resigned,
    "Best score": record.best_score ?? "None yet",
  };
  const figure = ([label, value]) => html("div", {}, html("dt", {}, label), html("dd", {}, value));
  refill(byId("figures"), Object.entries(figures).map(figure));
  say(byId("name"), name);
  document.title = `${name} · Little Town`;
  byId("profile").hidden = false;
  byId("challenge").hidden = !about.open || me?.player === profile.player;
  byId("nothing").hidden = !byId("games").hidden || !byId("forks").hidden;
}

const mayExist = await call(`/v1/players/${player}`).catch((error) => error.passing);
if (mayExist) {
  const lists = { games: loadProfileAndGames, forks: (count) => loadGames(true, count) };
  const refresh = startLists(lists, show);
  byId("challenge").addEventListener("click", () => {
    const opponents = [{ name: profile.name, player: profile.player }];
    openVisitorsGame("Challenge", me, { opponents }, refresh);
  });
  await refresh();
  startNews(refresh)([["/v1/events", null]]);
} else {
  deadEnd("There is no such player", "Check that the link is whole and is for this server.");
}
