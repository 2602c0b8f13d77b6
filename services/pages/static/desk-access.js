// Opening the desk with the operator's token, and sending its decisions.

import { call, randomHex } from "./api.js";
import { html } from "./dom.js";
import { asOperator, operatorField } from "./operator.js";
import { fromLink, keepOperatorToken, operatorToken } from "./tokens.js";

async function checkOperator(token) {
  const { role } = await call("/v1/me", { token }).catch((error) =>
    error.passing ? Promise.reject(error) : {},
  );
  if (role !== "operator") throw new Error("That is not this server's operator token.");
}

/** Resolves once this tab holds the operator's token. Until then the page asks for it. */
export async function signIn() {
  const linked = fromLink("operator");
  if (linked) keepOperatorToken(linked);
  const problem = html("p", { class: "bad", role: "alert" });
  const accepted = (checking) =>
    checking.then(
      () => true,
      (error) => problem.replaceChildren(error.message),
    );
  if (operatorToken() && (await accepted(checkOperator(operatorToken())))) return;
  const form = html(
    "form",
    { class: "panel dead-end" },
    html("h2", {}, "The director's desk"),
    operatorField(),
    problem,
    html("button", { class: "primary" }, "Open the desk"),
  );
  document.querySelector("main").append(form);
  form.elements.operator.focus();
  await new Promise((done) => {
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (await accepted(asOperator(new FormData(form), checkOperator))) done();
    });
  });
  form.remove();
}

/**
 * A function that sends one form's request. The same request always has the same idempotency key,
 * so pressing again after a lost reply does nothing twice.
 */
export function sender() {
  const keys = new Map();
  return async (path, body) => {
    const request = JSON.stringify([path, body]);
    if (!keys.has(request)) keys.set(request, randomHex());
    try {
      return await call(path, { token: operatorToken(), body, key: keys.get(request) });
    } catch (error) {
      if (error.passing) error.message += " Try again: nothing will be done twice.";
      throw error;
    }
  };
}
