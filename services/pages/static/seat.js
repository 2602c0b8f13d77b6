// What a seat can write: its nonce, its moves and its resignation. Each earns a receipt.

import { call, Refusal, randomHex, write } from "./api.js";
import { askAboutKey } from "./devices.js";
import { field, openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { notify } from "./notice.js";
import { browserKey, signAct, whyNoKey } from "./signing.js";
import { download, thisBrowser } from "./storage.js";
import { isPlayerToken, seatToken } from "./tokens.js";

const shelfOf = (view) => `receipts:${view.game}:${view.viewer}`;

export const receipts = (view) => thisBrowser.get(shelfOf(view)) ?? [];

const ACTS = {
  move: (move, at) => ["moves", { move, at }],
  join: (nonce) => ["join", { nonce }],
  resign: (_, at, signed) => ["resign", signed ? { at } : {}],
};

/** `text` is the move or the nonce. With a player's token the act is signed, where that can be. */
export async function act(view, kind, text = "") {
  const token = seatToken(view.game);
  const key = isPlayerToken(token) ? await browserKey() : null;
  const [route, body] = ACTS[kind](text, view.move, Boolean(key));
  if (key) body.signature = await signAct(key, kind, view, text);
  for (;;) {
    try {
      const { receipt } = await write(`/v1/games/${view.game}/${route}`, token, body);
      thisBrowser.set(shelfOf(view), [...receipts(view), receipt]);
      return receipt;
    } catch (error) {
      const answer = error.code === "unknown-key" && (await askAboutKey(view.game, key));
      if (!answer) throw inPlainWords(error, token);
      body.new_key = answer === "token-alone";
    }
  }
}

/** The server words these two for a programmer. */
function inPlainWords(error, token) {
  const why = isPlayerToken(token) ? whyNoKey() : "only a player's own link signs";
  const words = {
    "unknown-key": "Nothing was sent, since this device is not yet known as yours.",
    "signature-required": `You have signed this game, so you can't go on unsigned here: ${why}.`,
  }[error.code];
  return words ? new Refusal(error.status, error.code, words) : error;
}

export function downloadReceipts(view) {
  const lines = receipts(view).map((receipt) => `${JSON.stringify(receipt)}\n`);
  download(`${view.game}.receipts.jsonl`, lines.join(""));
}

let checkingIn = false;

/** Joins with a random nonce, once. If that fails, the button to join is still there. */
export async function checkIn(view, joined) {
  if (checkingIn) return;
  checkingIn = true;
  try {
    await act(view, "join", randomHex());
  } catch (error) {
    // Another tab of the same player may have been first.
    if (error.code !== "already-joined" && error.code !== "not-waiting") notify(error.message);
  }
  joined();
}

export function openJoin(view, joined) {
  const nonce = html("input", { name: "nonce", value: randomHex(), maxlength: 128 });
  const why =
    "This random text, called a nonce, goes into the shuffle so that the server can't pick the " +
    "deal. Keep it, or type your own.";
  const commitment = html(
    "small",
    { class: "commitment" },
    "The server's own part is already fixed, by this hash: ",
    html("code", {}, view.commitment),
  );
  const shuffle = html(
    "details",
    {},
    html("summary", {}, "Why the shuffle is fair"),
    html("div", { class: "stack" }, html("p", {}, why), field("Nonce", nonce), commitment),
  );
  const form = openDialog(
    `Join as ${view.viewer}`,
    [html("p", {}, "The game starts once everyone has joined."), shuffle],
    "Join",
    async () => {
      await act(view, "join", nonce.value);
      joined();
    },
  );
  form.querySelector(".primary").focus();
}

export function openResign(view, resigned) {
  const what =
    "You can't take this back, and you place below everyone who stays. " +
    "If two or more players are left, they play on and the referee moves for you.";
  openDialog("Resign this game?", html("p", {}, what), "Resign", async () => {
    // A signature names the position, and others may have moved while the dialog was open.
    await act(await call(`/v1/games/${view.game}`, { token: seatToken(view.game) }), "resign");
    resigned();
  });
}
