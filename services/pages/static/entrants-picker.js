// Pasting or uploading the entrants, and seeing the names as the server read them.

import { button, warns } from "./desk-forms.js";
import { field } from "./dialogs.js";
import { html } from "./dom.js";
import { PLAYED_BY } from "./seating.js";
import { sitePath } from "./site.js";
import { operatorToken } from "./tokens.js";
import { counted, named, note } from "./tournament-words.js";

const TYPING_PAUSE_MS = 400;
const QUESTIONS = {
  name_column: "Which column has the names?",
  encoding: "Which of these is spelled rightly? If none is, paste the names instead.",
  sheet: "Which sheet has the entrants?",
};

const sentence = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`;

/** `source` is a file or text, and `answers` settle the doubts about it. */
async function read(source, answers) {
  const address = sitePath(`/v1/tournaments/entrants?${new URLSearchParams(answers)}`);
  const headers = {
    "Littletown-Token": operatorToken(),
    "Content-Type": "application/octet-stream",
  };
  const response = await fetch(address, { method: "POST", headers, body: source }).catch(() => {
    throw new Error("the server can't be reached, or the file has changed since you chose it");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? `the server answered ${response.status}`);
  return answer;
}

function asked({ option, choices }, choose) {
  const choice = ({ value, sample }) => {
    const cells = sample.join(", ") || "empty";
    const [title, detail] = option === "encoding" ? [cells, value] : [value, cells];
    const click = () => choose({ [option]: value });
    return html(
      "button",
      { type: "button", click },
      html("b", {}, title),
      html("small", {}, detail),
    );
  };
  return [html("b", {}, QUESTIONS[option]), choices.map(choice)];
}

function listed({ entrants, notes }) {
  const item = ({ name, bot, player }) =>
    html(
      "li",
      {},
      named(name),
      " ",
      bot && note(PLAYED_BY[bot] ?? `${bot} bot`),
      player && note("known player"),
    );
  return [
    html("b", {}, `${counted(entrants.length, "entrant")}, seeded in this order. Check the names:`),
    notes.map((text) => warns(sentence(text))),
    html("ol", { tabindex: 0, "aria-label": "The names as read" }, entrants.map(item)),
  ];
}

/** `entrants()` gives exactly the names that are on show, and throws while there are none. */
export function entrantsPicker() {
  const file = html("input", { type: "file" });
  const text = html("textarea", { rows: 4, spellcheck: "false" });
  const shown = html("div", { class: "reading", "aria-live": "polite" });
  let entrants = [];
  let attempts = 0;
  let timer = 0;

  const show = (...children) => shown.replaceChildren(...children.flat(2).filter(Boolean));

  function forget() {
    clearTimeout(timer);
    attempts += 1;
    entrants = [];
  }

  async function load(answers = {}) {
    forget();
    const attempt = attempts;
    const source = file.files[0] ?? text.value;
    if (typeof source === "string" && !source.trim()) return show();
    const hadFocus = shown.contains(document.activeElement);
    const reading = await read(source, answers).catch((error) => ({ error }));
    if (attempt !== attempts) return;
    const again = button(reading.error ? "Try again" : "Choose again", () => load());
    if (reading.error) {
      show(html("p", { class: "bad" }, `The list can't be used: ${reading.error.message}`), again);
    } else if (reading.doubt) {
      show(asked(reading.doubt, (answer) => load({ ...answers, ...answer })));
    } else {
      entrants = reading.entrants.map(({ name, bot, ref }) => ({ name, bot, ref }));
      show(listed(reading), Object.keys(answers).length > 0 && again);
    }
    if (hadFocus) shown.querySelector("ol, button").focus();
  }

  file.addEventListener("change", () => {
    text.value = "";
    load();
  });
  text.addEventListener("input", () => {
    file.value = "";
    forget();
    timer = setTimeout(load, TYPING_PAUSE_MS);
  });
  return {
    element: html(
      "fieldset",
      {},
      html("legend", {}, "Entrants"),
      field("Upload a spreadsheet or a list", file),
      field("Or paste the names, one to a line", text),
      shown,
    ),
    entrants() {
      if (!entrants.length) throw new Error("Give the entrants, and check their names first.");
      return entrants;
    },
  };
}
