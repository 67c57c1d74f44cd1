// A card's own browser outside the panel, so that several pages can be used side by side.

import { request, subscribe } from "../api/client";
import type { BrowserCommand, BrowserUpdate, FrameHeader, Update } from "../api/protocol";
import { reportError } from "../components";
import type { Problem } from "../lib/problem";
import { paint } from "./frames";
import { inputQueue, isMovement } from "./inputQueue";
import type { Target } from "./page/target";

type Frame = Extract<Update, { type: "frame" }>;

interface Viewer {
  canvas: HTMLCanvasElement;
  onPainted: (header: FrameHeader) => void;
  onProblem: (problem: Problem) => void;
}

export interface CardBrowser extends Target {
  /** Paints the page and passes on its updates, until the returned function is called. */
  follow: (viewer: Viewer) => () => void;
}

/** Frames that arrive while one is decoded give way to the newest. */
function framePainter({ canvas, onPainted }: Viewer) {
  let newest: Frame | undefined;
  let isPainting = false;
  async function drain() {
    isPainting = true;
    for (let frame = newest; frame; frame = newest) {
      newest = undefined;
      const bytes = Uint8Array.from(atob(frame.jpeg), (letter) => letter.charCodeAt(0));
      await paint(canvas, new Blob([bytes], { type: "image/jpeg" }));
      onPainted(frame.header);
    }
  }
  return (frame: Frame) => {
    newest = frame;
    if (isPainting) return;
    drain()
      .catch(reportError)
      .finally(() => (isPainting = false));
  };
}

export function cardBrowser(card: string): CardBrowser {
  const listeners = new Set<(update: BrowserUpdate) => void>();

  async function deliver(command: BrowserCommand): Promise<boolean> {
    try {
      await request("card.commandPage", { card, command });
      return true;
    } catch (error) {
      // The user asked for neither, and the page may be just going away.
      if (!isMovement(command) && command.type !== "resize") reportError(error);
      return false;
    }
  }
  const enqueue = inputQueue(deliver);

  return {
    enqueue,
    send: (command) => void deliver(command),
    sendInput: (command) => void enqueue(command),
    // There is no button here to hand the page back, so its agent is never made to wait.
    takeOverInPassing: () => undefined,
    onUpdate(type, handle) {
      const listener = (update: BrowserUpdate) => {
        if (update.type === type) handle(update as Parameters<typeof handle>[0]);
      };
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    follow(viewer) {
      const show = framePainter(viewer);
      function onMessage(message: Update) {
        if (message.type === "frame") show(message);
        if (message.type === "browser") listeners.forEach((listener) => listener(message.update));
      }
      return subscribe({ type: "card_page", card }, onMessage, 0, viewer.onProblem);
    },
  };
}
