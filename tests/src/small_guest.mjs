// An agent that speaks the Agent Client Protocol. A line of its prompt that is a JSON list holds its
// steps. Without one, it repeats what it was told.

import { execSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";

const waiting = new Map();
let session, opening, server, lastId = 0;
let cancel = () => {};

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (sessionUpdate, fields) =>
  send({ method: "session/update", params: { sessionId: session, update: { sessionUpdate, ...fields } } });
const say = (text) => update("agent_message_chunk", { content: { type: "text", text } });

async function isAllowed(toolCall) {
  const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, name: kind, optionId: kind }));
  const id = `ask-${++lastId}`;
  send({ id, method: "session/request_permission", params: { sessionId: session, toolCall, options } });
  const { outcome } = await new Promise((resolve) => waiting.set(id, resolve));
  return outcome.optionId === "allow_once";
}

const steps = {
  say,
  fail: (error) => Promise.reject(error),
  print: (line) => console.log(line),
  hang: () => new Promise(() => {}),
  untilCancelled: () => new Promise((resolve) => (cancel = resolve)),
  shell: (command) => void execSync(command),
  todo: (content) => update("plan", { entries: [{ content, priority: "high", status: "pending" }] }),
  plan: (plan) => isAllowed({ toolCallId: "plan", kind: "switch_mode", rawInput: { plan } }),
  die(words) {
    console.error(words);
    process.exit(3);
  },
  open: (toolCallId) => update("tool_call", { toolCallId, title: toolCallId, status: "in_progress" }),
  close: (toolCallId) => update("tool_call_update", { toolCallId, status: "completed" }),
  async run(command) {
    const call = { toolCallId: `call-${++lastId}`, title: command, kind: "execute", rawInput: { command } };
    update("tool_call", call);
    const allowed = await isAllowed({ toolCallId: call.toolCallId });
    const rawOutput = allowed ? execSync(`(${command}) 2>&1 || true`, { encoding: "utf8" }) : "";
    update("tool_call_update", { ...call, status: allowed ? "completed" : "failed", rawOutput });
  },
  unasked(command) {
    const call = { toolCallId: `call-${++lastId}`, kind: "execute", rawInput: { command } };
    update("tool_call", { ...call, title: command, status: "completed" });
  },
  async tool([name, args]) {
    const env = { ...process.env, ...Object.fromEntries(server.env.map((it) => [it.name, it.value])) };
    const bridge = spawn(server.command, server.args, { env });
    const replies = createInterface(bridge.stdout)[Symbol.asyncIterator]();
    const tell = (message) => bridge.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
    const clientInfo = { name: "small", version: "1" };
    tell({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
    await replies.next();
    tell({ method: "notifications/initialized" });
    tell({ id: 2, method: "tools/call", params: { name, arguments: args } });
    say(JSON.parse((await replies.next()).value).result.content[0].text);
    bridge.stdin.end();
  },
};

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
  "session/new"({ mcpServers }) {
    [session, opening, server] = [String(Math.random()), "new", mcpServers[0]];
    return { sessionId: session };
  },
  "session/load"({ sessionId, mcpServers }) {
    [session, opening, server] = [sessionId, "loaded", mcpServers[0]];
    say("A replay of the past.");
    return {};
  },
  async "session/prompt"({ prompt }) {
    const text = prompt.map((block) => block.text).join("\n");
    const script = text.split("\n").find((line) => line.startsWith("[{"));
    if (!script) say(`In a ${opening} session: ${text}`);
    for (const step of JSON.parse(script ?? "[]")) {
      const [[name, argument]] = Object.entries(step);
      await steps[name](argument);
      if (name === "untilCancelled") return { stopReason: "cancelled" };
    }
    return { stopReason: "end_turn" };
  },
  "session/cancel": () => void setTimeout(() => cancel()),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) waiting.get(id)(result);
  else {
    Promise.resolve(methods[method](params)).then(
      (result) => id && send({ id, result }),
      (error) => send({ id, error }),
    );
  }
}
