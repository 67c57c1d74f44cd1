// The UI's only way to the engine, the same in the window and under `porthole serve`.

import { connect } from "./connect";
import { desktopTransport } from "./desktop";
import { RequestError, type AppCommand } from "./transport";
import { webTransport } from "./web";

export { RequestError };

const transport = desktopTransport() ?? webTransport();
const connection = connect(transport);

/** Rejects with a `RequestError`. Input for the browser arrives in the order it was sent. */
export const request = connection.request;

/**
 * Follows a topic until the returned function is called. After a break it subscribes again: a
 * session resumes after the last record seen, and other topics begin again with their state.
 */
export const subscribe = connection.subscribe;

/** Says at once, and at each change, whether the subscriptions reach the engine. */
export const onConnection = connection.onConnection;

/** The browser's first frame that is newer than `after`. Rejects when `signal` aborts. */
export const nextFrame = transport.nextFrame;

export const hasNativePicker = transport.chooseFolder !== undefined;

/** Returns null when the user cancels, or where there is no native picker. */
export async function chooseFolder(): Promise<string | null> {
  return (await transport.chooseFolder?.()) ?? null;
}

/** Returns null outside the desktop app. */
export async function nextAppCommand(): Promise<AppCommand | null> {
  return (await transport.nextAppCommand?.()) ?? null;
}

/** Opens a link in the user's own browser or mail program. */
export async function openExternal(url: string): Promise<void> {
  if (!/^(https?|mailto):/i.test(url)) {
    throw new RequestError("bad_request", `Only web and mail links can be opened, not ${url}`);
  }
  await transport.openExternal(url);
}
