// An entrant's own part of a tournament's page: where they sit now, their rank and their results.

import { signedIn } from "./account.js";
import { byId, html } from "./dom.js";
import { goToNewGame, tableLink } from "./next-table.js";
import { gameLinks, hasWon, liveSeat } from "./pairings.js";
import { patch } from "./patch.js";
import { pageId } from "./site.js";
import { explanation } from "./standings.js";
import { download, thisTab } from "./storage.js";
import { fromLink, keepPlayerToken, playerToken } from "./tokens.js";
import { counted, listOfNames, named, roundName, stillIn } from "./tournament-words.js";

const DEAD_LINK =
  "This link doesn't work here. It may have been cut short or replaced: ask the director for a new one.";

const KEPT = `entrant:${pageId()}`;

let refused = null;
let latest = null;

/**
 * Null for a spectator. A link signs the browser in, unless another player is: theirs may be the
 * only copy of that token, so then the link holds for this tab alone.
 */
export async function loadEntrant(tournament, ask) {
  thisTab.set(KEPT, fromLink("token") ?? thisTab.get(KEPT));
  const token = thisTab.get(KEPT) ?? playerToken();
  const attempt = `${token} ${tournament.entrants}`;
  if (!token || attempt === refused) return null;
  try {
    const entrant = await ask("/me", {}, token);
    const isNew = token !== playerToken() && token !== latest?.token;
    if (isNew && !(await signedIn())) keepPlayerToken(token);
    return { ...entrant, token };
  } catch (error) {
    if (error.passing) throw error;
    refused = attempt;
    return null;
  }
}

const opponents = (table, name) => table.players.filter((seat) => seat.name !== name);

function atTable(tournament, { name, table, game, token }) {
  const waits = table.live?.status === "waiting" && !liveSeat(table, { name }).checked_in;
  const starts =
    table.players[0].name === name ? "You start." : [named(table.players[0].name), " starts."];
  const text = [
    `${roundName(tournament, table.round)}: `,
    html("b", {}, `table ${table.table}`),
    ", against ",
    listOfNames(opponents(table, name).map((seat) => seat.name)),
    ". ",
    tournament.cardboard && starts,
    table.status === "paused" && "The director has paused the round.",
    table.status === "needs-ruling" && "Your table is waiting for the director's ruling.",
  ];
  const link = { class: "button primary", href: tableLink(game, token) };
  return [text, game && html("a", link, waits ? "Check in and play" : "Go to your table")];
}

function situation(tournament, entrant) {
  const { name, table, bye, standing } = entrant;
  const seat = table?.players.find((each) => each.name === name);
  if (tournament.champion?.name === name) return ["You are the champion!"];
  if (tournament.status === "finished") return ["The tournament has finished."];
  if (standing.withdrawn) return ["You have withdrawn."];
  if (seat && !table.result && !seat.absent) return atTable(tournament, entrant);
  if (!stillIn(tournament).includes(name)) return ["You are knocked out."];
  const does = tournament.cardboard ? "shows your table" : "takes you to your table";
  const when = tournament.round ? "the next round" : "the first round";
  const hasBye = bye && tournament.status === "playing";
  return [
    `${hasBye ? "You have a bye. " : ""}Keep this page open: it ${does} when ${when} is paired.`,
  ];
}

function outcome(table, name) {
  const seat = table.players.find((each) => each.name === name);
  if (seat.absent) return "Forfeited";
  if (!table.result) return "Playing";
  if (table.result === "forfeit") return "Won by forfeit";
  const others = opponents(table, name);
  const scores = [seat, ...others].map(({ score }) => score ?? "forfeit").join(" – ");
  if (seat.left === "resigned") return `Resigned at ${scores}`;
  if (seat.place === 1 && others.some(({ place }) => place === 1)) return `Tied ${scores}`;
  if (hasWon(table, seat)) return `Won ${scores}`;
  return `${others.length > 1 ? `Place ${seat.place},` : "Lost"} ${scores}`;
}

function roundItem(tournament, name, { round, table }) {
  const title = html("b", {}, `${roundName(tournament, round)}: `);
  if (!table) return html("li", {}, title, "Bye");
  const { points } = table.players.find((seat) => seat.name === name);
  return html(
    "li",
    {},
    title,
    `${outcome(table, name)} against `,
    listOfNames(opponents(table, name).map((seat) => seat.name)),
    points === null ? ". " : `. ${counted(points, "point")}. `,
    table.corrections.length > 0 && "The director ruled on this result. ",
    table.result && gameLinks(table),
  );
}

function receiptsButton() {
  const save = () =>
    download(
      `${latest.tournament.name} - receipts of ${latest.name}.jsonl`,
      latest.receipts.map((receipt) => `${JSON.stringify(receipt)}\n`).join(""),
    );
  return html(
    "div",
    { class: "receipts" },
    html("button", { click: save }, "Save your receipts"),
    html("small", {}, "They are signed, and prove your pairings and results against the archive."),
  );
}

export function showEntrant(tournament, entrant) {
  byId("entrant").hidden = !entrant && !thisTab.get(KEPT) && !latest;
  if (!entrant) return patch(byId("entrant"), html("p", { class: "bad" }, DEAD_LINK));
  latest = entrant;
  const { name, standing, rounds, receipts } = entrant;
  const [now, action] = situation(tournament, entrant);
  const rank = `Rank ${standing.rank} of ${tournament.entrants}, with ${counted(standing.points, "point")}`;
  patch(
    byId("entrant"),
    html("h2", {}, named(name)),
    html("p", { class: "now", role: "status" }, now),
    action,
    rounds.some(({ table }) => !table || table.result) &&
      html("p", {}, html("b", {}, rank), html("br"), html("small", {}, explanation(standing))),
    rounds.length > 0 &&
      html(
        "ul",
        {},
        rounds.toReversed().map((round) => roundItem(tournament, name, round)),
      ),
    receipts.length > 0 && receiptsButton(),
  );
  goToNewGame(entrant.game, entrant.token);
}
