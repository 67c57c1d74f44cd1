// Carries a terminal's bytes. The emulator decodes them, so a character may be split anywhere.

import { request, RequestError, subscribe } from "../api/client";
import type { TerminalOutput, TerminalSize } from "../api/protocol";
import { reportError } from "../components";

/** Well under what the engine sends ahead, so that the output never waits for a report. */
const ACKNOWLEDGE_BYTES = 16 * 1024;

/** A terminal that has just closed is no failure. */
function reportUnlessClosed(error: unknown) {
  if (!(error instanceof RequestError && error.code === "not_found")) reportError(error);
}

/** A binary string has one character for each byte. */
export function toBinary(text: string): string {
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}

/** Resolves once the bytes are drawn. */
type Draw = (binary: string, output: TerminalOutput) => Promise<void>;

export class Connection {
  readonly close: () => void;
  private readonly id: string;
  private typed = "";
  private size?: TerminalSize;
  private isSending = false;

  constructor(id: string, draw: Draw, onGone: () => void) {
    this.id = id;
    const viewer = crypto.getRandomValues(new Uint32Array(2)).join("-");
    let acknowledged = 0;

    async function take(output: TerminalOutput) {
      const { base64, end, restart } = output;
      await draw(atob(base64), output);
      if (!restart && end - acknowledged < ACKNOWLEDGE_BYTES) return;
      acknowledged = end;
      // It fails with the connection, whose next subscription starts afresh.
      await request("terminal.acknowledge", { id, viewer, end }).catch(() => undefined);
    }

    this.close = subscribe(
      { type: "terminal", id, viewer },
      (update) => update.type === "terminal_output" && void take(update.output),
      0,
      onGone,
    );
  }

  write(binary: string) {
    this.typed += binary;
    void this.send();
  }

  resize(size: TerminalSize) {
    this.size = size;
    void this.send();
  }

  /** One request at a time, since the transports run them side by side. */
  private async send() {
    if (this.isSending) return;
    this.isSending = true;
    while (this.typed || this.size) {
      const { id, typed, size } = this;
      [this.typed, this.size] = ["", undefined];
      // The next fit or focus sends the size again.
      if (size) await request("terminal.resize", { id, size }).catch(() => undefined);
      try {
        if (typed) await request("terminal.write", { id, base64: btoa(typed) });
      } catch (error) {
        // The rest of a line must not run without its start.
        this.typed = "";
        reportUnlessClosed(error);
      }
    }
    this.isSending = false;
  }
}
