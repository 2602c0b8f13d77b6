// Copying a link, also on plain HTTP, where browsers offer no clipboard API.

import { field } from "./dialogs.js";
import { html } from "./dom.js";

async function copyFrom(input) {
  input.select();
  try {
    await navigator.clipboard.writeText(input.value);
    return true;
  } catch {
    return document.execCommand("copy");
  }
}

/** A button that copies the text of `input`, and says whether that worked. */
export function copyButton(input) {
  const copy = async () => {
    button.textContent = (await copyFrom(input)) ? "Copied" : "Selected: copy it by hand";
  };
  const button = html("button", { type: "button", "aria-live": "polite", click: copy }, "Copy");
  return button;
}

/** A link under its label, with a button that copies it. */
export function linkRow(label, link, ...buttons) {
  const input = html("input", { readonly: true, value: link, focus: () => input.select() });
  return html("div", { class: "fields" }, field(label, input), copyButton(input), buttons);
}
