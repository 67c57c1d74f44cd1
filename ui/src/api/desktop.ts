// The one file that imports the Tauri API. Its other half is src-tauri/src/ipc.rs.

import { Channel, invoke, type InvokeArgs, isTauri } from "@tauri-apps/api/core";
import { homeDir } from "@tauri-apps/api/path";
import { open } from "@tauri-apps/plugin-dialog";

import type { Update } from "./protocol";
import { isFailure, RequestError, type Subscription, type Transport } from "./transport";

async function call<Reply>(command: string, args: InvokeArgs): Promise<Reply> {
  try {
    return await invoke<Reply>(command, args);
  } catch (error) {
    if (isFailure(error)) throw new RequestError(error.code, error.message);
    // Tauri itself rejects with a string when it cannot read the arguments.
    throw new RequestError("bad_request", String(error));
  }
}

/** Names a piece of work on the Rust side, which is cancelled with `signal` unless it is over. */
async function cancellable<Result>(
  signal: AbortSignal,
  work: (id: string) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const id = crypto.randomUUID();
  const cancel = () => void call("cancel", { id });
  signal.addEventListener("abort", cancel);
  try {
    return await work(id);
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}

function follow({ topic, afterSeq, onUpdate, signal }: Subscription): Promise<void> {
  return cancellable(
    signal,
    (id) =>
      new Promise((resolve, reject) => {
        const updates = new Channel<Update | null>((update) => {
          if (update) onUpdate(update);
          else resolve();
        });
        call("subscribe", { id, topic, afterSeq, updates }).catch(reject);
      }),
  );
}

async function nextFrame(after: number, signal: AbortSignal): Promise<ArrayBuffer> {
  const frame = await cancellable(signal, (id) => call<ArrayBuffer>("next_frame", { id, after }));
  signal.throwIfAborted();
  return frame;
}

/** Reaches the engine in the window's own process. Returns undefined outside the desktop app. */
export function desktopTransport(): Transport | undefined {
  if (!isTauri()) return undefined;
  return {
    follow,
    nextFrame,
    request: (method, params) => call("request", { request: { method, params } }),
    openExternal: (url) => call("open_external", { url }),
    nextAppCommand: () => call("next_app_command", { id: crypto.randomUUID() }),
    // GTK would start among the recent files, where it cannot open a path that is typed.
    chooseFolder: async () =>
      open({ directory: true, title: "Open a project", defaultPath: await homeDir() }),
  };
}
