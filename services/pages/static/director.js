// The director's desk for one tournament.

import { request } from "./api.js";
import { signIn } from "./desk-access.js";
import { button, warns } from "./desk-forms.js";
import { deskRow, roundProgress } from "./desk-tables.js";
import { byId, html, say } from "./dom.js";
import { comeBack, enterLate, penalise, rename, withdraw } from "./entrant-rulings.js";
import { pairByHand } from "./hand-pairing.js";
import { replaceLink, showLinks } from "./link-sheet.js";
import { notify } from "./notice.js";
import { loadRound, pairingsTable, roundLinks, shownRound } from "./pairings.js";
import { patch } from "./patch.js";
import * as rulings from "./round-rulings.js";
import { focusFirstScore } from "./score-entry.js";
import { pageId, sitePath } from "./site.js";
import { explainedName, ranked, standingRow, standingsTable } from "./standings.js";
import { download } from "./storage.js";
import { operatorToken } from "./tokens.js";
import { keepShowing, printOnly, showHeading, TOURNAMENT } from "./tournament-page.js";
import { byeLine, namesOf, roundName, rulingItems, searchFor } from "./tournament-words.js";

let tournament = null;
let round = 0;

const now = () => tournament;
const action = (label, act, kind) => button(label, () => act(tournament), { class: kind });

async function saveArchive({ name }) {
  try {
    const archive = await request(`${TOURNAMENT}/archive`, { token: operatorToken() });
    download(`${name}.zip`, await archive.blob());
  } catch (error) {
    notify(error.message);
  }
}

function mayBeTakenBack({ tables }) {
  const begun = ({ result, replays, live }) =>
    (result && result !== "forfeit") || replays.length || live?.players.some((seat) => seat.moves);
  return round > 0 && round === tournament.round && !tables.some(begun);
}

function roundActions() {
  const { status, paused } = tournament;
  return [
    status === "waiting" && [
      action(`Pair ${rulings.nextRound(tournament)}`, rulings.pair, "primary"),
      action("Pair by hand", pairByHand),
    ],
    paused && action("Resume the round", rulings.resumeRound, "primary"),
    status === "playing" && !paused && action("Pause the round", rulings.pauseRound),
    mayBeTakenBack(tournament) && action("Take back the pairing", rulings.takeBack),
    status === "finished" && action("Save the archive", saveArchive, "primary"),
    status !== "finished" &&
      tournament.standings.every(({ bot, withdrawn }) => bot || withdrawn) &&
      action("Let the bots play on", rulings.runBots),
  ];
}

function addEntrant(before) {
  const known = new Set(before.standings.map(({ name }) => name));
  enterLate(before, (after) => {
    const added = after.standings.find(({ name }) => !known.has(name));
    if (added && !added.bot) showLinks(added.name);
  });
}

function eventActions() {
  const { status, cardboard, bracket, standings } = tournament;
  const open = status !== "finished";
  return [
    standings.some(({ bot }) => !bot) && button("Entrants' links", () => showLinks()),
    open && !(bracket.length && tournament.round) && action("Add an entrant", addEntrant),
    open && !cardboard && action("Set the clock", rulings.setClock),
    open && action("Save the archive so far", saveArchive),
    open && action("End early", rulings.stop),
  ];
}

function entrantRow(row) {
  const { name, withdrawn, bot } = row;
  const cell = explainedName(row);
  const tools = [
    button("Rename", () => rename(name)),
    button("Penalty", () => penalise(name)),
    withdrawn
      ? button("Bring back", () => comeBack(name))
      : button("Withdraw", () => withdraw(tournament, name)),
    !bot && button("Show the link", () => showLinks(name)),
    !bot && button("Replace a lost link", () => replaceLink(name)),
  ];
  cell.append(html("div", { class: "tools" }, tools));
  return standingRow(row, cell);
}

function showTables(typed) {
  const matches = searchFor(typed);
  const wanted = (table) =>
    /^\d+$/.test(typed) ? table.table === Number(typed) : namesOf(table).some(matches);
  const rows = tournament.tables
    .filter((table) => wanted(table) && !(byId("only-open").checked && table.result))
    .map((table) => deskRow(table, now));
  const byes = byeLine(tournament.byes.filter(matches));
  const nothing = round ? "No table matches." : "Hand out the entrants' links, then pair a round.";
  say(byId("round"), round ? roundName(tournament, round) : "Tables");
  say(byId("progress"), roundProgress(tournament));
  patch(byId("rounds"), roundLinks(tournament));
  patch(
    byId("tables"),
    rows.length > 0 && pairingsTable(rows, "Rulings"),
    (byes || !rows.length) && html("p", {}, byes || nothing),
  );
  byId("typing").hidden = !byId("tables").querySelector("input");
  byId("filter").hidden = !round;
}

function show() {
  const typed = byId("search").value.trim();
  const matches = searchFor(/^\d+$/.test(typed) ? "" : typed);
  const entrants = ranked(tournament)
    .filter(({ name }) => matches(name))
    .map(entrantRow);
  document.title = `Desk · ${tournament.name} · Little Town`;
  showHeading(tournament);
  patch(
    byId("warnings"),
    tournament.warnings.map((text) => warns(text)),
  );
  patch(byId("round-actions"), roundActions());
  patch(byId("event-actions"), eventActions());
  showTables(typed);
  patch(byId("standings"), entrants.length ? standingsTable(entrants) : "Nobody has that name.");
  patch(byId("rulings"), rulingItems(tournament.rulings));
  byId("rulings").closest("details").hidden = !tournament.rulings.length;
  byId("tournament").hidden = false;
}

byId("public").href = sitePath(`/tournaments/${pageId()}`);
byId("hall").href = sitePath(`/tournaments/${pageId()}/hall`);
byId("csv").href = sitePath(`${TOURNAMENT}/standings.csv?excel=true`);
await signIn();
const refresh = keepShowing(
  loadRound,
  (fresh) => {
    tournament = fresh;
    round = shownRound(fresh);
    show();
  },
  { moves: true },
);
addEventListener("decided", refresh);
addEventListener("hashchange", refresh);
byId("only-open").addEventListener("change", show);
byId("search").addEventListener("input", show);
byId("search").addEventListener("keydown", ({ key }) => key === "Enter" && focusFirstScore());
for (const print of document.querySelectorAll(".print")) {
  print.addEventListener("click", () => printOnly(print.closest("section")));
}
