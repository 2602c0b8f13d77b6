// The players' clocks. The one that runs follows the server's time, whatever this device says.

import { say } from "./dom.js";

let view = null;
let runsOut = null;

export function setClocks(scene, live) {
  view = scene.view;
  runsOut = live && view.deadline !== null ? performance.now() + view.deadline - scene.now : null;
  tick();
}

function reading(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

function tick() {
  for (const clock of document.querySelectorAll("[data-clock]")) {
    const player = view.players.find(({ name }) => name === clock.dataset.clock);
    const running = runsOut !== null && player.name === view.to_move;
    const left = running ? runsOut - performance.now() : player.time_left;
    say(clock, reading(left));
    clock.classList.toggle("bad", running && left < 15_000);
  }
}

setInterval(tick, 250);
