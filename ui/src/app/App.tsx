import { Unplug } from "lucide-react";
import { useEffect, useState } from "react";
import { onConnection } from "../api/client";
import { followBoards } from "../board/store";
import { resetBoardView } from "../board/view";
import { UndoDialog } from "../chat/UndoDialog";
import { Boundary, Notice, Toasts } from "../components";
import { DesktopBanner } from "../desktop/DesktopBanner";
import { followInbox } from "../inbox/store";
import { onDiskChange } from "../lib/diskChanged";
import { findProviders } from "../models/store";
import { useShortcuts } from "../palette/useShortcuts";
import { refreshProject, useProjects } from "../projects/store";
import "./app.css";
import { Columns } from "./Columns";
import { Overlays } from "./Overlays";

function Disconnected() {
  const [connected, setConnected] = useState(true);
  useEffect(() => onConnection(setConnected), []);
  if (connected) return null;
  return (
    <Notice tone="bad" icon={Unplug}>
      Porthole is not responding, and the window keeps retrying. If you restarted it, open the URL
      that it printed. What you typed is kept.
    </Notice>
  );
}

export function App() {
  const started = useProjects((state) => state.started);
  const path = useProjects(({ project }) => project?.path);
  const trust = useProjects(({ project }) => project?.trust.type);

  useEffect(followInbox, []);
  useEffect(() => (path ? followBoards(path) : undefined), [path]);
  useEffect(() => resetBoardView, [path]);
  useShortcuts();

  // A trusted project can name providers of its own.
  useEffect(() => {
    if (started) void findProviders();
  }, [started, path, trust]);

  // The user may be back from fixing a config file, or from switching the branch.
  useEffect(() => onDiskChange(() => void refreshProject()), []);

  return (
    <div className="app">
      <Disconnected />
      <DesktopBanner />
      {started && <Columns />}
      <Boundary>
        <Overlays />
        <UndoDialog />
      </Boundary>
      <Toasts />
    </div>
  );
}
