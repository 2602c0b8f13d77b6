// The fields and the kind of dialog that the desk's decisions share.

import { sender } from "./desk-access.js";
import { field, openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { clockFields } from "./game-form.js";
import { TOURNAMENT } from "./tournament-page.js";

const LONGEST_REASON = 400;

export const row = (...fields) => html("div", { class: "fields" }, fields);
export const says = (...text) => html("p", {}, text);
export const warns = (...text) => html("p", { class: "warning" }, text);

/** Its listener stays as long as its label and its row's key do. */
export const button = (label, click, attributes = {}) =>
  html("button", { type: "button", "data-key": label, click, ...attributes }, label);

export const tick = (name, label, attributes = {}) =>
  html(
    "label",
    { class: "check" },
    html("input", { type: "checkbox", name, ...attributes }),
    label,
  );

export const nameField = (label, value = "") =>
  field(label, html("input", { name: "name", value, required: true, autocomplete: "off" }));

export const reasonField = (required = true) =>
  field(
    required ? "Reason, which is public" : "Reason, if you want to publish one",
    html("input", { name: "reason", required, maxlength: LONGEST_REASON, autocomplete: "off" }),
  );

export const clockRow = (clock) => clockFields({ clock })[0];

/** Tells the desk to load the tournament again. */
export const changed = () => dispatchEvent(new Event("decided"));

/** A dialog that posts `bodyFrom(values)` to one of the tournament's routes. */
export function decide({ title, content, action, route, bodyFrom, done }) {
  const send = sender();
  const form = openDialog(title, content, action, async (values) => {
    const answer = await send(`${TOURNAMENT}/${route}`, await bodyFrom(values));
    // Closed first, since the page behind an open dialog can't take the focus.
    form.closest("dialog").close();
    changed();
    done?.(answer);
  });
  return form;
}
