// @ts-check
// Reads a paused function's variables. It runs in the page's own world, and calls no getter but
// those through which a Vue template reads its state.

/** @typedef {Record<string, unknown>} Scope */

/**
 * @param {{ paths: string[], names: string[], own: number }} wanted The property paths to read,
 *   the outer variables to read, and how many of the scopes are the function's own.
 * @param {unknown} returned
 * @param {unknown} self
 * @param {Scope[]} scopes The innermost is first.
 */
export function readVariables({ paths, names, own }, returned, self, ...scopes) {
  const MAX_VARIABLES = 16;
  const MAX_DEPTH = 3;
  const MAX_ITEMS = 20;
  const MAX_STRING = 2000;
  const SECRET = /passw|secret|token|api_?key|authorization|cookie|credential/i;
  const GENERATED = /^(_\w*|\$(setup|props|data|options|event)|\w*__WEBPACK_\w*)$/;
  let budget = 0;

  /** What has no JSON form is marked by an empty key. @param {string} text */
  const literal = (text) => ({ "": text });

  /**
   * @param {object} object
   * @param {string} key
   * @returns {unknown}
   */
  const field = (object, key) => Object.getOwnPropertyDescriptor(object, key)?.value;

  /** @param {unknown} value */
  function unwrap(value) {
    const isRef = typeof value === "object" && value && field(value, "__v_isRef") === true;
    return isRef ? field(value, "_value") : value;
  }

  /**
   * @param {string} name
   * @param {unknown} given
   * @param {number} depth
   * @returns {unknown}
   */
  function plain(name, given, depth) {
    const value = unwrap(given);
    budget -= 1;
    if (typeof value === "string") {
      if (value && SECRET.test(name)) return literal("[hidden]");
      // A string that was cut could hold half of a secret, which no filter would know.
      return value.length > MAX_STRING ? literal(`(${value.length} characters)`) : value;
    }
    if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value;
    if (typeof value === "function") return literal("function");
    if (typeof value !== "object") return literal(String(value));
    if (value instanceof Date) return literal(value.toJSON() ?? "Invalid Date");
    if (value instanceof Element) return literal(`<${value.localName}>`);
    if (field(value, "$$typeof") || field(value, "__v_isVNode")) return literal("(markup)");
    if (value instanceof Error) return plain(name, `${value.name}: ${value.message}`, depth);
    if (value instanceof Promise) return literal("Promise");
    if (value instanceof EventTarget || value instanceof Event || field(value, "nativeEvent")) {
      return literal(value.constructor.name);
    }
    if (value instanceof Storage) return literal("Storage");
    const isList = Array.isArray(value) || value instanceof Set || value instanceof Map;
    if (depth === MAX_DEPTH || budget < 0) return literal(isList ? "[…]" : "{…}");
    if (isList) {
      const all = Array.isArray(value) ? value : [...value];
      const nameOf = (/** @type {unknown} */ item) =>
        value instanceof Map && Array.isArray(item) ? String(item[0]) : name;
      const items = all.slice(0, MAX_ITEMS).map((item) => plain(nameOf(item), item, depth + 1));
      return all.length > MAX_ITEMS ? [...items, literal(`… ${all.length} in all`)] : items;
    }
    const keys = Object.keys(value).filter((key) => key && isData(field(value, key)));
    const entry = (/** @type {string} */ key) => [key, plain(key, field(value, key), depth + 1)];
    return Object.fromEntries(keys.slice(0, MAX_ITEMS).map(entry));
  }

  /** @param {unknown} value */
  function isData(value) {
    return value !== undefined && typeof value !== "function";
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  function read(name, value) {
    budget = 150;
    try {
      return plain(name, value, 0);
    } catch {
      return literal("(unreadable)");
    }
  }

  /**
   * @param {string} name
   * @returns {[unknown] | undefined}
   */
  function lookUp(name) {
    if (name === "this") return [self];
    const scope = scopes.find((it) => Object.hasOwn(it, name));
    if (scope) return [field(scope, name)];
    for (const holder of ["$setup", "$props", "$data", "$options", "_ctx"]) {
      const state = scopes.find((it) => Object.hasOwn(it, holder))?.[holder];
      if (typeof state === "object" && state && name in state) return [Reflect.get(state, name)];
    }
    return undefined;
  }

  /**
   * Functions, modules, components and objects of methods say nothing about the data.
   * @param {unknown} value
   */
  function isCode(value) {
    if (typeof value !== "object" || !value) return typeof value === "function";
    if (Object.prototype.toString.call(value) === "[object Module]") return true;
    if (Array.isArray(value)) return false;
    const keys = Object.keys(value).slice(0, MAX_ITEMS);
    const isComponent = ["setup", "render"].some((key) => typeof field(value, key) === "function");
    const hasOnlyMethods = keys.length > 0 && !keys.some((key) => isData(field(value, key)));
    return isComponent || hasOnlyMethods || field(value, "$$typeof") !== undefined;
  }

  /** @type {Map<string, unknown>} */
  const found = new Map();

  /** @param {string} path */
  function add(path) {
    const [root = "", ...keys] = path.split(".");
    const start = GENERATED.test(root) ? undefined : lookUp(root);
    if (!start) return;
    let [value, name] = [unwrap(start[0]), root];
    for (const key of keys) {
      if (typeof value !== "object" || !value) break;
      // The path stops before a method or a getter. A property that is missing is worth showing.
      if (key in value && !Object.getOwnPropertyDescriptor(value, key)?.writable) break;
      if (typeof field(value, key) === "function" || value instanceof Node) break;
      if (key === "value" && value === unwrap(start[0]) && value !== start[0]) continue;
      [value, name] = [unwrap(field(value, key)), `${name}.${key}`];
    }
    const isAsked = paths.includes(path);
    if (name === "this" || isCode(value) || (value === undefined && !isAsked)) return;
    if (found.size < MAX_VARIABLES && !found.has(name)) found.set(name, read(name, value));
  }

  const locals = scopes.slice(0, own).flatMap((scope) => Object.keys(scope));
  for (const path of [...paths, ...locals, ...names]) {
    try {
      add(path);
    } catch {
      // A proxy or a template's getter threw, so this one is left out.
    }
  }
  return { returned: read("", returned), variables: [...found] };
}
