// The server's audit of a finished game, in a player's words.

import { call, pause } from "./api.js";
import { byId, html, refill, say } from "./dom.js";
import { moveAt } from "./history.js";
import { readingToken } from "./tokens.js";

// The audit's own words for these name a flag of `verify`. Null leaves a note to `signatures`.
const REWORDED = {
  "unpinned-key":
    "The result is signed with this server's key. Only its operator can tell you that the key " +
    "is really theirs.",
  "unpinned-players":
    "That each signing key is its player's own. Only the player can tell you that it is.",
  "signed-moves": null,
};

let asked = false;

/** It is fetched once, or again when the reader asks after a failure. */
export async function showAudit({ view, released }) {
  if (asked) return;
  if (!released) {
    say(
      byId("audit"),
      "The log and its audit are published once no game with this deal is running.",
    );
    return;
  }
  asked = true;
  try {
    const report = await call(`/v1/games/${view.game}/audit`, { token: readingToken(view.game) });
    refill(byId("audit"), report.ok ? passed(report) : failed(report.failure));
  } catch (error) {
    if (error.code === "busy") {
      await pause(error.delay);
      asked = false;
      return showAudit({ view, released });
    }
    const click = async () => {
      asked = false;
      say(byId("audit"), "Fetching the audit…");
      await showAudit({ view, released });
      byId("audit").querySelector("summary, button")?.focus();
    };
    const why = error.status === 0 ? ` ${error.message}` : "";
    refill(
      byId("audit"),
      `The audit could not be fetched.${why} `,
      html("button", { click }, "Try again"),
    );
  }
}

function failed({ seq }) {
  const move = moveAt(seq);
  const where = move ? [" at ", html("a", { href: `#move=${move}` }, `move ${move}`)] : "";
  const warning = html("p", { class: "bad" }, html("b", {}, "✗ The audit failed"));
  // The result's screen lies above this panel, and must not be believed on its own.
  byId("ending").prepend(
    html("p", { class: "warning doubt" }, "This game failed its audit: don't rely on its result."),
  );
  return html(
    "div",
    { role: "alert", class: "failed" },
    warning,
    html(
      "p",
      {},
      "The stored game does not hold up",
      where,
      ": it was damaged or changed. Don't rely on its result. Download the log as evidence, and " +
        "tell the operator.",
    ),
  );
}

function signatures({ name, acts, signed_acts }) {
  const told = !acts
    ? "made no move"
    : signed_acts === acts
      ? "signed every move"
      : signed_acts
        ? `signed ${signed_acts} of ${acts} actions`
        : "did not sign";
  return [html("bdi", {}, name), ` ${told}.`];
}

function passed(report) {
  const list = (title, items) =>
    items.length > 0 && [
      html("b", {}, title),
      html(
        "ul",
        {},
        items.map((item) => html("li", {}, item)),
      ),
    ];
  const worded = (notes) =>
    notes.map(({ code, text }) => (code in REWORDED ? REWORDED[code] : text)).filter(Boolean);
  return html(
    "details",
    {},
    html(
      "summary",
      {},
      html("b", { class: "achieved" }, "✓ The audit passed"),
      `: ${report.moves} moves checked`,
    ),
    list("Signatures", report.seats.map(signatures)),
    list("Proved", worded(report.proved)),
    list("Not proved", worded(report.not_proved)),
    html(
      "p",
      {},
      "The server ran this audit. To run your own, give the log to ",
      html("code", {}, "littletown verify"),
      ".",
    ),
  );
}
