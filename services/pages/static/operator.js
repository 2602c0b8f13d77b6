// Asking for the operator's token in a form.

import { field } from "./dialogs.js";
import { html } from "./dom.js";
import { keepOperatorToken, operatorToken } from "./tokens.js";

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
