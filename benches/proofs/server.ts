import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

export const PASSWORD = "first-flush";
const FILES: Record<string, string> = {
  "/": "index.html",
  "/frame.html": "frame.html",
  "/counter.js": "counter.js",
};

async function answer(request: IncomingMessage, response: ServerResponse) {
  const { pathname, searchParams: order } = new URL(request.url ?? "/", "http://localhost");
  const file = FILES[pathname];
  response.setHeader("content-type", file?.endsWith(".js") ? "text/javascript" : "text/html");
  if (file) return response.end(await readFile(join(import.meta.dirname, "site", file)));
  if (pathname === "/price") {
    const price = Number(order.get("tins")) * Number(order.get("size"));
    return response.end(String(price + (order.has("gift") ? 5 : 0)));
  }
  if (request.method === "POST" && (await text(request)).includes(PASSWORD)) {
    return response.writeHead(303, { "set-cookie": "member=yes", location: "/account" }).end();
  }
  return response.end(request.headers.cookie ? "<h1>Welcome</h1>" : "<h1>Sign in</h1>");
}

/** The site of the proofs in this folder. Each answer waits for a random time, up to the longest. */
export async function startSite(longestDelayMs: number) {
  const server = createServer((request, response) => {
    void setTimeout(Math.random() * longestDelayMs).then(() => answer(request, response));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const base = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { base, stop: () => void server.close().closeAllConnections() };
}
