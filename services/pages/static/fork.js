// "Fork from here": a new game that starts at the position on the table.

import { call } from "./api.js";
import { field, openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { asOperator, operatorField } from "./operator.js";
import { playedBy, showSeats } from "./seating.js";

export function openFork({ view, released }) {
  const names = view.players.map((player) => player.name);
  const operator = operatorField(
    `Operator token (needed ${released ? "for the search bot" : "while the deal is secret"})`,
  );
  operator.hidden = released;
  const content = [
    html("p", {}, "The fork is a new game with the same deal. This one stays as it is."),
    names.map((name, seat) => field(name, playedBy(`bot${seat}`))),
    operator,
  ];
  const form = openDialog(`Fork after move ${view.move}`, content, "Fork", async (values) => {
    const seated = names.map((name, seat) => [name, values.get(`bot${seat}`)]);
    const body = { at: view.move, bots: Object.fromEntries(seated.filter(([, bot]) => bot)) };
    const fork = (token) => call(`/v1/games/${view.game}/forks`, { token, body });
    showSeats(await (operator.hidden ? fork(null) : asOperator(values, fork)));
  });
  form.addEventListener("change", () => {
    const searching = [...form.querySelectorAll("select")].some(({ value }) => value === "search");
    operator.hidden = released && !searching;
  });
}
