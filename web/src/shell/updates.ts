const entryOf = (page: Document) => page.querySelector("script[type=module]")?.getAttribute("src");

/** An update replaces the parts that load on demand. Only a changed build reloads, so it cannot loop. */
export function reloadAfterUpdates() {
  addEventListener("vite:preloadError", async () => {
    const answer = await fetch("/").catch(() => null);
    if (!answer?.ok) return;
    const served = new DOMParser().parseFromString(await answer.text(), "text/html");
    if (entryOf(served) !== entryOf(document)) location.reload();
  });
}
