import type { Failure, Update } from "./protocol";
import { isFailure, RequestError, type Subscription, type Transport } from "./transport";

const UNREACHABLE =
  "Porthole's server is not responding. Run `porthole serve` again and open the URL that it prints.";

/** Reaches `porthole serve`, which served this page. */
export function webTransport(): Transport {
  const token = new URLSearchParams(location.search).get("token") ?? "";

  async function send(path: string, init: RequestInit): Promise<Response> {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(path, { ...init, headers }).catch(() => {
      init.signal?.throwIfAborted();
      throw new RequestError("disconnected", UNREACHABLE);
    });
    if (response.ok) return response;
    if (response.headers.get("content-type") !== "application/json") {
      // The server rejected the request, as after a restart that changed the token.
      throw new RequestError("disconnected", await response.text());
    }
    const failure = (await response.json()) as Failure;
    throw new RequestError(failure.code, failure.message);
  }

  function follow({ topic, afterSeq, onUpdate, signal }: Subscription): Promise<void> {
    // A page cannot set a WebSocket's headers, so the token goes in the query.
    const query = new URLSearchParams({
      token,
      topic: JSON.stringify(topic),
      after: String(afterSeq),
    });
    const socket = new WebSocket(`ws://${location.host}/api/subscribe?${query.toString()}`);
    signal.addEventListener("abort", () => {
      socket.close();
    });
    return new Promise((resolve, reject) => {
      socket.onmessage = (event: MessageEvent<string>) => {
        const message = JSON.parse(event.data) as Update | Failure;
        if (isFailure(message)) reject(new RequestError(message.code, message.message));
        else onUpdate(message);
      };
      socket.onclose = () => {
        resolve();
      };
    });
  }

  return {
    follow,
    async request(method, params) {
      const body = JSON.stringify({ method, params });
      const response = await send("/api/request", { method: "POST", body });
      return (await response.json()) as unknown;
    },
    async nextFrame(after, signal) {
      const response = await send(`/api/frame?after=${String(after)}`, { signal });
      return response.arrayBuffer();
    },
    openExternal(url) {
      window.open(url, "_blank", "noopener,noreferrer");
      return Promise.resolve();
    },
  };
}
