import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Call } from "./model.ts";

const RESOURCE = "https://api.openai.com/v1";
const PLAN_SCOPE = "chatgpt.tokens.use.direct";
const SCOPE = `openid profile email offline_access resource.invoke ${PLAN_SCOPE}`;
const REFUSED_FIELDS = `background conversation max_output_tokens max_tool_calls metadata moderation
  multi_agent previous_response_id prompt prompt_cache_retention safety_identifier temperature
  top_logprobs top_p truncation user`.split(/\s+/);
const newKeys = () => generateKeyPairSync("rsa", { modulusLength: 2048 });
const KEYS = newKeys();

type Fields = Partial<Record<string, string>>;

interface Item {
  type?: string;
  role?: string;
  name?: string;
  namespace?: string;
  tools?: Item[];
}

interface ResponsesRequest {
  store?: boolean;
  stream?: boolean;
  input: Item[];
  tools?: Item[];
}

/** An error's `code` comes as a status, or with none in the middle of the stream. */
export type Step = { text: string } | { call: Call } | { code: string; status?: number };

/** What the user in the browser, or OpenAI, does differently in the next sign-in. */
export type Twist =
  | "declines"
  | "withholds the plan"
  | "has a free account"
  | "forges the signature"
  | { claims: object };

class Refusal extends Error {
  readonly status: number;

  constructor(status: number, code: string) {
    super(code);
    this.status = status;
  }
}

/**
 * OpenAI's sign-in and the API behind a ChatGPT plan, as developers.openai.com/siwc describes them.
 * Each request that breaks a rule of those pages is refused, and noted in `faults`.
 */
export class OpenAi {
  readonly faults: string[] = [];
  readonly steps: Step[] = [];
  readonly requests: ResponsesRequest[] = [];
  readonly authorizations: Fields[] = [];
  /** Every token that was ever issued. */
  readonly secrets: string[] = [];
  readonly clients = new Set<string>();
  readonly accessTokens = new Set<string>();
  /** Those that still work, each with its client. */
  readonly refreshTokens = new Map<string, string>();
  email = "ada@example.com";
  tokenLife = 3600;
  refreshes = 0;
  twist?: Twist;
  signInIsDown = false;
  /** A renewal answers only after this, though its token has rotated by then. */
  onRefresh?: () => Promise<unknown>;
  private readonly codes = new Map<string, Fields>();
  private readonly usedRefreshTokens = new Set<string>();
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch((error: unknown) => {
      const { status, message } = error instanceof Refusal ? error : new Refusal(500, "broken");
      // A server may quote the token that it refuses.
      const detail = `Refused: ${request.headers.authorization ?? ""}`;
      sendJson(response, { error: { code: message, message: detail } }, status);
    });
  });

  static async start(): Promise<OpenAi> {
    const openAi = new OpenAi();
    await once(openAi.server.listen(0, "127.0.0.1"), "listening");
    return openAi;
  }

  get origin(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get config() {
    return { chatgpt: { options: { baseURL: `${this.origin}/v1`, issuer: this.origin } } };
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private demand(holds: unknown, rule: string): asserts holds {
    if (holds) return;
    this.faults.push(rule);
    throw new Refusal(400, "invalid_request");
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = new URL(request.url ?? "", this.origin);
    const body = await text(request);
    if (pathname.startsWith("/v1/")) {
      const token = request.headers.authorization?.replace("Bearer ", "") ?? "";
      if (!this.accessTokens.has(token)) throw new Refusal(401, "invalid_token");
    } else if (this.signInIsDown) {
      throw new Refusal(503, "unavailable");
    } else if (request.method === "POST") {
      const isForm = request.headers["content-type"] === "application/x-www-form-urlencoded";
      this.demand(isForm, "the sign-in takes forms");
    }
    const form = () => Object.fromEntries(new URLSearchParams(body));
    switch (pathname) {
      case "/.well-known/openid-configuration":
        return sendJson(response, {
          issuer: this.origin,
          authorization_endpoint: `${this.origin}/authorize`,
          token_endpoint: `${this.origin}/token`,
          revocation_endpoint: `${this.origin}/revoke`,
          jwks_uri: `${this.origin}/keys`,
        });
      case "/keys":
        return sendJson(response, {
          keys: [{ ...KEYS.publicKey.export({ format: "jwk" }), kid: "one" }],
        });
      case "/authorize":
        response.writeHead(302, { location: this.authorize(Object.fromEntries(searchParams)) });
        return void response.end();
      case "/token":
        return sendJson(response, await this.grant(form()));
      case "/revoke":
        this.revoke(form());
        return void response.end();
      case "/v1/models":
        return sendJson(response, { models: MODELS });
      case "/v1/responses":
        return this.respond(JSON.parse(body) as ResponsesRequest, response);
      default:
        throw new Refusal(404, "not_found");
    }
  }

  private authorize(query: Fields): string {
    this.authorizations.push(query);
    const { client_id: asked = "", redirect_uri: back = "", ext_agent_host_id: host } = query;
    const isNew = asked === "dynamic_agent_client";
    this.demand(isNew || this.clients.has(asked), "the client is known");
    this.demand(isNew === "agent_name_hint" in query, "only a new client has a name");
    this.demand(/^urn:uuid:[\da-f-]{36}$/.test(host ?? ""), "the host has an id");
    this.demand(host === this.authorizations[0]?.ext_agent_host_id, "the host keeps its id");
    this.demand(/^http:\/\/127\.0\.0\.1:\d+\/auth\/callback$/.test(back), "the way back is fixed");
    this.demand(query.scope === SCOPE && query.resource === RESOURCE, "the scope is whole");
    this.demand(query.response_type === "code", "the flow is that of a code");
    this.demand(query.code_challenge_method === "S256", "PKCE hashes");
    for (const field of ["state", "nonce", "code_challenge"]) {
      const uses = this.authorizations.filter((other) => other[field] === query[field]);
      this.demand(query[field] && uses.length === 1, `each attempt has its own ${field}`);
    }
    const url = new URL(back);
    url.searchParams.set("state", query.state ?? "");
    if (this.twist === "declines") return `${url.href}&error=access_denied`;
    const [client, code] = [isNew ? `oaiapp_${randomUUID()}` : asked, randomUUID()];
    this.clients.add(client);
    this.codes.set(code, { ...query, client_id: client });
    return `${url.href}&code=${code}${isNew ? `&client_id=${client}` : ""}`;
  }

  private async grant(form: Fields): Promise<object> {
    const { client_id: client = "", code = "", code_verifier: verifier = "" } = form;
    this.demand(this.clients.has(client), "tokens go to an issued client");
    this.demand(form.resource === RESOURCE, "tokens are for the API");
    if (form.grant_type === "refresh_token") return this.refresh(client, form);
    const asked = this.codes.get(code);
    this.demand(form.grant_type === "authorization_code", "the grant is known");
    this.demand(this.codes.delete(code) && asked?.client_id === client, "a code works once");
    this.demand(form.redirect_uri === asked.redirect_uri, "the way back is the same");
    const challenge = createHash("sha256").update(verifier).digest("base64url");
    this.demand(verifier.length >= 43 && challenge === asked.code_challenge, "PKCE holds");
    if (this.twist === "has a free account") throw new Refusal(400, "invalid_grant");
    const scope = this.twist === "withholds the plan" ? SCOPE.replace(PLAN_SCOPE, "") : SCOPE;
    return { ...this.issue(client), scope, id_token: this.idToken(client, asked.nonce) };
  }

  private async refresh(client: string, form: Fields): Promise<object> {
    const token = form.refresh_token ?? "";
    this.demand(!("scope" in form), "a renewal keeps its scope");
    this.demand(!this.usedRefreshTokens.has(token), "a refresh token works once");
    if (this.refreshTokens.get(token) !== client) throw new Refusal(400, "invalid_grant");
    this.refreshTokens.delete(token);
    this.usedRefreshTokens.add(token);
    this.refreshes++;
    await this.onRefresh?.();
    return { ...this.issue(client), scope: SCOPE };
  }

  private revoke({ token = "", token_type_hint: hint, client_id: client }: Fields): void {
    const isOwn = hint === "refresh_token" && this.refreshTokens.get(token) === client;
    this.demand(isOwn, "a client revokes its newest refresh token");
    this.refreshTokens.delete(token);
  }

  private issue(client: string) {
    const [access_token, refresh_token] = [`access-${randomUUID()}`, `refresh-${randomUUID()}`];
    this.secrets.push(access_token, refresh_token);
    this.accessTokens.add(access_token);
    this.refreshTokens.set(refresh_token, client);
    return { access_token, refresh_token, token_type: "Bearer", expires_in: this.tokenLife };
  }

  private idToken(aud: string, nonce?: string): string {
    const { origin: iss, email, twist } = this;
    const iat = Math.floor(Date.now() / 1000);
    const usual = { iss, aud: [aud], sub: `user-${email}`, email, nonce, iat, exp: iat + 3600 };
    const claims = { ...usual, ...(typeof twist === "object" ? twist.claims : {}) };
    const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");
    const signed = [{ alg: "RS256", kid: "one" }, claims].map(encode).join(".");
    const { privateKey } = twist === "forges the signature" ? newKeys() : KEYS;
    const signature = sign("sha256", Buffer.from(signed), privateKey).toString("base64url");
    this.secrets.push(signature);
    return `${signed}.${signature}`;
  }

  private respond(request: ResponsesRequest, response: ServerResponse): void {
    const { input, tools = [] } = request;
    this.requests.push(request);
    this.demand(request.store === false && request.stream, "it streams, and stores nothing");
    for (const field of REFUSED_FIELDS) this.demand(!(field in request), `${field} is left out`);
    this.demand(!input.some(({ role }) => role === "system"), "no message is the system's");
    this.demand(
      tools.every(({ type }) => type === "namespace"),
      "tools are in a namespace",
    );
    const namespaceOf = (name?: string) =>
      tools.find((namespace) => namespace.tools?.some((tool) => tool.name === name))?.name;
    for (const call of input.filter(({ type }) => type === "function_call")) {
      this.demand(call.namespace === namespaceOf(call.name), "a call goes back as it came");
    }

    const step = this.steps.shift() ?? { text: "Done." };
    const send = (event: object) => response.write(`data: ${JSON.stringify(event)}\n\n`);
    if ("code" in step && step.status) throw new Refusal(step.status, step.code);
    // The real stream has no Content-Type either.
    send({ type: "response.metadata" });
    if ("code" in step) {
      send({ type: "response.failed", response: { error: { code: step.code, message: "No." } } });
      return void response.end();
    }
    if ("text" in step) {
      send({ type: "response.output_text.delta", delta: step.text });
    } else {
      const { name, args } = step.call;
      const call = {
        call_id: `call_${randomUUID().slice(0, 23)}`,
        arguments: JSON.stringify(args),
      };
      const item = { type: "function_call", name, namespace: namespaceOf(name), ...call };
      send({ type: "response.output_item.done", item });
    }
    send({ type: "response.completed", response: { status: "completed", output: [] } });
    response.end();
  }
}

const abilities = { context_window: 272_000, input_modalities: ["text", "image"] };
const MODELS = [
  { slug: "reviewer", visibility: "hide", ...abilities },
  { slug: "gpt-next", visibility: "list", ...abilities },
  { slug: "gpt-6.2-sol", visibility: "list", ...abilities },
];

function sendJson(response: ServerResponse, body: object, status = 200): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
