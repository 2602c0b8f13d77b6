// Who plays each seat of a new game or fork, and the seats' links once it is made.

import { copyButton } from "./clipboard.js";
import { field, menu, openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { sitePath } from "./site.js";
import { seatLink } from "./tokens.js";

const PLAYED_BY = {
  "": "A person",
  random: "Bot: random",
  greedy: "Bot: greedy",
  search: "Bot: search",
};

export const playedBy = (name, chosen = "") => menu(name, PLAYED_BY, chosen);

function seatRow(game, { name, token, bot }) {
  if (!token) return html("p", {}, html("bdi", {}, name), ` is played by the ${bot} bot.`);
  const link = seatLink(game, token);
  const input = html("input", { readonly: true, value: link, focus: () => input.select() });
  const play = { class: "button primary", href: link, target: "_blank", rel: "noreferrer" };
  return html(
    "div",
    { class: "fields" },
    field(name, input),
    copyButton(input),
    html("a", { ...play, "aria-label": `Play as ${name}` }, "Play"),
  );
}

export function showSeats({ game, seats }) {
  openDialog("The game is ready", [
    html(
      "p",
      {},
      "Give each player their own link. Whoever holds it plays that seat, and it is shown only now.",
    ),
    seats.map((seat) => seatRow(game, seat)),
    html("a", { href: sitePath(`/games/${game}`) }, "Watch as a spectator"),
  ]);
}
