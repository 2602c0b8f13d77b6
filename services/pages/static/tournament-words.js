// A tournament's terms and progress, in a player's words.

import { html } from "./dom.js";

export const FORMATS = { swiss: "Swiss", "round-robin": "Round robin", knockout: "Knockout" };

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const note = (text, kind = "") => html("span", { class: `note ${kind}`.trim() }, text);
export const named = (name) => html("bdi", {}, name);
export const namesOf = (table) => table.players.map(({ name }) => name);
export const openTables = ({ tables }) => tables.filter(({ result }) => !result);

export const roundName = (tournament, round = tournament.round) =>
  tournament.bracket?.[round - 1]?.name ?? `Round ${round}`;

/** Such as "Round 2 of 5 is over". A list's summary of a tournament will do. */
export function stage(tournament) {
  const { status, round, rounds, paused } = tournament;
  if (status === "finished") return "Finished";
  if (!round) return "Not begun";
  const name = roundName(tournament);
  const full = rounds && !tournament.bracket?.length ? `${name} of ${rounds}` : name;
  const is = name.endsWith("finals") ? "are" : "is";
  if (status === "waiting") return `${full} ${is} over`;
  return paused ? `${full} ${is} paused` : full;
}

function clockInWords({ bank, increment }) {
  const each = bank % 60_000 ? counted(bank / 1000, "second") : counted(bank / 60_000, "minute");
  return `${each} each${increment ? `, plus ${counted(increment / 1000, "second")} a turn` : ""}`;
}

export function terms({ format, entrants, table, cardboard, mirrored, clock }) {
  const parts = [
    FORMATS[format],
    counted(entrants, "entrant"),
    table > 2 && `tables of ${table}`,
    cardboard && "on cardboard",
    mirrored && "mirrored tables",
    clock && clockInWords(clock),
  ];
  return parts.filter(Boolean).join(" · ");
}

export const championLine = ({ champion }) =>
  champion && ["Champion: ", named(champion.name), champion.walkover && ", by walkover"];

export const listOfNames = (names) =>
  names.flatMap((name, index) => [
    index > 0 && (index < names.length - 1 ? ", " : " and "),
    named(name),
  ]);

export const byeLine = (byes) =>
  byes.length > 0 && [byes.length > 1 ? "Byes: " : "Bye: ", ...listOfNames(byes)];

/** Those who have neither withdrawn nor been knocked out, by rank. */
export function stillIn({ standings, bracket }) {
  const decided = bracket.flatMap((round) => round.tables).filter((table) => table.result);
  const out = new Set(
    decided.flatMap((table) => namesOf(table).filter((name) => name !== table.goes_on)),
  );
  return standings.filter((row) => !row.withdrawn && !out.has(row.name)).map((row) => row.name);
}

/** The newest first. An overruling ends in its games' ids, which only an audit needs. */
export const rulingItems = (rulings) =>
  rulings.toReversed().map(({ seq, text }) => {
    const plain = text.replace(/^(online play at .*): [0-9a-f, ]+$/, "$1");
    const sentence = plain.replace(/^(round|table|the|online|no) /, (word) =>
      word.replace(/./, (letter) => letter.toUpperCase()),
    );
    return html("li", { "data-key": seq }, sentence);
  });

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** A test for names, which ignores case, accents and the order of the words typed. */
export function searchFor(typed) {
  const words = folded(typed).split(/\s+/);
  return (name) => words.every((word) => folded(name).includes(word));
}
