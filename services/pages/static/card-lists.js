// Sections of cards that grow on request, and are refreshed without moving the keyboard's focus.

import { call, pause } from "./api.js";
import { byId, html } from "./dom.js";
import { connected, disconnected } from "./notice.js";

const FIRST_CARDS = 8;
const MORE_CARDS = 24;
const LONGEST_PAGE = 200;
const RETRY_MS = 2000;

/** The first `count` rows of a route that has pages, and whether there are `more`. */
export async function firstRows(path, query, count, token) {
  const rows = [];
  let after = null;
  do {
    const limit = Math.min(count - rows.length, LONGEST_PAGE);
    const asked = new URLSearchParams({ ...query, limit, ...(after && { after }) });
    const page = await call(`${path}?${asked}`, { token });
    rows.push(...(page.games ?? page.tournaments));
    after = page.next;
  } while (after && rows.length < count);
  return { rows, more: Boolean(after) };
}

/** A card that looks the same stays in the page, so that a click on it is not lost. */
function placeCards(list, cards) {
  const shown = new Map([...list.children].map((card) => [card.outerHTML, card]));
  const wanted = cards.map((card) => shown.get(card.outerHTML) ?? card);
  for (const card of shown.values()) if (!wanted.includes(card)) card.remove();
  for (const [place, card] of wanted.entries()) {
    if (list.children[place] !== card) list.insertBefore(card, list.children[place] ?? null);
  }
}

/** The focus follows its card, also to another section. If the card has gone, a neighbour has it. */
function keepingFocus(change) {
  const focused = document.activeElement;
  const section = focused.closest("section");
  if (!section) return change();
  const cards = [...section.querySelectorAll("li")];
  const place = cards.indexOf(focused.closest("li"));
  change();
  if (document.activeElement === focused && focused.checkVisibility()) return;
  const same = `[data-focus="${focused.dataset.focus}"]`;
  const covers = [...section.querySelectorAll(".cover")];
  const heir =
    section.querySelector(same) ??
    [...document.querySelectorAll(same)].at(-1) ??
    covers[place < 0 ? cards.length : place] ??
    covers.at(-1) ??
    document.querySelector("section .cover");
  heir?.focus({ preventScroll: true });
}

/**
 * `lists` has, by each section's id, a function from a count to `{cards, more}`. Returns the
 * function that refreshes them all. However often that is called, one load runs at a time.
 */
export function startLists(lists, shown = () => {}) {
  // The counts are in the history's entry, so that Back finds the lists as long as they were.
  const countOf = (id) => history.state?.[id] ?? FIRST_CARDS;
  const ids = Object.keys(lists);
  let [outdated, loading] = [false, null];

  async function load() {
    const loaded = await Promise.all(ids.map((id) => lists[id](countOf(id))));
    keepingFocus(() => {
      for (const [number, { cards, more }] of loaded.entries()) {
        const section = byId(ids[number]);
        section.hidden = !cards.length;
        section.querySelector(".more").hidden = !more;
        placeCards(section.querySelector("ul"), cards);
      }
    });
    shown();
  }

  async function loadUntilFresh() {
    while (outdated) {
      outdated = false;
      try {
        await load();
        connected();
      } catch (error) {
        if (error.passing === undefined) throw error;
        disconnected(error);
        outdated ||= error.passing;
        if (error.passing) await pause(Math.max(RETRY_MS, error.delay));
      }
    }
  }

  function refresh() {
    outdated = true;
    loading ??= loadUntilFresh().finally(() => {
      loading = null;
    });
    return loading;
  }

  for (const id of ids) {
    const click = () => {
      history.replaceState({ ...history.state, [id]: countOf(id) + MORE_CARDS }, "");
      refresh();
    };
    const more = html("button", { class: "more", click }, "Show more");
    byId(id).append(html("ul", { class: "cards" }), more);
  }
  return refresh;
}
