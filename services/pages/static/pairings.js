// A round's tables, one to a row.

import { html } from "./dom.js";
import { sitePath } from "./site.js";
import { named, note, roundName } from "./tournament-words.js";

const STATES = { corrected: "Corrected", paused: "Paused" };

export const hasWon = (table, seat) =>
  table.goes_on ? table.goes_on === seat.name : seat.place === 1;

/** A shared first place is a tie, except in a knockout, where only one player goes on. */
const firstPlace = ({ goes_on: goesOn, players }) =>
  !goesOn && players.filter(({ place }) => place === 1).length > 1 ? "tied" : "won";

export const liveSeat = ({ live }, { name }) => live?.players.find((seat) => seat.name === name);

/** Null unless the table is waiting for its players. */
function checkInNote(table, seat) {
  if (table.live?.status !== "waiting" || seat.absent) return null;
  return liveSeat(table, seat).checked_in ? note("here", "good") : note("not here");
}

/** `extra` stands in place of the score. */
export function seatLine(table, seat, extra = checkInNote(table, seat)) {
  const won = hasWon(table, seat);
  const left = seat.left === "resigned" ? "resigned" : seat.left && "forfeit";
  return html(
    "span",
    { class: won ? "seat won" : "seat" },
    html(
      "span",
      {},
      named(seat.name),
      " ",
      won && note(firstPlace(table), "good"),
      left && note(left),
    ),
    extra ?? html("b", { class: "figure" }, seat.score === null ? "" : String(seat.score)),
  );
}

/** What the scores don't say by themselves. */
export const remarks = ({ result, status, note }) =>
  [STATES[result ?? status], note].filter(Boolean);

/** A table with a result links only to games in which somebody moved. */
export function gameLinks(table) {
  const [verb, games] = table.result ? ["Replay", table.replays] : ["Watch", table.games];
  return games.map((game, index) => {
    const text = games.length > 1 ? `${verb} ${index + 1}` : verb;
    const label = `${text}: round ${table.round}, table ${table.table}`;
    return html("a", { href: sitePath(`/games/${game}`), "aria-label": label }, text);
  });
}

/** `last` fills a column at the end, in a list of tables that has one. */
export function tableRow(table, last = null) {
  const about = remarks(table).join(" · ");
  return html(
    "tr",
    { "data-key": table.table },
    html("th", { scope: "row", class: "number" }, table.table),
    html(
      "td",
      {},
      html(
        "div",
        { class: "seats" },
        table.players.map((seat) => seatLine(table, seat)),
      ),
      about && html("small", {}, about),
    ),
    last && html("td", { class: "state" }, last),
  );
}

export const pairingsTable = (rows, lastHeading = null) =>
  html(
    "table",
    { class: "pairings" },
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        html("th", { scope: "col", class: "number" }, "Table"),
        html("th", { scope: "col" }, "Players in turn order, and scores"),
        lastHeading && html("th", { scope: "col", class: "state" }, lastHeading),
      ),
    ),
    html("tbody", {}, rows),
  );

export const shownRound = ({ tables, round }) => tables[0]?.round ?? round;

/** The round that the address asks for, or null for the latest. */
const askedRound = () => Number(/^#round=(\d+)$/.exec(location.hash)?.[1]) || null;

export function roundLinks(tournament) {
  const [latest, shown] = [tournament.round, shownRound(tournament)];
  return Array.from({ length: latest > 1 ? latest : 0 }, (_, index) => {
    const round = index + 1;
    const attributes = {
      href: round === latest ? "#latest" : `#round=${round}`,
      class: round === shown ? "button primary" : "button",
      "aria-current": round === shown && "true",
      "aria-label": `Round ${round}`,
      title: roundName(tournament, round),
    };
    return html("a", attributes, round);
  });
}

/** The tournament with that round. If its pairing is gone, the latest is shown. */
export async function loadRound(ask) {
  try {
    return await ask("", askedRound() ? { round: askedRound() } : {});
  } catch (error) {
    if (error.passing || !askedRound()) throw error;
    history.replaceState(null, "", "#latest");
    return ask();
  }
}
