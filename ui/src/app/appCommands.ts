import { nextAppCommand } from "../api/client";
import { report, reportError } from "../components";
import { currentCommands } from "../palette/commands";
import { openProject } from "../projects/store";
import { runCommand } from "../shell/command";
import { closeOverlay, showOverlay } from "../shell/overlay";
import { SHORTCUTS } from "../shell/shortcuts";

function runFromMenu(name: string) {
  const shortcut = SHORTCUTS[name as keyof typeof SHORTCUTS];
  if (shortcut === SHORTCUTS.palette) return showOverlay({ type: "palette" });
  const command = currentCommands().find((command) => command.shortcut === shortcut);
  if (!command) return report("Open a project first.");
  closeOverlay();
  runCommand(command);
}

/** Does what the native menu and later starts of the program ask, for as long as the page lives. */
export async function followAppCommands(): Promise<void> {
  for (let next = await nextAppCommand(); next; next = await nextAppCommand()) {
    if (next.type === "run") runFromMenu(next.command);
    else await openProject(next.path).catch(reportError);
  }
}
