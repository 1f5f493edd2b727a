// Where in the app the reader is, kept in the address after its `#`.

import { useLayoutEffect } from "preact/hooks";
import { signal } from "./signal.js";

function read() {
  const [path, search] = location.hash.slice(1).split(/\?(.*)/);
  return { path: path || "/", query: Object.fromEntries(new URLSearchParams(search)) };
}

export const place = signal(read());
export const ownTitle = signal(null);

// Each entry of the history knows how many of this app's lie behind it.
let depth = history.state?.depth ?? 0;
history.replaceState({ depth }, "");

addEventListener("hashchange", () => {
  depth = history.state?.depth ?? depth + 1;
  history.replaceState({ depth }, "");
  place.set(read());
});

export function go(path, query, { replace } = {}) {
  const pairs = Object.entries(query ?? {}).filter(([, value]) => (value ?? "") !== "");
  const hash = `#${path.replace(/^#/, "")}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
  if (replace) history.replaceState({ depth }, "", hash);
  else history.pushState({ depth: ++depth }, "", hash);
  place.set(read());
}

/** To the screen before, or to `otherwise` if the app was opened at this one. */
export function back(otherwise) {
  if (depth > 0) history.back();
  else go(typeof otherwise === "string" ? otherwise : "/", null, { replace: true });
}

/** The values of the pattern's `:names`, or null if the path does not fit it. */
export function match(pattern, path) {
  const [wanted, given] = [pattern.split("/"), path.split("/")];
  if (wanted.length !== given.length) return null;
  const params = {};
  for (const [index, part] of wanted.entries()) {
    // Screens put these into the paths they call, where a dot or an escape would lead elsewhere.
    if (part.startsWith(":") && /^[\w-][\w.:-]*$/.test(given[index])) params[part.slice(1)] = given[index];
    else if (part !== given[index]) return null;
  }
  return params;
}

export function useTitle(text) {
  useLayoutEffect(() => {
    ownTitle.set(text);
    return () => ownTitle.set(null);
  }, [text]);
}
