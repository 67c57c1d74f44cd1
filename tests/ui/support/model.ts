import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface Call {
  name: string;
  args: object;
}

export interface Reply {
  reasoning?: string;
  text?: string;
  calls?: Call[];
  /** Streamed after `text`, as slowly as the test likes. */
  more?: AsyncIterable<string>;
  /** An HTTP error in place of a reply. */
  error?: { status: number; message: string };
}

/** A function gets the text of the request's last message, such as a tool's result, and of all. */
export type Step = Reply | ((lastMessage: string, messages: string[]) => Reply);

interface ChatRequest {
  messages: { role: string; content: string | null | { type: string; text?: string }[] }[];
  tools?: unknown[];
}

export const MODEL = "coder";

export function call(name: string, args: object): Reply {
  return { calls: [{ name, args }] };
}

/** A model that speaks `openai-chat` from a script. With no step left, a request waits for one. */
export class ScriptedModel {
  readonly requests: ChatRequest[] = [];
  /** The messages of each request that offered no tools. */
  readonly plainRequests: string[][] = [];
  /** When set, requests with any other key are refused. */
  key?: string;
  private readonly steps: Step[] = [];
  private readonly script = new EventEmitter();
  private readonly server = createServer((request, response) => {
    void this.answer(request, response);
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  /** Any other path on this origin gives 404. */
  get baseUrl(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  /** A `porthole.json` that uses this model. */
  get config() {
    const coder = {
      limit: { context: 100_000, output: 4096 },
      modalities: { input: ["text", "image"], output: ["text"] },
    };
    const options = { baseURL: this.baseUrl };
    const local = { protocol: "openai-chat", options, models: { [MODEL]: coder } };
    return { model: `local/${MODEL}`, provider: { local } };
  }

  reply(...steps: Step[]): void {
    this.steps.push(...steps);
    this.script.emit("step");
  }

  /** Drops the steps that no request took. */
  forget(): void {
    this.steps.length = 0;
  }

  /** The text of each message in the newest request. A picture reads as `[image]`. */
  messages(): string[] {
    return textsOf(this.requests.at(-1) ?? { messages: [] });
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!request.url?.startsWith("/v1/")) return refuse(response, 404, "Not found");
    if (this.key && request.headers.authorization !== `Bearer ${this.key}`) {
      return refuse(response, 401, "Incorrect API key");
    }
    if (request.method === "GET") return sendJson(response, 200, { data: [{ id: MODEL }] });

    const body = (await json(request)) as ChatRequest;
    // A test of the connection offers no tools, and takes no step of the script.
    if (!body.tools?.length) {
      this.plainRequests.push(textsOf(body));
      return stream(response, { text: "OK" }, 0);
    }
    this.requests.push(body);
    while (this.steps.length === 0) await once(this.script, "step");
    const step = response.destroyed ? undefined : this.steps.shift();
    if (!step) return;
    const texts = textsOf(body);
    const reply = typeof step === "function" ? step(texts.at(-1) ?? "", texts) : step;
    if (reply.error) return refuse(response, reply.error.status, reply.error.message);
    await stream(response, reply, this.requests.length);
  }
}

function textsOf({ messages }: ChatRequest): string[] {
  return messages.map(({ content }) =>
    Array.isArray(content)
      ? content.map((part) => part.text ?? "[image]").join("\n")
      : (content ?? ""),
  );
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function refuse(response: ServerResponse, status: number, message: string): void {
  sendJson(response, status, { error: { message } });
}

async function stream(response: ServerResponse, reply: Reply, step: number): Promise<void> {
  const send = (chunk: object) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  const sendDelta = (delta: object) => send({ choices: [{ index: 0, delta }] });

  response.writeHead(200, { "content-type": "text/event-stream" });
  if (reply.reasoning) sendDelta({ reasoning_content: reply.reasoning });
  if (reply.text) sendDelta({ content: reply.text });
  for await (const content of reply.more ?? []) sendDelta({ content });
  for (const [index, { name, args }] of (reply.calls ?? []).entries()) {
    const invocation = { name, arguments: JSON.stringify(args) };
    const id = `call_${step}_${index}`;
    sendDelta({ tool_calls: [{ index, id, type: "function", function: invocation }] });
  }
  send({
    choices: [{ index: 0, delta: {}, finish_reason: reply.calls ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: 17_900, completion_tokens: 100 },
  });
  response.end("data: [DONE]\n\n");
}
