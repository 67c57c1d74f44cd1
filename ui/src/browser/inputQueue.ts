import type { BrowserCommand } from "../api/protocol";

interface Waiting {
  command: BrowserCommand;
  settle: ((delivered: boolean) => void)[];
}

/** True for a command that the next mouse move makes obsolete. */
export function isMovement(command: BrowserCommand): boolean {
  if (command.type === "mouse") return command.mouse.action === "move";
  return command.type === "pick" && command.command.type === "hover";
}

/** The one command that does the work of both, if there is one. */
function combined(earlier: BrowserCommand, later: BrowserCommand): BrowserCommand | undefined {
  if (earlier.type !== later.type) return undefined;
  if (earlier.type === "wheel" && later.type === "wheel") {
    return {
      ...later,
      deltaX: earlier.deltaX + later.deltaX,
      deltaY: earlier.deltaY + later.deltaY,
    };
  }
  const supersedes = later.type === "resize" || (isMovement(earlier) && isMovement(later));
  return supersedes ? later : undefined;
}

/**
 * Delivers commands in order, one at a time. Movement and scrolling that pile up behind a slow
 * page are combined, so that the page never replays an old trail of the mouse.
 */
export function inputQueue(deliver: (command: BrowserCommand) => Promise<boolean>) {
  const queue: Waiting[] = [];
  let isDraining = false;

  async function drain() {
    isDraining = true;
    for (let next = queue.shift(); next; next = queue.shift()) {
      const delivered = await deliver(next.command);
      for (const settle of next.settle) settle(delivered);
    }
    isDraining = false;
  }

  return (command: BrowserCommand) =>
    new Promise<boolean>((settle) => {
      const last = queue.at(-1);
      const both = last && combined(last.command, command);
      if (both) queue[queue.length - 1] = { command: both, settle: [...last.settle, settle] };
      else queue.push({ command, settle: [settle] });
      if (!isDraining) void drain();
    });
}
