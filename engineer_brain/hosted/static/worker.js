// Keeps one response, the page at "/", so that the app opens offline. That page holds no data, and no other
// request passes through here.

const CACHE = "shell";

async function fetchShell(request) {
  const response = await fetch(request);
  if (response.ok) await (await caches.open(CACHE)).put("/", response.clone());
  if (response.status === 401) await caches.delete(CACHE);
  return response;
}

async function openPage(request) {
  const response = await fetchShell(request).catch(() => null);
  if (response && response.status < 500) return response;
  return (await caches.match("/")) ?? response ?? Response.error();
}

addEventListener("install", (event) => event.waitUntil(fetchShell("/").then(() => skipWaiting())));
addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.mode === "navigate" && new URL(request.url).pathname === "/") event.respondWith(openPage(request));
});
