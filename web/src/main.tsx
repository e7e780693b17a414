import "@mantine/core/styles.layer.css";
import "@mantine/notifications/styles.layer.css";
import "./look/base.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { signInFromLink } from "./api/session";

await signInFromLink();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
