import { nextOrder } from "../api/client";
import { report, reportError } from "../components";
import { currentCommands, runCommand } from "../palette/commands";
import { openProject } from "../projects/store";
import { closeOverlay, showOverlay } from "./overlay";
import { SHORTCUTS } from "./shortcuts";

function runFromMenu(name: string) {
  const shortcut = SHORTCUTS[name as keyof typeof SHORTCUTS];
  if (shortcut === SHORTCUTS.palette) return showOverlay({ type: "palette" });
  const command = currentCommands().find((command) => command.shortcut === shortcut);
  if (!command) return report("Open a project first.");
  closeOverlay();
  runCommand(command);
}

/** Does what the native menu and later starts of the program ask, for as long as the page lives. */
export async function followOrders(): Promise<void> {
  for (let order = await nextOrder(); order; order = await nextOrder()) {
    if (order.type === "run") runFromMenu(order.command);
    else await openProject(order.path).catch(reportError);
  }
}
