// What the browser keeps. Where it keeps nothing, or is full, this page's memory has to do.

function shelf(area) {
  const memory = new Map();
  return {
    get(key) {
      try {
        return memory.get(key) ?? JSON.parse(window[area].getItem(`littletown:${key}`));
      } catch {
        return null;
      }
    },
    set(key, value) {
      memory.delete(key);
      try {
        if (value === null) window[area].removeItem(`littletown:${key}`);
        else window[area].setItem(`littletown:${key}`, JSON.stringify(value));
      } catch {
        memory.set(key, value);
      }
    },
    /** What follows `prefix` in each key that starts with it. */
    under(prefix) {
      const keys = [...memory.keys()].map((key) => `littletown:${key}`);
      try {
        keys.push(...Object.keys(window[area]));
      } catch {
        // Only this page's memory has any.
      }
      const start = `littletown:${prefix}`;
      return keys.filter((key) => key.startsWith(start)).map((key) => key.slice(start.length));
    },
  };
}

export const thisTab = shelf("sessionStorage");
export const thisBrowser = shelf("localStorage");

export function download(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/jsonl" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
