// The panel under the moves: confirming turns, who signs, and the operator's hand on the clock.

import { write } from "./api.js";
import { keyCode } from "./devices.js";
import { field, menu, openDialog } from "./dialogs.js";
import { byId, html, refill } from "./dom.js";
import { confirmsTurns, setConfirmsTurns } from "./draft.js";
import { asOperator, openOperatorDialog, operatorField } from "./operator.js";
import { browserKey, whyNoKey } from "./signing.js";
import { isPlayerToken, operatorToken } from "./tokens.js";

let view = null;

export function startSettings(refresh) {
  byId("confirm-turns").checked = confirmsTurns();
  byId("confirm-turns").addEventListener("change", (event) => {
    setConfirmsTurns(event.target.checked);
    refresh();
  });
  byId("pause").addEventListener("click", () => openPause(refresh));
  byId("add-time").addEventListener("click", () => openAddTime(refresh));
  byId("manage").addEventListener("click", () => openOperatorDialog(view, refresh));
}

export async function showSettings({ view: shown, latest, released }, token) {
  const isFirst = view === null;
  view = latest ?? shown;
  const running = !released && view.status !== "finished";
  byId("settings").hidden = false;
  byId("confirming").hidden = !view.viewer || !running;
  byId("umpiring").hidden = !running;
  if (isFirst) byId("umpiring").open = Boolean(operatorToken());
  byId("pause").textContent = view.paused ? "Resume the game" : "Pause the game";
  byId("add-time").hidden = !view.clock || view.status !== "playing";
  refill(byId("signers"), view.players.map(signer));
  const signs = running && view.viewer && isPlayerToken(token);
  const unable = signs && !(await browserKey());
  refill(byId("unsigned"), unable && `Your moves are not signed, since ${whyNoKey()}.`);
}

function signer({ name, keys, added_keys: added }) {
  const state = keys.length ? " signs with their own key." : " has signed nothing.";
  const warnings = added.map((key) =>
    html(
      "p",
      { class: "warning" },
      "Added on their link alone, with no word from their old key: ",
      keyCode(key),
    ),
  );
  return html("li", {}, html("bdi", {}, name), state, warnings);
}

function openClockChange(title, content, changeOf, changed) {
  const path = `/v1/games/${view.game}/clock`;
  openDialog(title, [content, operatorField()], title.split(" ")[0], async (values) => {
    await asOperator(values, (token) => write(path, token, changeOf(values)));
    changed();
  });
}

function openPause(changed) {
  const [action, title, what] = view.paused
    ? ["resume", "Resume the game", "The clock runs again at once."]
    : ["pause", "Pause the game", "No clock runs and nobody can move until you resume it."];
  openClockChange(title, html("p", {}, what), () => ({ action }), changed);
}

function openAddTime(changed) {
  const names = Object.fromEntries(view.players.map(({ name }) => [name, name]));
  const minutes = { type: "number", name: "minutes", value: 5, min: 1, max: 1440, required: true };
  const content = [
    field("For", menu("name", names, view.to_move)),
    field("Minutes", html("input", minutes)),
  ];
  const changeOf = (values) => ({
    action: "add",
    name: values.get("name"),
    milliseconds: values.get("minutes") * 60_000,
  });
  openClockChange("Add time", content, changeOf, changed);
}
