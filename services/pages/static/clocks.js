// The players' clocks. The one that runs follows the server's time, whatever this device says.

import { byId, say } from "./dom.js";

const HURRY_MS = 20_000;

let view = null;
let runsOut = null;
let checkInCloses = null;

/** While the game runs, the clocks are its latest ones, whichever position is on the table. */
export function setClocks(scene, live) {
  view = scene.latest ?? scene.view;
  const local = (time) =>
    (live || scene.latest) && time !== null ? performance.now() + time - scene.now : null;
  runsOut = local(view.deadline);
  checkInCloses = local(view.check_in_deadline);
  showClocks();
}

function reading(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

function checkInWords(left) {
  const day = left > 12 * 3_600_000 ? "medium" : undefined;
  const format = { dateStyle: day, timeStyle: "short" };
  const when = new Date(view.check_in_deadline).toLocaleString([], format);
  return `Check-in closes at ${when}, in ${reading(left)}. Whoever has not come by then forfeits.`;
}

export function showClocks() {
  if (!view) return;
  const now = performance.now();
  for (const clock of document.querySelectorAll("[data-clock]")) {
    const player = view.players.find(({ name }) => name === clock.dataset.clock);
    const running = runsOut !== null && player.name === view.to_move;
    const left = running ? runsOut - now : player.time_left;
    say(clock, reading(left));
    clock.classList.toggle("bad", running && left < HURRY_MS);
  }
  say(byId("check-in"), checkInCloses === null ? "" : checkInWords(checkInCloses - now));
  const hurry = runsOut !== null && view.to_move === view.viewer && runsOut - now < HURRY_MS;
  say(byId("hurry"), hurry ? "Your time is nearly out. What you don't confirm will be lost." : "");
}

setInterval(showClocks, 250);
