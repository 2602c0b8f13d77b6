// A round's tables as the director sees them: who has come, how each stands, and what can be done.

import { button } from "./desk-forms.js";
import { html } from "./dom.js";
import { gameLinks, liveSeat, remarks, seatLine } from "./pairings.js";
import { problemAt, saveScores, scoreInput, tableKey } from "./score-entry.js";
import { correct, enterResult, noShow, present } from "./table-rulings.js";
import { openTables } from "./tournament-words.js";

const TIMES = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

function seatExtra(table, seat) {
  if (table.result || seat.absent) return undefined;
  if (!table.games.length) return scoreInput(table, seat);
  if (!table.live || table.live.status === "waiting") return undefined;
  return html("b", { class: "figure" }, String(liveSeat(table, seat).score));
}

function progress({ live }) {
  if (!live) return null;
  if (live.status !== "waiting") {
    const turn = live.to_move && [", ", html("bdi", {}, live.to_move), " to move"];
    return [`Game round ${live.round} of ${live.rounds}`, turn];
  }
  return live.deadline ? `Check-in until ${TIMES.format(live.deadline)}` : "Check-in";
}

/** `now` gives the tournament as it is at a click, since a row outlives many refreshes. */
function actions(table, now) {
  const fresh = () => now().tables[table.table - 1];
  const action = (label, click) =>
    button(label, click, { "aria-label": `${label}: table ${table.table}` });
  const latest = table.round === now().round;
  const stalled = table.status === "needs-ruling";
  return [
    !table.result &&
      !table.games.length &&
      action("Save", ({ target }) => saveScores(now(), fresh(), target.closest("tr"))),
    !table.result &&
      table.games.length > 0 &&
      !stalled &&
      action("Result", () => enterResult(now(), fresh())),
    (table.result || stalled) && action(stalled ? "Settle" : "Correct", () => correct(fresh())),
    (!table.result || (table.result === "forfeit" && latest && present(table).length > 0)) &&
      action("No-show", () => noShow(now(), fresh())),
  ];
}

export function deskRow(table, now) {
  const keydown = (event) => {
    if (event.key !== "Enter" || !event.target.matches("input.score")) return;
    event.preventDefault();
    saveScores(now(), now().tables[table.table - 1], event.currentTarget);
  };
  const about = [progress(table), ...remarks(table), ...gameLinks(table)];
  return html(
    "tr",
    { "data-key": tableKey(table), keydown },
    html("th", { scope: "row", class: "number" }, table.table),
    html(
      "td",
      {},
      html(
        "div",
        { class: "seats" },
        table.players.map((seat) => seatLine(table, seat, seatExtra(table, seat))),
      ),
      html(
        "small",
        {},
        about.filter(Boolean).flatMap((part, index) => [index > 0 && " · ", part]),
      ),
      problemAt(table) && html("p", { class: "bad", role: "alert" }, problemAt(table)),
    ),
    html("td", { class: "state" }, html("div", { class: "tools" }, actions(table, now))),
  );
}

export function roundProgress(tournament) {
  const { tables } = tournament;
  const open = openTables(tournament);
  const awaited = open
    .filter(({ live }) => live?.status === "waiting")
    .flatMap(({ live }) => live.players.filter((seat) => seat.checked_in === false));
  const stalled = open.filter(({ status }) => status === "needs-ruling");
  const parts = [
    `Results: ${tables.length - open.length} of ${tables.length}`,
    awaited.length > 0 && `Not checked in: ${awaited.length}`,
    stalled.length > 0 && `Needing a ruling: ${stalled.length}`,
  ];
  return tables.length ? parts.filter(Boolean).join(" · ") : "";
}
