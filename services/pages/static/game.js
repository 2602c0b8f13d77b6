// A game's page: keeps the table in step with the server, and sends the seat's moves.

import { call, pause } from "./api.js";
import { setClocks } from "./clocks.js";
import { byId, html } from "./dom.js";
import { follow } from "./feed.js";
import { showGuide } from "./guide.js";
import { addMoments, choose, chosen, lastSeq, showHistory, startHistory } from "./history.js";
import { connected, deadEnd, disconnected, notify } from "./notice.js";
import { showRecord } from "./record.js";
import { act, openJoin } from "./seat.js";
import { pageId, sitePath } from "./site.js";
import { showParts, startTable } from "./table.js";
import { forgetSeat, rememberSeat, seatToken, takeTokens } from "./tokens.js";
import { offer, startTurns } from "./turn.js";

const game = pageId();
const path = `/v1/games/${game}`;

let scene = null;
let loading = null;
let outdated = false;

/** However often it is called, one load runs at a time, and the last sees the latest. */
function refresh() {
  outdated = true;
  loading ??= loadUntilFresh().finally(() => {
    loading = null;
  });
  return loading;
}

async function loadUntilFresh() {
  while (outdated) {
    outdated = false;
    try {
      await load();
      connected();
    } catch (error) {
      if (error.passing === undefined) throw error;
      outdated = await recover(error);
    }
  }
}

/** Whether it is worth another try. */
async function recover(error) {
  if (error.passing) {
    disconnected(error);
    await pause(1500);
  } else if ([401, 403].includes(error.status) && seatToken(game)) {
    forgetSeat(game);
    notify(
      "This link's seat is not valid, so you are only watching. Ask the operator for a new link.",
    );
  } else {
    deadEnd(
      "There is no such game",
      "Check that the link is whole, and that it is for this server.",
    );
    return false;
  }
  return true;
}

async function load() {
  const token = seatToken(game);
  addMoments(await call(`${path}/timeline?after=${lastSeq()}`, { token }));
  const at = chosen();
  const loaded = await call(`${path}/scene${at === null ? "" : `?at=${at}`}`, { token });
  if (loaded.view.viewer && loaded.view.viewer !== scene?.view.viewer) {
    rememberSeat(game, loaded.view.viewer);
  }
  scene = loaded;
  // A move was made between the two requests, and its words are still to come.
  if (scene.view.seq > lastSeq()) outdated = true;
  show(at === null);
}

function show(live) {
  const { view } = scene;
  const choices = live ? scene.choices : [];
  showParts(scene.parts);
  offer(view, choices);
  setClocks(scene, live);
  showHistory(view.move, scene.owners);
  showRecord(scene, live && view.status === "playing", refresh);

  const me = view.players.find((player) => player.name === view.viewer);
  const button = (text, click) => html("button", { class: "primary", click }, text);
  if (me && !me.joined && view.status === "waiting") {
    byId("answers").append(button("Join the game", () => openJoin(view, refresh)));
  } else if (me && !live && !scene.released) {
    byId("answers").append(button("Back to the game", () => choose(null)));
  }
  const names = view.players.map((player) => player.name).join(", ");
  document.title = `${choices.length ? "Your turn · " : ""}${names} · Little Town`;
  showGuide({ scene, live, token: seatToken(game), refresh });
}

async function sendMove(move, at) {
  notify("");
  try {
    await act(scene.view, "moves", { move, at });
  } catch (error) {
    if (error.passing) {
      notify(`${error.message} Your move may not have arrived; the board will show if it did.`);
      return;
    }
    const stale = error.code === "stale" || error.code === "not-your-turn";
    notify(stale ? "The game had moved on, so that move was not made." : error.message);
    if (error.status !== 422) await refresh();
    return;
  }
  await refresh();
  // Nobody is asked to end a turn in which nothing else is left to do.
  const onlyEnd = scene.choices.length === 1 && scene.choices[0].move === "end";
  if (onlyEnd && scene.view.move === at + 1 && chosen() === null) await sendMove("end", at + 1);
}

function feedLost(error) {
  // The server has less of the game than this page: it was restored from a backup.
  if (error.code === "bad-position") location.reload();
  else if (error.passing === false) refresh();
  else disconnected(error);
}

byId("home").href = sitePath("/");
takeTokens(game);
window.addEventListener("hashchange", () => takeTokens(game));
startTable();
startTurns(sendMove);
startHistory(refresh);
await refresh();
if (scene) {
  await follow(path, {
    after: lastSeq,
    token: () => seatToken(game),
    onRecord: ({ seq }) => seq > lastSeq() && refresh(),
    onConnected: connected,
    onLost: feedLost,
  });
}
