/** Longer than the engine takes to see that a program runs, whose end then asks again. */
const SETTLE_MS = 500;

let timer: number | undefined;

/**
 * A command may have changed the branch, the config or any file. All that shows those reloads when
 * the window gets the focus back from another program, and a terminal stands for one.
 */
export function refreshAfterCommand() {
  clearTimeout(timer);
  timer = window.setTimeout(() => dispatchEvent(new Event("focus")), SETTLE_MS);
}
