import { createContext } from "react";
import type { BrowserCommand } from "../../api/protocol";
import { enqueue, send, sendInput } from "../commands";
import { takeOverInPassing } from "../control";
import { onUpdate } from "../store";

/** The browser that a page's input goes to. */
export interface Target {
  send: (command: BrowserCommand) => void;
  sendInput: (command: BrowserCommand) => void;
  enqueue: (command: BrowserCommand) => Promise<boolean>;
  takeOverInPassing: () => void;
  onUpdate: typeof onUpdate;
}

/** The panel's browser, unless a card's page provides its own. */
export const PageTarget = createContext<Target>({
  send,
  sendInput,
  enqueue,
  takeOverInPassing,
  onUpdate,
});
