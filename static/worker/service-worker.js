// Keeps the worker app's own files, so that it opens with no network. It never keeps an API answer.

const CACHE = "doorstep-worker";
const PAGE = "/worker/";
const PATIENCE_MS = 3_000;
const SULK_MS = 10_000;

// After one request has failed, the page's other files do not each wait their turn to.
let failedAt = -Infinity;

const isOwnFile = (url) => url.startsWith(`${location.origin}/static/`);

async function fetchAndKeep(key) {
  const response = await fetch(key);
  // A proxy's error page means that the server is as far away as with no network.
  if (response.status >= 500) throw new Error(`${key} answered ${response.status}`);
  if (response.ok) await (await caches.open(CACHE)).put(key, response.clone());
  return response;
}

/** The network comes first, so that a new release is never mixed with the one before. */
async function answer(key) {
  const kept = await caches.match(key);
  if (!kept) return fetchAndKeep(key);
  if (Date.now() - failedAt < SULK_MS) return kept;
  const patience = new Promise((_, giveUp) => setTimeout(giveUp, PATIENCE_MS));
  return Promise.race([fetchAndKeep(key), patience]).catch(() => {
    failedAt = Date.now();
    return kept;
  });
}

async function keepMissing(urls) {
  const keep = async (key) => (await caches.match(key)) ?? fetchAndKeep(key);
  await Promise.all([...urls.filter(isOwnFile), `${location.origin}/static/icon.svg`].map(keep));
  // Last, so that a kept page has all its files.
  await keep(PAGE);
}

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
// The page names what it loaded before this worker was there to see.
addEventListener("message", (event) => event.waitUntil(keepMissing(event.data)));

addEventListener("fetch", (event) => {
  const { mode, url } = event.request;
  if (mode === "navigate") event.respondWith(answer(PAGE));
  else if (isOwnFile(url)) event.respondWith(answer(url));
});
