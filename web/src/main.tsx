import "@mantine/core/styles.layer.css";
import "@mantine/notifications/styles.layer.css";
import "./look/base.css";
import { StrictMode, Suspense } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { followPerson } from "./api/person";
import { backFromProvider } from "./api/provider";
import { signInFromLink } from "./api/session";
import { reloadAfterUpdates } from "./shell/updates";
import { loadSentences } from "./words/explain";

reloadAfterUpdates();
// A scanned link may open in the tab that asks to be paired.
addEventListener("hashchange", signInFromLink);
// The app works without it, as it has to in a private window.
navigator.serviceWorker?.register("/worker.js").catch(() => {});
await Promise.all([signInFromLink(), backFromProvider(), loadSentences()]);
followPerson();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Suspense>
      <App />
    </Suspense>
  </StrictMode>,
);
