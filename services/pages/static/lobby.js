// The lobby: games and tournaments, newest first.

import { call, poll } from "./api.js";
import { byId, html, icon, refill, titled } from "./dom.js";
import { openNewGame, VARIANTS } from "./new-game.js";
import { connected, disconnected } from "./notice.js";
import { sitePath } from "./site.js";
import { takeTokens } from "./tokens.js";

const PAGE = 24;
const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function standing(game) {
  if (game.status === "waiting") return "Waiting for players";
  if (game.status === "playing") return `Round ${game.round}, move ${game.move}`;
  return game.aborted === null ? `${game.move} moves` : "Aborted";
}

function gameCard(game) {
  const player = ({ name, score }) =>
    html(
      "span",
      { class: "line" },
      html("bdi", {}, name),
      name === game.to_move && html("span", { class: "note" }, "to move"),
      game.winners.includes(name) && html("span", { class: "note" }, "Winner"),
      game.status !== "waiting" && html("span", { class: "amount" }, String(score), icon("vp")),
    );
  const kind = `${VARIANTS[game.variant]}${game.forked ? ", fork" : ""}`;
  return html(
    "a",
    { href: sitePath(`/games/${game.game}`), class: "panel" },
    game.players.map(player),
    html("small", {}, `${kind} · ${standing(game)}`),
    game.created > 0 && html("small", {}, DATES.format(game.created)),
  );
}

function tournamentCard({ tournament, name, format, entrants, status, round, rounds }) {
  const playing = `Round ${round}${rounds ? ` of ${rounds}` : ""}`;
  return html(
    "a",
    { href: sitePath(`/tournaments/${tournament}`), class: "panel" },
    html("span", { class: "line" }, html("bdi", {}, name)),
    html("small", {}, `${titled(format)} · ${entrants} entrants`),
    html("small", {}, { waiting: "Not begun", playing, finished: "Finished" }[status]),
  );
}

const games = (status) => ({ path: `/v1/games?status=${status}&`, key: "games", card: gameCard });
const LISTS = {
  playing: games("playing"),
  waiting: games("waiting"),
  tournaments: { path: "/v1/tournaments?", key: "tournaments", card: tournamentCard },
  finished: games("finished"),
};
const pagesShown = Object.fromEntries(Object.keys(LISTS).map((name) => [name, 1]));

async function loadList([name, { path, key, card }]) {
  const found = [];
  let next = null;
  for (let number = 0; number < pagesShown[name] && (next || !number); number += 1) {
    const page = await call(
      `${path}limit=${PAGE}${next ? `&after=${encodeURIComponent(next)}` : ""}`,
    );
    found.push(...page[key]);
    next = page.next;
  }
  const section = byId(name);
  section.hidden = !found.length;
  section.querySelector("button").hidden = !next;
  refill(
    section.querySelector("ul"),
    found.map((item) => html("li", {}, card(item))),
  );
  return found.length;
}

async function load() {
  try {
    const counts = await Promise.all(Object.entries(LISTS).map(loadList));
    byId("nothing").hidden = counts.some(Boolean);
    connected();
  } catch (error) {
    disconnected(error);
  }
}

takeTokens("");
byId("new-game").addEventListener("click", () => openNewGame(load));
for (const name of Object.keys(LISTS)) {
  byId(name)
    .querySelector("button")
    .addEventListener("click", () => {
      pagesShown[name] += 1;
      load();
    });
}
await poll(load, 4000);
