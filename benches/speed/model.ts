import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Call {
  name: string;
  args: Record<string, unknown>;
}

/** One call, several, or nothing to end the turn. */
type Reply = Call | Call[] | undefined;

/** Gives the next reply from the results of the calls before it. */
export type Script = (results: string[]) => Reply | Promise<Reply>;

export interface Exchange {
  arrived: number;
  answered: number;
  tokens: number;
  pictures: number;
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

const INLINE_PICTURE = /data:image\/\w+;base64,([A-Za-z0-9+/=]+)/g;
/** Anthropic's rule. Other providers charge about as much. */
const PIXELS_PER_TOKEN = 750;

function tokensInRequest(json: string): number {
  const pictures = [...json.matchAll(INLINE_PICTURE)].map(([, data = ""]) => data);
  const pixels = pictures.reduce((sum, data) => sum + pixelsIn(Buffer.from(data, "base64")), 0);
  return tokensIn(json.replace(INLINE_PICTURE, "")) + Math.round(pixels / PIXELS_PER_TOKEN);
}

function pixelsIn(picture: Buffer): number {
  const isPng = picture.toString("latin1", 1, 4) === "PNG";
  if (isPng) return picture.readUInt32BE(16) * picture.readUInt32BE(20);
  // A JPEG is a row of segments, each with its length. That of the frame has the size.
  let segment = 2;
  while (![0xffc0, 0xffc2].includes(picture.readUInt16BE(segment))) {
    segment += 2 + picture.readUInt16BE(segment + 2);
  }
  return picture.readUInt16BE(segment + 5) * picture.readUInt16BE(segment + 7);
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
      send(response, [message("Failed.")], 0);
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
    const tokens = tokensInRequest(json);
    const pictures = json.match(INLINE_PICTURE)?.length ?? 0;
    // A request for a title offers no tools, and is no step.
    if (!body.tools?.length) return send(response, [message("A title")], tokens);

    const results = resultsIn(body);
    const calls = [(await this.script(results)) ?? []].flat();
    this.exchanges.push({ arrived, answered: performance.now(), tokens, pictures, results });
    send(response, calls.length > 0 ? calls.map(functionCall) : [message("Done.")], tokens);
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

function send(response: ServerResponse, items: Item[], tokens: number): void {
  const head = { id: randomUUID(), created_at: 0, model: "instant" };
  const usage = { input_tokens: tokens, output_tokens: 1, total_tokens: tokens + 1 };
  const events = [
    { type: "response.created", response: head },
    ...items.flatMap(({ empty, whole }, output_index) => [
      { type: "response.output_item.added", output_index, item: empty },
      { type: "response.output_item.done", output_index, item: whole },
    ]),
    { type: "response.completed", response: { ...head, status: "completed", usage } },
  ];
  const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" }).end(stream.join(""));
}
