// Updating a part of the page in place, so that focus, typed text and open details survive.

import { html } from "./dom.js";

const kindOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

/**
 * Makes the children of `node` look like `children`. An element is reused if its tag and its
 * `data-key` match. It keeps its old listeners, so the key must name whatever they depend on.
 */
export function patch(node, ...children) {
  const focused = document.activeElement;
  patchChildren(node, html("div", {}, children));
  if (focused !== document.activeElement && focused.isConnected) {
    focused.focus({ preventScroll: true });
  }
}

function patchChildren(old, fresh) {
  const spare = new Map();
  for (const child of old.childNodes) {
    if (!spare.has(kindOf(child))) spare.set(kindOf(child), []);
    spare.get(kindOf(child)).push(child);
  }
  const wanted = [...fresh.childNodes].map((child) => {
    const kept = spare.get(kindOf(child))?.shift();
    return kept ? patched(kept, child) : child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  let next = old.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else old.insertBefore(child, next);
  }
}

function patched(old, fresh) {
  if (old.isEqualNode(fresh)) return old;
  if (old.nodeType === Node.TEXT_NODE) {
    old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  patchChildren(old, fresh);
  return old;
}
