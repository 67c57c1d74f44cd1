import { reportError } from "../components";
import type { Shortcut } from "../lib/keys";

export interface Command {
  title: string;
  /** What kind of thing the title names. */
  kind?: string;
  /** The words of a chat that a search found. */
  excerpt?: string;
  shortcut?: Shortcut;
  run: () => unknown;
}

/** Its failure is shown, since a command has no place of its own for one. */
export function runCommand({ run }: Command) {
  Promise.resolve().then(run).catch(reportError);
}
