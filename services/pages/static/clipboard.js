// Copying a link, also on plain HTTP, where browsers offer no clipboard API.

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
