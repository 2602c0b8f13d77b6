// Forms that open over the page, and the fields that several of them share.

import { html } from "./dom.js";
import { keepOperatorToken, operatorToken, seatLink } from "./tokens.js";

const PLAYED_BY = {
  "": "A person",
  random: "Bot: random",
  greedy: "Bot: greedy",
  search: "Bot: search",
};

/** It stays open, with the reason, if `submit` throws. Without `submit` it only tells. */
export function openDialog(title, content, action, submit) {
  const problem = html("p", { class: "bad", role: "alert" });
  const close = html(
    "button",
    { type: "button", click: () => dialog.close() },
    submit ? "Cancel" : "Close",
  );
  const confirm = submit && html("button", { class: "primary" }, action);
  const buttons = html("div", { class: "tools" }, close, confirm);
  const form = html("form", {}, html("h2", {}, title), content, problem, buttons);
  const dialog = html("dialog", { "aria-label": title, close: () => dialog.remove() }, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!confirm || confirm.disabled) return;
    confirm.disabled = true;
    try {
      await submit(new FormData(form));
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
      confirm.disabled = false;
      confirm.focus();
    }
  });
  document.body.append(dialog);
  dialog.showModal();
  return form;
}

export const field = (label, control) =>
  html("label", { class: "field" }, html("bdi", {}, label), control);

export function menu(name, options, chosen) {
  const entries = Object.entries(options);
  const items = entries.map(([value, text]) =>
    html("option", { value, selected: value === chosen }, text),
  );
  return html("select", { name }, items);
}

export const playedBy = (name, chosen = "") => menu(name, PLAYED_BY, chosen);

export function operatorField(label = "Operator token") {
  const input = html("input", { type: "password", name: "operator", autocomplete: "off" });
  input.value = operatorToken() ?? "";
  return field(label, input);
}

/** Runs `work` with the token in the form, and keeps it for this tab if it was accepted. */
export async function asOperator(values, work) {
  const token = values.get("operator").trim();
  const result = await work(token);
  keepOperatorToken(token);
  return result;
}

function seatRow(game, { name, token, bot }) {
  if (!token) return html("p", {}, html("bdi", {}, name), ` is played by the ${bot} bot.`);
  const link = seatLink(game, token);
  const input = html("input", { readonly: true, value: link, focus: () => input.select() });
  const copy = async () => {
    input.select();
    // Browsers offer the clipboard only over HTTPS or on loopback.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(link).then(
      () => button.replaceChildren("Copied"),
      () => {},
    );
  };
  const button = html("button", { type: "button", click: copy }, "Copy");
  const play = { class: "button primary", href: link, target: "_blank", rel: "noreferrer" };
  return html(
    "div",
    { class: "fields" },
    field(name, input),
    button,
    html("a", { ...play, "aria-label": `Play as ${name}` }, "Play"),
  );
}

export function showSeats({ game, seats }) {
  openDialog("The game is ready", [
    html(
      "p",
      {},
      "Give each player their own link. Whoever holds it plays that seat, and it is shown only now.",
    ),
    seats.map((seat) => seatRow(game, seat)),
    html("a", { href: `/games/${game}` }, "Watch as a spectator"),
  ]);
}
