// The standings, and what lies behind each total.

import { html } from "./dom.js";
import { counted, named, note } from "./tournament-words.js";

const COLUMNS = {
  points: "Points",
  opposition: "Opposition",
  wins: "Wins",
  score: "Score",
  games: "Games",
};
const NUMBERS = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 });

/** Before the first result everyone shares rank 1, which would only mislead. */
export const ranked = ({ rounds_over, standings }) =>
  rounds_over || standings.at(-1).rank > 1
    ? standings
    : standings.map((row) => ({ ...row, rank: "–" }));

export function nameWithNotes(row) {
  const notes = [
    row.bot && "bot",
    row.withdrawn && "withdrawn",
    row.byes > 0 && counted(row.byes, "bye"),
    row.penalty !== 0 && (row.penalty > 0 ? `penalty −${row.penalty}` : `bonus +${-row.penalty}`),
  ];
  return [named(row.name), notes.filter(Boolean).map((text) => [" ", note(text)])].flat(2);
}

export function explanation(row) {
  const figures = [
    `${counted(row.wins, "win")} in ${counted(row.games, "game")}`,
    `a total score of ${row.score}`,
    `opponents with ${NUMBERS.format(row.opposition)} points on average`,
  ];
  return `${figures.join(", ")}. ${row.explanation}`.trim();
}

/** The name opens to say where the points and the rank came from. */
export function explainedName(row) {
  const rating = `Rating ${row.rating.toFixed(1)} ± ${row.uncertainty.toFixed(1)}.`;
  return html(
    "details",
    {},
    html("summary", {}, nameWithNotes(row)),
    html("small", {}, `${explanation(row)} ${rating}`),
  );
}

export const standingRow = (row, name, attributes = {}) =>
  html(
    "tr",
    { "data-key": row.name, ...attributes },
    html("td", { class: "number" }, row.rank),
    html("th", { scope: "row" }, name),
    Object.keys(COLUMNS).map((key) =>
      html("td", { class: `figure ${key}` }, NUMBERS.format(row[key])),
    ),
  );

export const standingsTable = (rows) =>
  html(
    "table",
    { class: "standings" },
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        html("th", { scope: "col", class: "number" }, "Rank"),
        html("th", { scope: "col" }, "Name"),
        Object.entries(COLUMNS).map(([key, text]) =>
          html("th", { scope: "col", class: `figure ${key}` }, text),
        ),
      ),
    ),
    html("tbody", {}, rows),
  );

const PLACES = {
  2: "A win is worth 12 points, and a tie 6.",
  3: "The places at a table of three are worth 12, 6 and 0 points. Tied players share theirs.",
  4: "The places at a table of four are worth 12, 8, 4 and 0 points. Tied players share theirs.",
};

export function scoringRules({ format, table }) {
  const rules = [
    format === "knockout" && "Whoever got further ranks higher.",
    PLACES[table],
    table === 2 && `A bye is worth ${format === "round-robin" ? "nothing" : "a win"}.`,
    "A no-show gets nothing, and a penalty takes points off.",
    "Equal points are decided by opposition, which is the average of the opponents' points,",
    "then by wins, and then by the total score in all games. Ratings decide nothing.",
  ];
  return rules.filter(Boolean).join(" ");
}
