// The replay file: every position is in the file itself, and nothing is fetched.

import { byId } from "./dom.js";
import { showEnding } from "./ending.js";
import { addMoments, chosen, showHistory, startHistory } from "./history.js";
import { showParts, startTable } from "./table.js";
import { unzipped } from "./unzip.js";

const reel = await unzipped(byId("reel").textContent);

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
