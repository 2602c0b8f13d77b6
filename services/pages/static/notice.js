// Plain messages when something is wrong.

import { byId, html, say } from "./dom.js";
import { sitePath } from "./site.js";

let lasting = "";
let passing = "";
let timer = 0;

const show = () => say(byId("notice"), passing || lasting);

/** It goes away by itself. */
export function notify(text) {
  passing = text;
  clearTimeout(timer);
  if (text) timer = setTimeout(() => notify(""), 9000);
  show();
}

/** It stays until `connected`. */
export function disconnected(error) {
  lasting = `${error.status ? error.message : "The server can't be reached."} Trying again…`;
  show();
}

export function connected() {
  lasting = "";
  show();
}

export function deadEnd(title, text) {
  connected();
  const lobby = html("a", { href: sitePath("/") }, "Go to the lobby");
  const panel = html(
    "div",
    { class: "panel dead-end" },
    html("h2", {}, title),
    html("p", {}, text),
    lobby,
  );
  document.querySelector("main").replaceChildren(byId("notice"), panel);
}
