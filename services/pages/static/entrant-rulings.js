// The director's decisions about one entrant.

import { decide, nameField, reasonField, row, says, warns } from "./desk-forms.js";
import { field } from "./dialogs.js";
import { html } from "./dom.js";
import { playedBy } from "./seating.js";
import { overruling } from "./table-rulings.js";
import { named } from "./tournament-words.js";

const WITHDRAWALS = {
  swiss: "Their results so far stand.",
  "round-robin": "All their results then count for nobody.",
  knockout: "Their opponent gets a walkover. Once a round is paired, they can't come back.",
};
const AFTER_THE_END =
  "The tournament has finished. If it was played to its end, the ranks stay as they are. " +
  "If a withdrawal ended it, this one counts too, and can change who won.";

export const enterLate = (tournament, done) =>
  decide({
    title: "Add an entrant",
    content: [
      says("They start in the next round, with no points. You then get their link."),
      row(nameField("Name"), !tournament.cardboard && field("Played by", playedBy("bot"))),
    ],
    action: "Add",
    route: "entries",
    bodyFrom: (values) => ({ name: values.get("name"), bot: values.get("bot") || null }),
    done,
  });

export const comeBack = (name) =>
  decide({
    title: "Take back a withdrawal",
    content: says(named(name), " is paired again from the next round."),
    action: "Bring back",
    route: "entries",
    bodyFrom: () => ({ name }),
  });

export const rename = (name) =>
  decide({
    title: "Rename an entrant",
    content: [
      nameField("New name", name),
      says("Their link still works. Games that are already paired keep the old name."),
      warns(
        "This renames the player on the whole server, and their link opens all their games. ",
        "For a substitute, withdraw this entrant and add the new one.",
      ),
    ],
    action: "Rename",
    route: "renamings",
    bodyFrom: (values) => ({ name, to: values.get("name") }),
  });

export const penalise = (name) =>
  decide({
    title: "Give a penalty",
    content: [
      says("For ", named(name), ". A negative number gives points back."),
      field(
        "Points to take off",
        html("input", { type: "number", name: "points", required: true }),
      ),
      reasonField(),
    ],
    action: "Give the penalty",
    route: "penalties",
    bodyFrom: (values) => ({
      name,
      points: Number(values.get("points")),
      reason: values.get("reason"),
    }),
  });

export function withdraw(tournament, name) {
  const moves = overruling(tournament, () => [name]);
  decide({
    title: "Withdraw an entrant",
    content: [
      warns(named(name), " plays no more rounds, and forfeits any table that is still open."),
      tournament.status === "finished"
        ? warns(AFTER_THE_END)
        : says(WITHDRAWALS[tournament.format]),
      reasonField(false),
      moves.box,
    ],
    action: "Withdraw",
    route: "withdrawals",
    bodyFrom: async (values) => {
      await moves.confirmed();
      return { name, reason: values.get("reason") };
    },
  });
}
