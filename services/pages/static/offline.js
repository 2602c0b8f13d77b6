// The replay file: every position is in the file itself, and nothing is fetched.

import { byId } from "./dom.js";
import { showEnding } from "./ending.js";
import { addMoments, chosen, showHistory, startHistory } from "./history.js";
import { showParts, startTable } from "./table.js";

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const reel = await unpack(byId("reel").textContent);

function showFrame() {
  const at = chosen() ?? reel.frames.length - 1;
  const parts = Object.entries(reel.drawings).map(([name, drawings], part) => [
    name,
    drawings[reel.frames[at][part]],
  ]);
  showParts(Object.fromEntries(parts));
  showHistory(at, reel.owners);
  showEnding(reel.ending, chosen() === null);
}

startTable();
startHistory(showFrame);
addMoments(reel.moments);
showFrame();
