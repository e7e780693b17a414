// Shows how to start Deskhand when a window opens and nothing answers. It keeps these files and no others.
const FILES = ["/stopped.html", "/stopped.js", "/early.js", "/icon.svg"];

const keep = async () => (await caches.open("stopped")).addAll(FILES);

async function fetchOr(request, kept) {
  const answer = await fetch(request).catch(() => null);
  // A proxy answers with these when Deskhand does not.
  return answer && ![502, 503, 504].includes(answer.status) ? answer : caches.match(kept);
}

addEventListener("install", (event) => {
  // Where the browser can, calls to the API do not even wake this worker.
  event.addRoutes?.({ condition: { urlPattern: "/api/*" }, source: "network" });
  event.waitUntil(keep().then(skipWaiting));
});

addEventListener("fetch", (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (request.destination === "document" && !pathname.startsWith("/api/")) {
    event.respondWith(fetchOr(request, FILES[0]));
    event.waitUntil(keep().catch(() => {}));
  } else if (FILES.includes(pathname)) {
    event.respondWith(fetchOr(request, pathname));
  }
});
