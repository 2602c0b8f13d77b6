// Making elements. A string among the children is always text, never markup.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== undefined && value !== false) {
      node.setAttribute(name, value === true ? "" : value);
    }
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(3).filter((child) => child || child === 0);

/** A function among the attributes listens to the event of that name. */
export function html(name, attributes = {}, ...children) {
  return filled(document.createElement(name), attributes, children);
}

export function svg(name, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

export function icon(id, attributes = {}) {
  const symbol = svg("use", { href: `#${id}`, width: 24, height: 24 });
  return svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true", ...attributes }, symbol);
}

/** Leaves the element alone if it would look the same, so that focus and selection stay. */
export function refill(node, ...children) {
  const fresh = html("div", {}, children);
  if (fresh.innerHTML !== node.innerHTML) node.replaceChildren(...fresh.childNodes);
}

export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export const titled = (id) => id.charAt(0).toUpperCase() + id.slice(1).replaceAll("-", " ");
