// "Fork from here": a new game that starts at the position on the table.

import { createOnce } from "./creating.js";
import { field, menu, openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { roundStarts } from "./history.js";
import { asOperator, operatorField } from "./operator.js";
import { isSlowBot, playedBy, showSeats } from "./seating.js";
import { readingToken } from "./tokens.js";

/** A fork from here would have no move left. That of an aborted or resigned game plays on. */
export const isPlayedOut = ({ status, aborted, players }) =>
  status === "finished" && aborted === null && players.filter((each) => !each.resigned).length > 1;

function roundMenu() {
  const starts = roundStarts();
  const options = starts.map(({ move, round }) => [move, `The start of round ${round}`]);
  return field("Play on from", menu("at", Object.fromEntries(options), `${starts.at(-1).move}`));
}

export function openFork(view, dealPublic) {
  const over = isPlayedOut(view);
  const names = view.players.map((player) => player.name);
  const operator = operatorField(
    `Operator token (needed ${dealPublic ? "for the strong and expert bots" : "while the deal is secret"})`,
  );
  operator.hidden = Boolean(dealPublic);
  const content = [
    html("p", {}, "The fork is a new game with the same deal. This one stays as it is."),
    over && roundMenu(),
    names.map((name, seat) => field(name, playedBy(`bot${seat}`))),
    operator,
  ];
  const title = over ? "Fork this game" : `Fork after move ${view.move}`;
  const form = openDialog(title, content, "Fork", async (values) => {
    const seated = names.map((name, seat) => [name, values.get(`bot${seat}`)]);
    const at = over ? Number(values.get("at")) : view.move;
    const body = { at, bots: Object.fromEntries(seated.filter(([, bot]) => bot)) };
    const fork = (token) => createOnce(`/v1/games/${view.game}/forks`, token, body);
    showSeats(await (operator.hidden ? fork(readingToken(view.game)) : asOperator(values, fork)));
  });
  form.addEventListener("change", () => {
    const slow = [...form.querySelectorAll("select")].some(({ value }) => isSlowBot(value));
    operator.hidden = Boolean(dealPublic) && !slow;
  });
}
