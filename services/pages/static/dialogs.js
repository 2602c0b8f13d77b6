// Forms that open over the page, and the fields that several of them share.

import { html } from "./dom.js";

/**
 * It stays open, with the reason, if `submit` throws, and the error's `field` gets the focus.
 * Without `submit` it only tells.
 */
export function openDialog(title, content, action, submit) {
  const problem = html("p", { class: "bad", role: "alert" });
  const close = html(
    "button",
    { type: "button", click: () => dialog.close() },
    submit ? "Cancel" : "Close",
  );
  const confirm = submit && html("button", { class: "primary" }, action);
  const buttons = html("div", { class: "tools" }, close, confirm);
  const verdict = html("div", { class: "verdict" }, problem, buttons);
  const form = html("form", {}, html("h2", {}, title), content, verdict);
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
      (form.elements[error.field] ?? confirm).focus();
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
