// Links to a game for other people. None of them holds a seat's token.

import { linkRow } from "./clipboard.js";
import { openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { siteLink } from "./site.js";

export function openShare(view) {
  const link = siteLink(`/games/${view.game}`);
  const who = view.private
    ? "This game is private: these links open only for its players."
    : "Whoever opens one of these links can watch, but not play.";
  openDialog("Share this game", [
    html("p", {}, who),
    linkRow("The game", link),
    view.round > 0 && linkRow(`The position after move ${view.move}`, `${link}#move=${view.move}`),
  ]);
}
