// Typing cardboard results straight into the list of tables. Enter moves on, and saves a full table.

import { sender } from "./desk-access.js";
import { changed } from "./desk-forms.js";
import { byId, html } from "./dom.js";
import { notify } from "./notice.js";
import { pageId } from "./site.js";
import { thisTab } from "./storage.js";
import { enterResult, present, SCORE } from "./table-rulings.js";
import { TOURNAMENT } from "./tournament-page.js";
import { namesOf } from "./tournament-words.js";

// What is typed is kept for the tab, so that neither a search nor a reload loses it.
const KEPT = `scores:${pageId()}`;
const typed = thisTab.get(KEPT) ?? {};
const problems = new Map();
const senders = new Map();
const saving = new Set();

/** It names the players, so that scores never carry over to another pairing. */
export const tableKey = (table) => JSON.stringify([table.round, table.table, namesOf(table)]);

/** Why the typed scores were not saved, for as long as the table has none or different ones. */
export function problemAt(table) {
  const { text, scores } = problems.get(tableKey(table)) ?? {};
  const differs = (seat) => !seat.absent && seat.score !== scores.get(seat.name);
  return text && table.players.some(differs) && text;
}

export function scoreInput(table, { name }) {
  const key = tableKey(table) + name;
  const keep = ({ target }) => {
    typed[key] = target.value;
    thisTab.set(KEPT, typed);
  };
  return html("input", {
    ...SCORE,
    name,
    class: "score",
    value: typed[key],
    enterkeyhint: "next",
    "aria-label": `Score of ${name}`,
    input: keep,
  });
}

const inputsOf = (node) => [...node.querySelectorAll("input.score")];

export function focusFirstScore() {
  const [first] = inputsOf(byId("tables"));
  first?.focus();
  first?.select();
}

/** After a search it is the search box, since result slips come in any order. */
function moveOn(row) {
  const others = inputsOf(byId("tables")).filter(
    (input) => !row.contains(input) && !saving.has(input.closest("tr").dataset.key),
  );
  const next = others.find(
    (input) => row.compareDocumentPosition(input) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  if (byId("search").value || !others.length) {
    byId("search").value = "";
    byId("search").focus();
    byId("search").dispatchEvent(new Event("input"));
  } else (next ?? others[0]).focus();
}

function forget(table) {
  for (const name of namesOf(table)) delete typed[tableKey(table) + name];
  thisTab.set(KEPT, typed);
  problems.delete(tableKey(table));
  senders.delete(tableKey(table));
}

/** Goes to the first score in `row` that is missing or wrong. With none, it saves the result. */
export async function saveScores(tournament, table, row) {
  const key = tableKey(table);
  const inputs = inputsOf(row);
  const wrong = inputs.find((input) => !input.validity.valid);
  if (wrong) return wrong.reportValidity();
  const empty = inputs.find((input) => !input.value);
  if (empty) return empty.focus();
  const scores = new Map(inputs.map((input) => [input.name, Number(input.value)]));
  if (saving.has(key)) return;
  moveOn(row);
  if (new Set(scores.values()).size < present(table).length) {
    return enterResult(tournament, table, scores, () => forget(table));
  }
  if (!senders.has(key)) senders.set(key, sender());
  saving.add(key);
  try {
    await senders.get(key)(`${TOURNAMENT}/results`, { scores: Object.fromEntries(scores) });
    forget(table);
  } catch (error) {
    problems.set(key, { text: `Not saved. ${error.message}`, scores });
    // The director has typed on, so the row may be out of sight.
    notify(`Table ${table.table} was not saved. ${error.message}`);
  }
  saving.delete(key);
  changed();
}
