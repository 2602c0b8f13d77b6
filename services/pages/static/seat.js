// What a seat can write: its nonce, its moves and its resignation. Each earns a receipt.

import { randomHex, write } from "./api.js";
import { field, openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { download, thisBrowser } from "./storage.js";
import { seatToken } from "./tokens.js";

const shelfOf = (view) => `receipts:${view.game}:${view.viewer}`;

export const receipts = (view) => thisBrowser.get(shelfOf(view)) ?? [];

export async function act(view, route, body) {
  const path = `/v1/games/${view.game}/${route}`;
  const { receipt } = await write(path, seatToken(view.game), body);
  thisBrowser.set(shelfOf(view), [...receipts(view), receipt]);
}

export function downloadReceipts(view) {
  const lines = receipts(view).map((receipt) => `${JSON.stringify(receipt)}\n`);
  download(`${view.game}.receipts.jsonl`, lines.join(""));
}

export function openJoin(view, joined) {
  const nonce = html("input", { name: "nonce", value: randomHex(), maxlength: 128 });
  const why =
    "Your nonce goes into the shuffle, so that the server can't pick the deal. " +
    "Keep this random one, or type your own.";
  const commitment = html(
    "small",
    { class: "commitment" },
    "The server's own part is already fixed, by this hash: ",
    html("code", {}, view.commitment),
  );
  openDialog(
    `Join as ${view.viewer}`,
    [html("p", {}, why), field("Nonce", nonce), commitment],
    "Join",
    async () => {
      await act(view, "join", { nonce: nonce.value });
      joined();
    },
  );
}

export function openResign(view, resigned) {
  const what =
    "You can't take this back, and you place below everyone who stays. " +
    "If two or more players are left, they play on and the referee moves for you.";
  openDialog("Resign this game?", html("p", {}, what), "Resign", async () => {
    await act(view, "resign", {});
    resigned();
  });
}
