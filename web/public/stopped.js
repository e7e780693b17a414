document.documentElement.toggleAttribute("data-afar", location.protocol === "https:");

addEventListener("DOMContentLoaded", () => {
  const [{ lang }, at] = [document.documentElement, Number(localStorage.getItem("deskhand.heard"))];
  if (!at) return;
  const when = new Date(at).toLocaleString(lang, { dateStyle: "medium", timeStyle: "short" });
  document.getElementById("heard").textContent =
    lang === "en" ? `Last heard ${when}.` : `最后联系于 ${when}。`;
});

setInterval(async () => {
  const answer = await fetch("/api/health").catch(() => null);
  if (answer?.ok) location.pathname === "/stopped.html" ? location.replace("/") : location.reload();
}, 1000);
