import type { BrowserCommand, Methods, Topic, Update } from "./protocol";
import { RequestError, type Transport } from "./transport";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 3000;

/** These commands free a stuck page, so they never queue behind its pending input. */
const OVERTAKING = new Set<BrowserCommand["type"]>([
  "open",
  "back",
  "forward",
  "reload",
  "stop",
  "new_tab",
  "switch_tab",
  "close_tab",
  "answer_dialog",
  "request_detail",
  "real_window",
]);

/** Names the queue of a request that must not pass those before it. */
function queueOf(method: keyof Methods, params: unknown): string | undefined {
  if (method === "voice.enter" || method === "voice.act") return "voice";
  if (method !== "browser.command") return undefined;
  const { command } = params as Methods[typeof method]["params"];
  return OVERTAKING.has(command.type) ? undefined : "browser";
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Adds to a transport what both need: types, the order of input, and reconnection. */
export function connect(transport: Transport) {
  const lastInQueue = new Map<string, Promise<unknown>>();
  const brokenSubscriptions = new Set<AbortSignal>();
  const connectionListeners = new Set<(connected: boolean) => void>();

  function request<Method extends keyof Methods>(
    method: Method,
    params: Methods[Method]["params"],
  ): Promise<Methods[Method]["reply"]> {
    const send = () => transport.request(method, params) as Promise<Methods[Method]["reply"]>;
    const queue = queueOf(method, params);
    if (!queue) return send();
    // Both transports run requests side by side, which would swap a key's press and release.
    const reply = lastInQueue.get(queue)?.then(send, send) ?? send();
    lastInQueue.set(queue, reply);
    return reply;
  }

  function setBroken(subscription: AbortSignal, broken: boolean): void {
    const wasConnected = brokenSubscriptions.size === 0;
    if (broken) brokenSubscriptions.add(subscription);
    else brokenSubscriptions.delete(subscription);
    const connected = brokenSubscriptions.size === 0;
    if (connected === wasConnected) return;
    for (const listener of connectionListeners) listener(connected);
  }

  async function keepFollowing(
    topic: Topic,
    deliver: (update: Update) => void,
    afterSeq: number,
    signal: AbortSignal,
  ): Promise<void> {
    let retryMs = FIRST_RETRY_MS;
    const onUpdate = (update: Update) => {
      if (signal.aborted) return;
      retryMs = FIRST_RETRY_MS;
      setBroken(signal, false);
      if (update.type === "records") afterSeq = update.records.at(-1)?.seq ?? afterSeq;
      deliver(update);
    };
    while (!signal.aborted) {
      await transport.follow({ topic, afterSeq, onUpdate, signal });
      // One disconnect is retried silently; only a second in a row is worth telling the user.
      setBroken(signal, retryMs > FIRST_RETRY_MS && isWanted(signal));
      await sleep(retryMs);
      retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    }
  }

  function subscribe(
    topic: Topic,
    onUpdate: (update: Update) => void,
    afterSeq = 0,
    onRefused: (error: RequestError) => void = console.error,
  ): () => void {
    const controller = new AbortController();
    const { signal } = controller;
    const unsubscribe = () => {
      controller.abort();
      setBroken(signal, false);
    };
    keepFollowing(topic, onUpdate, afterSeq, signal).catch((error: unknown) => {
      if (!(error instanceof RequestError)) throw error;
      if (isWanted(signal)) onRefused(error);
      unsubscribe();
    });
    return unsubscribe;
  }

  function onConnection(listener: (connected: boolean) => void): () => void {
    connectionListeners.add(listener);
    listener(brokenSubscriptions.size === 0);
    return () => connectionListeners.delete(listener);
  }

  return { request, subscribe, onConnection };
}

function isWanted(signal: AbortSignal): boolean {
  return !signal.aborted;
}
