import { request } from "../api/client";
import type { BrowserCommand } from "../api/protocol";
import { reportError } from "../components";
import { inputQueue, isMovement } from "./inputQueue";

let project: string | undefined;

/** Names the folder in which the sources of picks and console errors are looked for. */
export function setSourceProject(path: string | undefined) {
  project = path;
}

async function deliver(command: BrowserCommand): Promise<boolean> {
  try {
    await request("browser.command", { project, command });
    return true;
  } catch (error) {
    // Moving the mouse over a page that is just going away is not an error.
    if (!isMovement(command)) reportError(error);
    return false;
  }
}

/** Sends at once, and tells the user of a failure. */
export function send(command: BrowserCommand) {
  void deliver(command);
}

/** Shows a card's browser, by the card's id, or the shared one. */
export function showContext(context: string | null) {
  send({ type: "show", context });
}

/** Sends after all earlier input. Resolves to whether the engine took it. */
export const enqueue = inputQueue(deliver);

export function sendInput(command: BrowserCommand) {
  void enqueue(command);
}
