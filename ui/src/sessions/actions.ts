import { Braces, FileDown, GitFork, Pencil, Trash2, type LucideIcon } from "lucide-react";
import type { SessionSummary } from "../api/protocol";
import { showOverlay } from "../shell/overlay";
import { exportSession, forkSession } from "./store";

interface SessionAction {
  icon: LucideIcon;
  /** The label in the session's own menu. */
  name: string;
  /** The label in the command palette. */
  title: string;
  run: () => unknown;
}

export function sessionActions(session: SessionSummary): SessionAction[] {
  const { id } = session;
  return [
    {
      icon: Pencil,
      name: "Rename…",
      title: "Rename this chat…",
      run: () => showOverlay({ type: "rename", session }),
    },
    { icon: GitFork, name: "Fork", title: "Fork this chat", run: () => forkSession(id) },
    {
      icon: FileDown,
      name: "Export as Markdown",
      title: "Export this chat as Markdown",
      run: () => exportSession(id, "markdown"),
    },
    {
      icon: Braces,
      name: "Export as JSON",
      title: "Export this chat as JSON",
      run: () => exportSession(id, "json"),
    },
    {
      icon: Trash2,
      name: "Delete…",
      title: "Delete this chat…",
      run: () => showOverlay({ type: "delete", session }),
    },
  ];
}
