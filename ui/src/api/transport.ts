import type { ErrorCode, Failure, Topic, Update } from "./protocol";

/** A failure from the engine, or `disconnected` when the engine could not be reached. */
export class RequestError extends Error {
  override readonly name = "RequestError";
  readonly code: ErrorCode | "disconnected";

  constructor(code: ErrorCode | "disconnected", message: string) {
    super(message);
    this.code = code;
  }
}

export function isFailure(value: unknown): value is Failure {
  return typeof value === "object" && value !== null && "code" in value && "message" in value;
}

export interface Subscription {
  topic: Topic;
  afterSeq: number;
  onUpdate: (update: Update) => void;
  signal: AbortSignal;
}

/** What the desktop asks of the page: a folder from a second launch, or a choice in the native menu. */
export type AppCommand = { type: "open"; path: string } | { type: "run"; command: string };

/** A way to reach the engine. Whatever the engine refuses rejects with a `RequestError`. */
export interface Transport {
  request: (method: string, params: unknown) => Promise<unknown>;
  /** Resolves when the stream has ended, broken or been aborted. */
  follow: (subscription: Subscription) => Promise<void>;
  nextFrame: (after: number, signal: AbortSignal) => Promise<ArrayBuffer>;
  openExternal: (url: string) => Promise<void>;
  nextAppCommand?: () => Promise<AppCommand | null>;
  chooseFolder?: () => Promise<string | null>;
}
