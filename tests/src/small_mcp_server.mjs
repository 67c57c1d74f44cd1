// An MCP server with as many tools as its first argument says. It prints noise on standard output,
// `die` ends it, and `grow` adds a tool. `echo` gives its arguments back, and half of an emoji.
// `flood` answers with 20 MB. With `modern` as its second argument, it knows no `initialize`.
import { createInterface } from "node:readline";

const inputSchema = { type: "object", properties: { id: { type: "string" } } };
const tool = (name) => ({
  name,
  description: "Fetches a record by its id. ".repeat(8),
  inputSchema,
});
const numbered = Array.from(
  { length: Number(process.argv[2]) },
  (_, index) => `get_record_${index}`,
);
const tools = ["die", "grow", "echo", "flood", ...numbered].map(tool);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

console.log("Welcome to the server!");
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize" && process.argv[3] === "modern") {
    send({ id, error: { code: -32601, message: "Method not found" } });
  } else if (method === "server/discover") {
    const lasting = { resultType: "complete", ttlMs: 0, cacheScope: "private" };
    const supportedVersions = ["2026-07-28"];
    send({ id, result: { ...lasting, supportedVersions, capabilities: { tools: {} } } });
  } else if (method === "initialize") {
    const serverInfo = { name: "small", version: "1" };
    const capabilities = { tools: { listChanged: true } };
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities, serverInfo } });
  } else if (method === "tools/list") {
    send({ id, result: { tools } });
  } else if (method === "tools/call") {
    if (params.name === "die") process.exit(1);
    if (params.name === "grow") {
      tools.push(tool("fresh"));
      send({ method: "notifications/tools/list_changed" });
    }
    const echo = `${JSON.stringify(params.arguments)} ${"🍵".slice(0, 1)}`;
    const flood = params.name === "flood" ? "x".repeat(20_000_000) : "";
    const text = params.name === "echo" ? echo : `ran ${params.name}${flood}`;
    send({ id, result: { content: [{ type: "text", text }] } });
  }
}
