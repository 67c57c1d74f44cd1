import { useEffect } from "react";
import { isShortcut, isTyping } from "../lib/keys";
import { runCommand } from "../shell/command";
import { closeOverlay, showOverlay, useOverlay } from "../shell/overlay";
import { SHORTCUTS } from "../shell/shortcuts";
import { currentCommands } from "./commands";

function onKeyDown(event: KeyboardEvent) {
  if (event.defaultPrevented || event.repeat || !(event.ctrlKey || event.metaKey)) return;

  if (isShortcut(event, SHORTCUTS.palette)) {
    event.preventDefault();
    if (useOverlay.getState().overlay?.type === "palette") closeOverlay();
    else showOverlay({ type: "palette" });
    return;
  }
  if (document.querySelector("dialog[open]")) return;
  // Someone who is typing means "send", and must not approve what has only just appeared.
  if (isShortcut(event, SHORTCUTS.allow) && isTyping(event)) return;

  const command = currentCommands().find(({ shortcut }) => shortcut && isShortcut(event, shortcut));
  if (!command) return;
  event.preventDefault();
  runCommand(command);
}

export function useShortcuts() {
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
