// Trying out a line of play on a finished game, and keeping it as a fork.

import { call, write } from "./api.js";
import { createOnce } from "./creating.js";
import { openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { keepDraft } from "./draft.js";
import { sitePath } from "./site.js";
import { operatorToken, rememberSeat } from "./tokens.js";

/** The buttons for a finished game's position. `line` is null until a trial has begun. */
export function trialButtons(view, line, redraw) {
  const button = (text, click) => html("button", { click }, text);
  const setLine = (moves) => () => {
    keepDraft(view, moves, { trial: true });
    redraw();
  };
  if (!line) return view.to_move ? [button("Try a line from here", setLine([]))] : [];
  return [
    button("Stop", setLine(null)),
    line.length > 0 && button("Fork this line", () => openLineFork(view, line)),
  ];
}

function openLineFork(view, line) {
  const what =
    "The fork is a new game with the same deal and your moves. You get every seat of it. " +
    "This game stays as it is.";
  let fork = null;
  let made = 0;
  // After a failure, the next press goes on with the same fork.
  openDialog("Fork this line", html("p", {}, what), "Fork", async () => {
    fork ??= await createOnce(`/v1/games/${view.game}/forks`, operatorToken(), { at: view.move });
    const path = `/v1/games/${fork.game}`;
    const tokens = new Map(fork.seats.map(({ name, token }) => [name, token]));
    for (const [name, token] of tokens) rememberSeat(fork.game, name, token);
    const look = () => call(path, { token: fork.seats[0].token });
    let now = await look();
    for (; made < line.length; now = await look()) {
      await write(`${path}/moves`, tokens.get(now.to_move), { move: line[made], at: now.move });
      made += 1;
    }
    location.assign(
      `${sitePath(`/games/${fork.game}`)}#token=${tokens.get(now.to_move) ?? fork.seats[0].token}`,
    );
  });
}
