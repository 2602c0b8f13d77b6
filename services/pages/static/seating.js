// Who plays each seat of a new game or fork, and the seats' links once it is made.

import { linkRow } from "./clipboard.js";
import { menu, openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { keepSeats } from "./invitations.js";
import { sitePath } from "./site.js";
import { seatLink } from "./tokens.js";

export const PLAYED_BY = {
  "": "A person",
  random: "Easy bot",
  greedy: "Medium bot",
  search: "Strong bot",
  expert: "Expert bot",
};

/** These think for long, so only the operator may seat them. */
export const isSlowBot = (bot) => bot === "search" || bot === "expert";

export const playedBy = (name, chosen = "") => menu(name, PLAYED_BY, chosen);

function seatRow(game, { name, token, bot, player }, invited) {
  if (!token) {
    const how = bot
      ? " is played by the server."
      : player
        ? " finds it under Your games."
        : " has a new link.";
    return html("p", {}, html("bdi", {}, name), how);
  }
  const link = seatLink(game, token);
  const play = { class: "button primary", href: link, target: "_blank", rel: "noreferrer" };
  const button = html("a", { ...play, "aria-label": `Play as ${name}` }, "Play");
  return linkRow(name, link, !invited && button);
}

/** Shows the links, and keeps them. `mine` is the id of the player who started it, if one did. */
export function showSeats({ game, seats }, mine = null) {
  keepSeats(game, seats);
  const others = seats.filter((seat) => !mine || seat.player !== mine);
  const sitting = others.length < seats.length;
  const href = sitePath(`/games/${game}`);
  openDialog("The game is ready", [
    html("p", {}, "Send each person their own link. Whoever opens it plays that seat."),
    others.map((seat) => seatRow(game, seat, sitting)),
    html("small", {}, "This browser keeps these links in the lobby, under Your games."),
    sitting
      ? html("a", { href, class: "button primary" }, "Go to the game")
      : html("a", { href }, "Watch as a spectator"),
  ]);
}
