// A tournament's tables and standings, kept up to date for a projector.

import { call, poll } from "./api.js";
import { byId, html, icon, refill, say, titled } from "./dom.js";
import { connected, deadEnd, disconnected } from "./notice.js";
import { pageId, sitePath } from "./site.js";

const path = `/v1/tournaments/${pageId()}`;
const RESULTS = {
  played: "finished",
  cardboard: "on cardboard",
  forfeit: "forfeit",
  corrected: "corrected",
};
const COLUMNS = {
  points: "Points",
  games: "Games",
  wins: "Wins",
  opposition: "Opposition",
  score: "Score",
};
const NUMBERS = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });

const note = (text) => html("span", { class: "note" }, text);

function standingRow(row) {
  const name = [
    html("bdi", {}, row.name),
    " ",
    row.bot && note("bot"),
    row.withdrawn && note("withdrawn"),
  ];
  return html(
    "tr",
    {},
    html("td", {}, row.rank),
    html("th", { scope: "row" }, name),
    Object.keys(COLUMNS).map((column) =>
      html("td", { class: column }, NUMBERS.format(row[column])),
    ),
    html(
      "td",
      { class: "rating" },
      NUMBERS.format(row.rating),
      html("small", {}, ` ±${NUMBERS.format(row.uncertainty)}`),
    ),
  );
}

function tableCard({ table, games, players, result }) {
  const seat = ({ name, absent, score, place }) =>
    html(
      "span",
      { class: "line" },
      html("bdi", {}, name),
      absent && note("absent"),
      place === 1 && note("Winner"),
      score !== null && html("span", { class: "amount" }, String(score), icon("vp")),
    );
  const verb = result ? "Replay" : "Watch";
  const link = (game, index) =>
    html("a", { href: sitePath(`/games/${game}`) }, games.length > 1 ? `Game ${index + 1}` : verb);
  return html(
    "li",
    { class: "panel" },
    html("h3", {}, `Table ${table} `, note(RESULTS[result] ?? "playing")),
    players.map(seat),
    html("span", { class: "tools" }, games.map(link)),
  );
}

function show(tournament, asked) {
  const { name, round, rounds, status, byes } = tournament;
  const playing = `round ${round}${rounds ? ` of ${rounds}` : ""}`;
  const state = { waiting: "not begun", playing, finished: "finished" }[status];
  document.title = `${name} · Little Town`;
  say(byId("name"), name);
  say(byId("terms"), `${titled(tournament.format)} · ${tournament.entrants} entrants · ${state}`);
  say(byId("round"), round ? `Round ${asked ?? round}` : "No round has been paired");
  say(byId("byes"), byes.length ? `Without a table: ${byes.join(", ")}` : "");
  const numbers = Array.from({ length: round > 1 ? round : 0 }, (_, index) => index + 1);
  const roundLink = (number) => ({
    href: number === round ? "#latest" : `#round=${number}`,
    class: number === (asked ?? round) ? "button primary" : "button",
    "aria-label": `Round ${number}`,
  });
  refill(
    byId("rounds"),
    numbers.map((number) => html("a", roundLink(number), number)),
  );
  refill(byId("tables"), tournament.tables.map(tableCard));
  refill(byId("standings"), tournament.standings.map(standingRow));
  refill(
    byId("rulings"),
    tournament.rulings.map(({ text }) => html("li", {}, text)),
  );
  byId("rulings").parentElement.hidden = !tournament.rulings.length;
  byId("archive").hidden = status !== "finished";
  byId("tournament").hidden = false;
}

async function load() {
  const asked = Number(/^#round=(\d+)$/.exec(location.hash)?.[1]) || null;
  try {
    show(await call(asked ? `${path}?round=${asked}` : path), asked);
    connected();
  } catch (error) {
    if (error.passing === undefined) throw error;
    if (error.passing) disconnected(error);
    else if (asked) location.replace("#latest");
    else {
      deadEnd(
        "There is no such tournament",
        "Check that the link is whole, and that it is for this server.",
      );
      return false;
    }
  }
  return true;
}

/** Nobody scrolls a projector, so a long page turns itself, a screen at a time. */
function turnPage() {
  if (!document.fullscreenElement) return;
  const atEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
  scrollTo({ top: atEnd ? 0 : scrollY + 0.85 * innerHeight });
}

byId("csv").href = `${path}/standings.csv`;
byId("archive").href = `${path}/archive`;
byId("project").hidden = !document.fullscreenEnabled;
byId("project").addEventListener("click", () => document.documentElement.requestFullscreen());
window.addEventListener("hashchange", load);
setInterval(turnPage, 10_000);
await poll(load, 3000);
