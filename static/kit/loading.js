// Hooks that read from the server: one thing, a paged list, or the socket's collections.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { api, reachable, session } from "./session.js";

const SLOW_FILE_MS = 300_000;

/**
 * `source` is a path and `inputs` its query, or a function and what it depends on. When they change
 * the old data goes at once; `reload` keeps it on screen until the new has come.
 */
export function useLoad(source, inputs, { everyMs } = {}) {
  const isCall = typeof source === "function";
  const [, redraw] = useState();
  const fetchNow = useRef();
  fetchNow.current = isCall ? source : () => api.get(source, inputs);
  const held = useMemo(() => {
    let turn = 0;
    const it = { data: undefined, error: null, loading: Boolean(source) };
    const update = (change) => redraw({ ...Object.assign(it, change) });
    it.set = (data) => {
      turn += 1;
      update({ data: typeof data === "function" ? data(it.data) : data, error: null, loading: false });
    };
    it.reload = async () => {
      if (!source || it.isLeft) return;
      const mine = ++turn;
      const outcome = await (async () => fetchNow.current())().then(
        (data) => ({ data, error: null }),
        (error) => ({ error }),
      );
      if (outcome.error && !outcome.error.code) console.error(outcome.error);
      if (mine === turn) update({ ...outcome, loading: false });
    };
    return it;
  }, [isCall || source, JSON.stringify(inputs)]);

  useLayoutEffect(() => {
    held.reload();
    const unwatch = reachable.watch((isBack) => isBack && held.reload());
    return () => {
      held.isLeft = true;
      unwatch();
    };
  }, [held]);
  useEffect(() => {
    if (!everyMs) return;
    const timer = setInterval(() => document.hidden || held.reload(), everyMs);
    return () => clearInterval(timer);
  }, [held, everyMs]);
  return { ...held };
}

/** A reload reads again as many pages as are shown. */
export function useList(path, query, options) {
  const shown = useMemo(() => ({ pages: 1 }), [path, JSON.stringify(query)]);
  const pageAfter = async ({ items, next }) => {
    const page = await api.get(path, { limit: 50, ...query, after: next });
    return { ...page, items: [...items, ...page.items] };
  };
  const readAll = async () => {
    let list = await pageAfter({ items: [] });
    for (let page = 1; page < shown.pages && list.next; page++) list = await pageAfter(list);
    return list;
  };
  const load = useLoad(path && readAll, [path, query], options);
  const more = async () => {
    load.set(await pageAfter(load.data));
    shown.pages += 1;
  };
  const set = (items) =>
    load.set((list) => ({ ...list, items: typeof items === "function" ? items(list.items) : items }));
  const items = load.data?.items;
  return { ...load, data: items, items: items ?? [], page: load.data, set, more: load.data?.next ? more : null };
}

export function useLiveEvent(type, listener) {
  const latest = useRef();
  latest.current = listener;
  const { live } = session;
  useLayoutEffect(() => live?.on(type, (news) => latest.current(news)), [live, type]);
}

/** While it is not `synced`, the items are the last known. */
export function useLive(name) {
  const [, redraw] = useState();
  useLiveEvent("change", (changed) => changed === name && redraw({}));
  useLiveEvent("status", () => redraw({}));
  const { status, [name]: collection } = session.live;
  const { synced } = collection;
  const items = [...collection.values()];
  const data = synced || items.length ? items : undefined;
  const error = !data && status === "offline" ? { code: "unavailable" } : null;
  return { items, data, synced, status, error, loading: !data && !error, reload: () => session.live.retryNow() };
}

const fetchFile = (path, query) => api.send("GET", path, { query, asFile: true, timeoutMs: SLOW_FILE_MS });

/** Saves a file that only a token opens. */
export async function download(path, query, filename) {
  const { headers, body } = await fetchFile(path, query);
  const named = headers.get("Content-Disposition")?.match(/filename="(.+?)"/)?.[1];
  const href = URL.createObjectURL(body);
  Object.assign(document.createElement("a"), { href, download: filename ?? named ?? "" }).click();
  setTimeout(() => URL.revokeObjectURL(href), SLOW_FILE_MS);
}

export function useFileUrl(path) {
  const { data } = useLoad(path && (() => fetchFile(path)), [path]);
  const url = useMemo(() => (data ? URL.createObjectURL(data.body) : null), [data]);
  useEffect(() => () => url && URL.revokeObjectURL(url), [url]);
  return url;
}
