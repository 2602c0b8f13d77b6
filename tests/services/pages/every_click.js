// Tries every sequence of clicks that the page offers, and gives the moves that it tried to send.
// Each is refused here, so the position stays. Nothing but the page's own elements is used.
export async function everyClick(offered) {
  const sent = [];
  const lone = [];
  const unpriced = [];
  const json = async () => ({ detail: "only a trial" });
  const refusal = { ok: false, status: 422, headers: new Headers(), json };
  const realFetch = window.fetch;
  window.fetch = async (path, options) => {
    if (options.method !== "POST") return realFetch(path, options);
    sent.push(JSON.parse(options.body).move);
    return refusal;
  };
  const picks = () => [
    ...new Set([...document.querySelectorAll(offered)].map((piece) => piece.dataset.pick)),
  ];

  async function explore(path) {
    if (path.length && picks().length < 2) lone.push(path);
    const bare = '#answers .answer:not([data-pick^="worker"], :has(.outcome > *))';
    unpriced.push(...[...document.querySelectorAll(bare)].map((button) => button.textContent));
    for (const pick of picks()) {
      const before = sent.length;
      [...document.querySelectorAll(offered)].find((piece) => piece.dataset.pick === pick).click();
      while (document.getElementById("tray").ariaBusy) await null;
      if (sent.length > before) continue;
      await explore([...path, pick]);
      document.getElementById("undo").click();
    }
  }
  await explore([]);
  return { sent, lone, unpriced };
}
