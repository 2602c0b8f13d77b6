// A game's page: keeps the table in step with the server, and with the steps of a turn.

import { call, pause } from "./api.js";
import { setClocks, showClocks } from "./clocks.js";
import { offerToVouch } from "./devices.js";
import { byId, html, say } from "./dom.js";
import { catchUp, draftAt, keepDraft, openDraft } from "./draft.js";
import { follow } from "./feed.js";
import { showGuide } from "./guide.js";
import { addMoments, choose, chosen, lastSeq, showHistory, startHistory } from "./history.js";
import { connected, deadEnd, disconnected, notify } from "./notice.js";
import { noteMoments, showRecap } from "./recap.js";
import { showRecord } from "./record.js";
import { checkIn, openJoin } from "./seat.js";
import { showSettings, startSettings } from "./settings.js";
import { pageId, sitePath } from "./site.js";
import { beingSent, stepsOn, turnSoFar } from "./steps.js";
import { restOn, showParts, startTable } from "./table.js";
import { forgetSeat, passOver, readingToken, sitDown, takeTokens } from "./tokens.js";
import { trialButtons } from "./trial.js";
import { offer, startTurns } from "./turn.js";

// What a preview is told when the game has left the position that it starts from.
const MOVED_ON = ["stale", "not-your-turn", "still-secret"];

const game = pageId();
const path = `/v1/games/${game}`;

/** The stored position that is looked at, and whether it is the game's latest. */
let scene = null;
let live = true;
let loading = null;
let outdated = false;
let undrawn = false;
/** Whether there may be moments that the page lacks. */
let untold = true;
/** A spectator's scene that the feed has brought, and that is not on the table yet. */
let pushed = null;

/** Draws again. However often it is called, one load runs at a time, and the last sees the latest. */
function redraw() {
  undrawn = true;
  loading ??= loadUntilFresh().finally(() => {
    loading = null;
  });
  return loading;
}

/** As `redraw`, but the stored position is fetched again too. */
function reload() {
  outdated = true;
  return redraw();
}

/** As `reload`, when the game may have gone on. */
function refresh() {
  untold = true;
  return reload();
}

function takeMoments(moments) {
  addMoments(moments);
  noteMoments(moments);
}

function takePushed(drawn, moments) {
  takeMoments(moments);
  pushed = drawn;
  redraw();
}

async function loadUntilFresh() {
  while (outdated || undrawn) {
    await beingSent();
    const [token, reloading, drawn] = [readingToken(game), outdated, pushed];
    [outdated, undrawn, pushed] = [false, false, null];
    try {
      if (reloading || (drawn && (!live || scene.view.viewer))) await load(token);
      else if (drawn?.view.seq > scene.view.seq) await takeScene(drawn, true, token);
      const tried = await preview(token);
      if (beingSent()) outdated = true;
      else show(tried, token);
      connected();
    } catch (error) {
      if (error.passing === undefined) throw error;
      untold = true;
      outdated = await recover(error, token);
    }
  }
}

/** Whether it is worth another try. */
async function recover(error, token) {
  if (error.status === 500 && error.code !== "internal") {
    deadEnd("This game's record is damaged", error.message);
    return false;
  }
  if (error.passing) {
    disconnected(error);
    await pause(Math.max(1500, error.delay));
  } else if (MOVED_ON.includes(error.code)) {
    await pause(100);
  } else if (token && [401, 403, 404].includes(error.status)) {
    passOver(token);
    if (error.status !== 404 && forgetSeat(game, token)) {
      notify(
        "This link's seat is not valid, so you are only watching. Ask the operator for a new link.",
      );
    }
  } else {
    deadEnd(
      "There is no such game",
      "Check that the link is whole, and that it is for this server.",
    );
    return false;
  }
  return true;
}

async function load(token) {
  if (untold) {
    untold = false;
    takeMoments(await call(`${path}/timeline?after=${lastSeq()}`, { token }));
  }
  const at = chosen();
  const loaded = await call(`${path}/scene${at === null ? "" : `?at=${at}`}`, { token });
  await takeScene(loaded, at === null, token);
}

async function takeScene(loaded, isLatest, token) {
  const { viewer } = loaded.view;
  if (viewer && viewer !== scene?.view.viewer) sitDown(game, viewer, token);
  [scene, live] = [loaded, isLatest];
  setClocks(scene, live);
  // A move was made between the two requests, and its words are still to come.
  if (scene.view.seq > lastSeq()) outdated = untold = true;
  openDraft(scene.view);
  const latest = live ? scene.view : scene.latest;
  const lost = latest && !beingSent() && (await catchUp(latest, token));
  if (lost) say(byId("lost"), lost);
}

/** The scene after the drafted moves, or null if there are none. */
async function preview(token) {
  const moves = draftAt(scene.view);
  if (!moves || !(live || scene.released)) return null;
  try {
    const body = { at: scene.view.move, moves };
    return { ...(await call(`${path}/previews/scene`, { token, body })), previewed: moves };
  } catch (error) {
    if (error.status !== 422) throw error;
    notify(error.message);
    keepDraft(scene.view, moves.length > 1 ? moves.slice(0, -1) : null, { trial: scene.released });
    return preview(token);
  }
}

function show(tried, token) {
  const shown = tried ?? scene;
  const latest = live ? scene.view : scene.latest;
  const inTurn = latest?.status === "playing" && latest.to_move === latest.viewer && !latest.paused;
  const mayPlay = scene.released ? Boolean(tried) : live && inTurn;
  const turn = mayPlay ? turnSoFar(shown) : null;
  const choices = turn && !turn.closed ? shown.choices : [];
  showParts(shown.parts);
  showClocks();
  offer(shown.view, choices, turn);
  showHistory(scene.view.move, scene.owners);
  showRecap(live ? scene.recap : []);
  if (tried || (live && scene.recap.length)) restOn("");
  showRecord(scene, live && scene.view.status === "playing", refresh);
  showSettings(scene, token);
  byId("extras").replaceChildren(...extraButtons(tried).filter(Boolean));
  const names = scene.view.players.map((player) => player.name).join(", ");
  document.title = `${inTurn ? "Your turn · " : ""}${names} · Little Town`;
  // A previewed feeding has passed the turn on, which the guide must not take for real.
  const guided = choices.length ? shown : scene;
  showGuide({ scene: guided, live: live && !(tried && scene.released), token, refresh });
}

function extraButtons(tried) {
  const { view, released } = scene;
  const me = view.players.find((player) => player.name === view.viewer);
  const button = (text, click) => html("button", { class: "primary", click }, text);
  if (released) return trialButtons(view, tried?.previewed, redraw);
  if (me && !me.joined && view.status === "waiting") {
    if (view.check_in_deadline !== null) checkIn(view, refresh);
    return [button("Join the game", () => openJoin(view, refresh))];
  }
  return [me && !live && button("Back to the game", () => choose(null))];
}

function feedLost(error) {
  // The server has less of the game than this page: it was restored from a backup.
  if (error.code === "bad-position") location.reload();
  else if (error.passing === false) refresh();
  else disconnected(error);
}

const vouchIfAsked = () => offerToVouch(scene.latest ?? scene.view, readingToken(game));

byId("home").href = sitePath("/");
takeTokens(game);
window.addEventListener("hashchange", () => takeTokens(game));
startTable();
startTurns(stepsOn({ scene: () => scene, redraw, refresh }));
startSettings(refresh);
startHistory(reload);
await refresh();
if (scene) {
  vouchIfAsked();
  window.addEventListener("hashchange", vouchIfAsked);
  await follow(path, {
    after: lastSeq,
    token: () => readingToken(game),
    watching: () => !scene.view.viewer,
    onScene: takePushed,
    onRecord: ({ seq }) => seq > lastSeq() && refresh(),
    onConnected: connected,
    onLost: feedLost,
  });
}
