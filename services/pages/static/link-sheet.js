// The entrants' links as slips to print and cut, each with its QR code.

import { write } from "./api.js";
import { copyButton } from "./clipboard.js";
import { button, decide, says, warns } from "./desk-forms.js";
import { byId, html } from "./dom.js";
import { notify } from "./notice.js";
import { operatorToken } from "./tokens.js";
import { TOURNAMENT } from "./tournament-page.js";
import { named } from "./tournament-words.js";

const THIS_MACHINE = /^(localhost|127\.|\[::1\])/;
const ONLY_HERE =
  "These links work on this computer only. For phones, open the desk at the address that " +
  "they will use, or have the server's public address set.";

/** The page's policy allows no `data:` image, so the code becomes part of the page. */
function qrCode({ name, qr }) {
  const text = decodeURIComponent(qr.slice(qr.indexOf(",") + 1));
  const code = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  code.setAttribute("role", "img");
  code.setAttribute("aria-label", `QR code for ${name}`);
  return code;
}

function slip(event, entrant) {
  const { name, link } = entrant;
  const input = html("input", {
    readonly: true,
    value: link,
    "aria-label": `Link for ${name}`,
    focus: () => input.select(),
  });
  return html(
    "div",
    { class: "slip" },
    qrCode(entrant),
    html(
      "div",
      {},
      html("h3", {}, named(name)),
      html("p", {}, named(event)),
      html(
        "small",
        {},
        "Scan this for your table in every round. It is yours alone: keep it secret.",
      ),
    ),
    html("div", { class: "fields" }, input, copyButton(input)),
    html("p", { class: "address" }, link),
  );
}

function showSheet({ name, page, links }) {
  const sheet = byId("sheet");
  const byName = links.toSorted((one, other) => one.name.localeCompare(other.name));
  function close() {
    sheet.hidden = true;
    sheet.replaceChildren();
    byId("search").focus();
  }
  const printing = button("Print", () => print(), { class: "primary" });
  sheet.replaceChildren(
    html(
      "div",
      { class: "heading" },
      html("h2", {}, links.length === 1 ? "An entrant's link" : "The entrants' links"),
      printing,
      button("Back to the desk", close),
    ),
    says("A link lasts for the whole event. Whoever holds it plays as that entrant."),
    THIS_MACHINE.test(new URL(page).hostname) ? warns(ONLY_HERE) : "",
    html(
      "div",
      { class: "slips" },
      byName.map((entrant) => slip(name, entrant)),
    ),
  );
  sheet.hidden = false;
  printing.focus();
}

/** Everyone's, unless a name is given. They are the same links each time. */
export async function showLinks(name = null) {
  try {
    const sheet = await write(`${TOURNAMENT}/sheet`, operatorToken(), {});
    showSheet({ ...sheet, links: sheet.links.filter((link) => !name || link.name === name) });
  } catch (error) {
    notify(error.message);
  }
}

export const replaceLink = (name) =>
  decide({
    title: "Replace a lost link",
    content: warns(
      "Every earlier link of ",
      named(name),
      " stops working for good, in other events on this server too.",
    ),
    action: "Replace it",
    route: "lost-links",
    bodyFrom: () => ({ name }),
    done: showSheet,
  });
