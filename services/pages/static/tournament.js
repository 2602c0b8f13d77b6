// A tournament's public page. An entrant who has opened their link sees their own place on top.

import { bracketColumns } from "./bracket.js";
import { byId, html, say } from "./dom.js";
import { loadEntrant, showEntrant } from "./entrant.js";
import {
  gameLinks,
  loadRound,
  pairingsTable,
  roundLinks,
  shownRound,
  tableRow,
} from "./pairings.js";
import { patch } from "./patch.js";
import { pageId, sitePath } from "./site.js";
import { explainedName, ranked, scoringRules, standingRow, standingsTable } from "./standings.js";
import { keepShowing, printOnly, showHeading, TOURNAMENT } from "./tournament-page.js";
import { byeLine, namesOf, roundName, rulingItems, searchFor } from "./tournament-words.js";

let loaded = null;

function showTables(tournament, matches) {
  const round = shownRound(tournament);
  const online = !tournament.cardboard;
  const rows = tournament.tables
    .filter((table) => namesOf(table).some(matches))
    .map((table) => tableRow(table, online && gameLinks(table)));
  const byes = byeLine(tournament.byes.filter(matches));
  const nothing = round ? "Nobody of that name plays in this round." : "No round is paired yet.";
  say(byId("round"), round ? roundName(tournament, round) : "Tables");
  patch(byId("rounds"), roundLinks(tournament));
  patch(
    byId("tables"),
    rows.length > 0 && pairingsTable(rows, online && "Game"),
    (byes || !rows.length) && html("p", {}, byes || nothing),
  );
}

function showStandings({ tournament, entrant }, matches) {
  const rows = ranked(tournament)
    .filter(({ name }) => matches(name))
    .map((row) =>
      standingRow(row, explainedName(row), { class: row.name === entrant?.name && "own" }),
    );
  patch(byId("standings"), rows.length ? standingsTable(rows) : "Nobody has that name.");
  say(byId("scoring"), scoringRules(tournament));
}

function show() {
  const { tournament, entrant } = loaded;
  const matches = searchFor(byId("search").value);
  document.title = `${tournament.name} · Little Town`;
  showHeading(tournament);
  showEntrant(tournament, entrant);
  showTables(tournament, matches);
  showStandings(loaded, matches);
  patch(byId("bracket"), bracketColumns(tournament.bracket, matches));
  patch(byId("rulings"), rulingItems(tournament.rulings));
  byId("bracket").closest("section").hidden = !tournament.bracket.length;
  byId("rulings").closest("details").hidden = !tournament.rulings.length;
  byId("archive").hidden = tournament.status !== "finished";
  byId("tournament").hidden = false;
}

async function load(ask) {
  const tournament = await loadRound(ask);
  return { tournament, entrant: await loadEntrant(tournament, ask) };
}

const refresh = keepShowing(
  load,
  (fresh) => {
    loaded = fresh;
    show();
  },
  // An entrant's tab that is out of sight still says in its title when their table is ready.
  { wantedUnseen: () => Boolean(loaded.entrant) && loaded.tournament.status !== "finished" },
);
document.addEventListener("visibilitychange", () => loaded?.entrant && !document.hidden && show());
byId("csv").href = sitePath(`${TOURNAMENT}/standings.csv?excel=true`);
byId("archive").href = sitePath(`${TOURNAMENT}/archive`);
byId("hall").href = sitePath(`/tournaments/${pageId()}/hall`);
byId("jump").addEventListener("click", () => byId("standings").closest("section").scrollIntoView());
byId("search").addEventListener("input", show);
for (const button of document.querySelectorAll(".print")) {
  button.addEventListener("click", () => printOnly(button.closest("section")));
}
addEventListener("hashchange", refresh);
