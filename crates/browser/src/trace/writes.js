// @ts-check
// Notes when and from where a page changes its elements. It runs in the page's own world, during a
// trace only, since that is where the page's calls can be seen.

/** @typedef {{ at: number, error: Error }} Write */

/** Wraps the ways to write to an element, and leaves a function that tells of the last write. */
export function watchWrites() {
  const KEY = Symbol.for("porthole.describe");
  if (KEY in globalThis) return;
  const STACK_DEPTH = 14;
  const MAX_TEXT = 2000;
  /** @type {WeakMap<Node, Write>} */
  const writes = new WeakMap();
  /** @type {WeakMap<Node, Write>} */
  const replacements = new WeakMap();
  /** @type {WeakMap<Node, number>} */
  const changes = new WeakMap();
  // Pages replace the clock, and the stack's limit is not in the standard types.
  const now = Date.now;
  const errors = /** @type {{ stackTraceLimit: number }} */ (/** @type {unknown} */ (Error));

  /**
   * @param {WeakMap<Node, Write>} log
   * @param {unknown} node
   */
  function note(log, node) {
    if (!(node instanceof Node)) return;
    const limit = errors.stackTraceLimit;
    errors.stackTraceLimit = STACK_DEPTH;
    log.set(node, { at: now(), error: new Error() });
    errors.stackTraceLimit = limit;
  }

  /**
   * @param {object} prototype
   * @param {string} name
   * @param {WeakMap<Node, Write>} log
   */
  function wrapSetter(prototype, name, log = writes) {
    const descriptor = Object.getOwnPropertyDescriptor(prototype, name);
    const set = descriptor?.set;
    if (!set) return;
    Object.defineProperty(prototype, name, {
      ...descriptor,
      set(value) {
        note(log, this);
        set.call(this, value);
      },
    });
  }

  /**
   * @param {object} prototype
   * @param {string} name
   * @param {(self: unknown, args: unknown[], result: unknown) => void} after
   */
  function wrapMethod(prototype, name, after) {
    /** @type {ProxyHandler<(...args: unknown[]) => unknown>} */
    const handler = {
      apply(method, self, args) {
        const result = Reflect.apply(method, self, args);
        after(self, args, result);
        return result;
      },
    };
    Reflect.set(prototype, name, new Proxy(Reflect.get(prototype, name), handler));
  }

  wrapSetter(Node.prototype, "textContent");
  wrapSetter(Node.prototype, "nodeValue");
  wrapSetter(CharacterData.prototype, "data");
  wrapSetter(HTMLElement.prototype, "innerText");
  wrapSetter(Element.prototype, "innerHTML", replacements);
  for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement, HTMLOutputElement]) {
    wrapSetter(prototype, "value");
  }
  wrapMethod(Document.prototype, "createTextNode", (_self, _args, node) => note(writes, node));
  for (const name of ["append", "prepend", "replaceChildren", "insertAdjacentText"]) {
    wrapMethod(Element.prototype, name, (self, args) => {
      if (args.some((it) => typeof it !== "object")) note(writes, self);
    });
  }

  // These add nodes that only the observer can name, so its records are taken at once.
  const observer = new MutationObserver((records) => records.forEach(noteChange));
  wrapMethod(Element.prototype, "insertAdjacentHTML", (self) => {
    const records = observer.takeRecords();
    records.forEach(noteChange);
    if (!(self instanceof Node) || !self.isConnected) return;
    records.at(-1)?.addedNodes.forEach((node) => note(replacements, node));
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true });

  /** @param {MutationRecord} record */
  function noteChange({ type, target, addedNodes }) {
    if (type === "characterData") changes.set(target, now());
    addedNodes.forEach((node) => changes.set(node, now()));
  }

  /** @param {Node} node */
  function* around(node) {
    /** @type {Node | null} */
    let next = node;
    for (; next; next = next instanceof ShadowRoot ? next.host : next.parentNode) yield next;
  }

  /** @param {Node} node */
  function* inside(node) {
    const walker = document.createTreeWalker(node);
    yield node;
    while (walker.nextNode()) yield walker.currentNode;
  }

  /**
   * @param {Node[]} nodes
   * @param {WeakMap<Node, Write>} log
   */
  function newest(nodes, log) {
    const found = nodes.flatMap((node) => log.get(node) ?? []);
    return found.sort((one, other) => one.at - other.at).at(-1);
  }

  /** @param {Element} element */
  function textOf(element) {
    if (element instanceof HTMLInputElement) {
      return element.type === "password" ? "" : element.value;
    }
    if (element instanceof HTMLTextAreaElement) return element.value;
    // The program's own value has the letter case from before CSS changed it.
    const isAsWritten = getComputedStyle(element).textTransform === "none";
    return element instanceof HTMLElement && isAsWritten
      ? element.innerText
      : (element.textContent ?? "");
  }

  /** @param {Element} element */
  function describe(element) {
    const [own, outer] = [[...inside(element)], [...around(element)]];
    const write = newest(own, writes) ?? newest(own, replacements) ?? newest(outer, replacements);
    const times = [...own, ...outer].map((node) => changes.get(node) ?? 0);
    const row = element.closest("tr, li, article, [role=row]") ?? element.parentElement ?? element;
    // A text that was cut could hold half of a secret, which no filter would know.
    const whole = (/** @type {string} */ text) => (text.length > MAX_TEXT ? "" : text);
    const frameworkKey = /^__(react|vue|vnode|ngContext|svelte)/;
    return {
      text: whole(textOf(element)),
      surroundings: whole(textOf(row)),
      changedAt: times.reduce((last, time) => Math.max(last, time), write?.at ?? 0),
      stack: write ? String(write.error.stack) : "",
      isRendered: Object.getOwnPropertyNames(element).some((key) => frameworkKey.test(key)),
    };
  }

  Object.defineProperty(globalThis, KEY, { value: describe });
}
