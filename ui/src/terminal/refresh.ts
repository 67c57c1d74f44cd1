import { announceDiskChange } from "../lib/diskChanged";

/** Longer than the engine takes to see that a program runs, whose end then asks again. */
const SETTLE_MS = 500;

let timer: number | undefined;

export function refreshAfterCommand() {
  clearTimeout(timer);
  timer = window.setTimeout(announceDiskChange, SETTLE_MS);
}
