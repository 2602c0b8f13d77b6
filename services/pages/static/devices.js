// A player on a new device: the old key vouches for the new one, or the token alone adds it.

import { write } from "./api.js";
import { linkRow } from "./clipboard.js";
import { openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { notify } from "./notice.js";
import { browserKey, voucherFor, whyNoKey } from "./signing.js";
import { siteLink } from "./site.js";
import { fromLink } from "./tokens.js";

export const keyCode = (key) => html("code", { class: "key" }, key.match(/.{8}/g).join(" "));

/** Resolves to "vouched" or "token-alone", or to null if the player closes the dialog. */
export function askAboutKey(game, key) {
  let answer = null;
  const link = siteLink(`/games/${game}#vouch=${key.public}`);
  const addAlone = () => {
    answer = "token-alone";
    form.closest("dialog").close();
  };
  const content = [
    html("p", {}, "You have signed this game on another device, which can vouch for this one."),
    linkRow("Open this link there", link),
    html("p", {}, "It will show this device's key: ", keyCode(key.public)),
    html(
      "p",
      { class: "warning" },
      "If that device is lost, go on without it. " +
        "The game's record will then say that this key was added on your link alone.",
    ),
    html("button", { type: "button", click: addAlone }, "Go on without the old device"),
  ];
  const form = openDialog("This is a new device", content, "It has vouched", () => {
    answer = "vouched";
  });
  return new Promise((done) =>
    form.closest("dialog").addEventListener("close", () => done(answer)),
  );
}

/** On the old device, when the page was opened by a link from `askAboutKey`. */
export async function offerToVouch({ players, viewer }, token) {
  const newKey = fromLink("vouch");
  if (newKey === null) return;
  if (!/^[0-9a-f]{64}$/.test(newKey)) return notify("That link is not whole. Copy it again.");
  const key = await browserKey();
  if (!key) return notify(`This device can't vouch, since ${whyNoKey()}.`);
  if (!players.find(({ name }) => name === viewer)?.keys.includes(key.public)) {
    return notify("Open that link in the browser where you have played this game.");
  }
  const content = [
    html("p", {}, "This key will be able to sign your moves in all your games:"),
    html("p", {}, keyCode(newKey)),
    html("p", { class: "warning" }, "Vouch only if your own new device shows the same key now."),
  ];
  openDialog("Vouch for a new device?", content, "Vouch", async () => {
    await write("/v1/me/keys", token, await voucherFor(key, newKey));
    notify("Done. You can go on playing on the new device.");
  });
}
