// Asking for the operator's token, and what the operator can do to one game.

import { call, write } from "./api.js";
import { linkRow } from "./clipboard.js";
import { field, menu, openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { keepSeats, keptSeats } from "./invitations.js";
import { keepOperatorToken, operatorToken, seatLink } from "./tokens.js";

const ABOUT_THE_TOKEN =
  "The operator is whoever runs this server, and the token is their password. " +
  "The server printed it when it first started.";

export function operatorField(label = "Operator token") {
  const input = html("input", { type: "password", name: "operator", autocomplete: "off" });
  input.value = operatorToken() ?? "";
  return html("div", { class: "field" }, field(label, input), html("small", {}, ABOUT_THE_TOKEN));
}

/** Runs `work` with the token in the form, and keeps it for this tab if it was accepted. */
export async function asOperator(values, work) {
  const token = values.get("operator").trim();
  try {
    const result = await work(token);
    keepOperatorToken(token);
    return result;
  } catch (error) {
    if (error.code === "bad-token") {
      error.message = "That operator token is not known here.";
      error.field = "operator";
    }
    throw error;
  }
}

async function replaceLink(game, name, token) {
  const seat = await call(`/v1/games/${game}/tokens`, { token, body: { name } });
  keepSeats(game, [...keptSeats(game).filter((kept) => kept.name !== name), seat]);
  openDialog("The new link", [
    linkRow(name, seatLink(game, seat.token)),
    html("small", {}, "This browser keeps it in the lobby, under Your games."),
  ]);
}

/** Replaces a seat's link, or aborts the game. It takes a view, or a row of the list of games. */
export function openOperatorDialog({ game, players, status }, changed = () => {}) {
  const linked = players.filter((seat) => !seat.player && !seat.bot);
  const task = menu("task", {
    ...Object.fromEntries(linked.map(({ name }) => [`link:${name}`, `New link for ${name}`])),
    ...(status !== "finished" && { abort: "Abort the game" }),
  });
  if (!task.value) {
    openDialog("Manage this game", html("p", {}, "It is over, and has no link to replace."));
    return;
  }
  const reason = html("input", { name: "reason", maxlength: 400, autocomplete: "off" });
  const why = field("Reason, which everyone sees", reason);
  const effect = html("p", { class: "warning", role: "status" });
  const content = [field("What to do", task), why, effect, operatorField()];
  const form = openDialog("Manage this game", content, "Replace the link", async (values) => {
    await asOperator(values, (token) =>
      task.value === "abort"
        ? write(`/v1/games/${game}/abort`, token, { reason: reason.value })
        : replaceLink(game, task.value.slice("link:".length), token),
    );
    changed();
  });
  const explain = () => {
    const aborting = task.value === "abort";
    why.hidden = !aborting;
    reason.required = aborting;
    effect.textContent = aborting
      ? "The game ends for everyone, with no result. This can't be taken back."
      : "The seat's old link stops working at once.";
    form.querySelector(".primary").textContent = aborting ? "Abort the game" : "Replace the link";
  };
  form.elements.operator.required = true;
  task.addEventListener("change", explain);
  explain();
}
