// @ts-check

/**
 * Writes out the result of the agent's expression. This one runs in the page's own world.
 * @this {unknown}
 * @param {number} maxChars
 */
export async function serialize(maxChars) {
  const result = await (typeof this === "function" ? this() : this);
  if (typeof result === "string") return result.slice(0, maxChars);
  /** @type {object[]} */
  const path = [];
  let budget = maxChars;

  /**
   * @this {object}
   * @param {string} key
   * @param {unknown} value
   */
  function plain(key, value) {
    budget -= key.length + (typeof value === "string" ? value.length : 4);
    if (budget < 0) return typeof value === "string" ? value.slice(0, maxChars) : undefined;
    if (typeof value === "bigint" || typeof value === "symbol") return String(value);
    if (typeof value === "function") return `[function ${value.name}]`;
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Error) return String(value);
    if (value instanceof Element) return value.outerHTML.replace(/^(.{500}).+/s, "$1…");
    if (value instanceof Node || value instanceof Window) return String(value);
    path.length = path.lastIndexOf(this) + 1;
    if (path.includes(value)) return "[circular]";
    const listed = Symbol.iterator in value && !Array.isArray(value);
    const written = listed ? [.../** @type {Iterable<unknown>} */ (value)] : value;
    path.push(value, written);
    return written;
  }

  return (JSON.stringify(result, plain) ?? "undefined").slice(0, maxChars);
}
