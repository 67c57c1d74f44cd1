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

/** Runs a command and shows any failure as a toast. */
export function runCommand({ run }: Command) {
  Promise.resolve().then(run).catch(reportError);
}
