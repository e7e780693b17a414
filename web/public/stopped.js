setInterval(async () => {
  const answer = await fetch("/api/health").catch(() => null);
  if (answer?.ok) location.pathname === "/stopped.html" ? location.replace("/") : location.reload();
}, 1000);
