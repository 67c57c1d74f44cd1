import "./styles/base.css";
import "./components";

import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { followAppCommands } from "./app/appCommands";
import { loadHighlighter } from "./components";
import { openFirstProject } from "./projects/store";
import { shownSessionId } from "./sessions/store";
import { useLayout } from "./shell/layout";
import { followEarly } from "./transcript/store";

// A file that is dropped beside the composer would otherwise replace the page.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}

function fetchShownChat(project: string) {
  const session = shownSessionId(project);
  if (!session || useLayout.getState().view !== "chat") return;
  followEarly(project, session);
  void loadHighlighter();
}

// Else the first text is laid out in a font of the system's, and then again.
for (const family of ["Inter Variable", "JetBrains Mono Variable"]) {
  void document.fonts.load(`1em "${family}"`);
}

// The project is requested before the first render, so that the engine answers meanwhile.
void openFirstProject(fetchShownChat).then(followAppCommands);

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root");
createRoot(root).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
