// @ts-check
// Sends a message to Porthole, through a binding that the page's own scripts cannot see.

/** @param {object} message */
export function report(message) {
  Reflect.get(globalThis, "portholeReport")(JSON.stringify(message));
}
