// Links to a game for other people. None of them holds a seat's token.

import { copyButton } from "./clipboard.js";
import { field, openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { siteLink } from "./site.js";

function linkRow(label, link) {
  const input = html("input", { readonly: true, value: link, focus: () => input.select() });
  return html("div", { class: "fields" }, field(label, input), copyButton(input));
}

/** `move` is the stored position on the table. */
export function openShare(view, move) {
  const link = siteLink(`/games/${view.game}`);
  const who = view.private
    ? "This game is private: these links open only for its players."
    : "Whoever opens one of these links can watch, but not play.";
  openDialog("Share this game", [
    html("p", {}, who),
    linkRow("The game", link),
    view.round > 0 && linkRow(`The position after move ${move}`, `${link}#move=${move}`),
  ]);
}
