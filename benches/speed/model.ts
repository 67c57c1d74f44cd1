import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Call {
  name: string;
  args: Record<string, unknown>;
}

/** Gives the next call from the results of those before it, or nothing to end the turn. */
export type Script = (results: string[]) => Call | undefined | Promise<Call | undefined>;

export interface Exchange {
  arrived: number;
  answered: number;
  tokens: number;
  results: string[];
}

interface Request {
  tools?: unknown[];
  input: { type?: string; output?: string | { text?: string }[] }[];
}

/** No product's tokenizer is favoured by counting four characters as a token. */
export function tokensIn(words: string): number {
  return Math.round(words.length / 4);
}

/** A model that answers at once. It speaks OpenAI's Responses protocol, which every agent has. */
export class InstantModel {
  readonly exchanges: Exchange[] = [];
  /** What the script threw. The turn then ends. */
  failure?: unknown;
  private readonly script: Script;
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch((error: unknown) => {
      this.failure ??= error;
      send(response, message("Failed."), 0);
    });
  });

  private constructor(script: Script) {
    this.script = script;
  }

  static async start(script: Script): Promise<InstantModel> {
    const model = new InstantModel(script);
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  get baseUrl(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method !== "POST") return void response.writeHead(404).end();
    const json = await text(request);
    const arrived = performance.now();
    const body = JSON.parse(json) as Request;
    const tokens = tokensIn(json);
    // A request for a title offers no tools, and is no step.
    if (!body.tools?.length) return send(response, message("A title"), tokens);

    const results = resultsIn(body);
    const call = await this.script(results);
    this.exchanges.push({ arrived, answered: performance.now(), tokens, results });
    send(response, call ? functionCall(call) : message("Done."), tokens);
  }
}

function resultsIn({ input }: Request): string[] {
  return input
    .filter((item) => item.type === "function_call_output")
    .map(({ output = "" }) =>
      typeof output === "string" ? output : output.map((part) => part.text ?? "").join("\n"),
    );
}

/** One item of a reply, as it is announced and as it ends. */
interface Item {
  empty: object;
  whole: object;
}

function message(words: string): Item {
  const head = { type: "message", id: randomUUID(), role: "assistant" };
  const content = [{ type: "output_text", text: words, annotations: [] }];
  return { empty: { ...head, content: [] }, whole: { ...head, content } };
}

function functionCall({ name, args }: Call): Item {
  const head = { type: "function_call", id: randomUUID(), call_id: randomUUID(), name };
  return {
    empty: { ...head, arguments: "" },
    whole: { ...head, arguments: JSON.stringify(args), status: "completed" },
  };
}

function send(response: ServerResponse, { empty, whole }: Item, tokens: number): void {
  const head = { id: randomUUID(), created_at: 0, model: "instant" };
  const usage = { input_tokens: tokens, output_tokens: 1, total_tokens: tokens + 1 };
  const events = [
    { type: "response.created", response: head },
    { type: "response.output_item.added", output_index: 0, item: empty },
    { type: "response.output_item.done", output_index: 0, item: whole },
    { type: "response.completed", response: { ...head, status: "completed", usage } },
  ];
  const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" }).end(stream.join(""));
}
