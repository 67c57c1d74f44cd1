// @ts-check
// Notes when the page's timers are due, so that a replay can wait for what a step set off. It runs
// in the page's own world, and leaves the callbacks as they are.

(() => {
  /** A longer timer is a clean-up or a poll, and no answer to a step. */
  const MAX_DELAY_MS = 5000;
  const MAX_TIMERS = 10_000;
  const startTimer = setTimeout.bind(globalThis);
  const now = performance.now.bind(performance);
  /** @type {Map<unknown, number>} */
  const due = new Map();

  /** @type {(name: string, note: (id: unknown, args: unknown[]) => void) => void} */
  const follow = (name, note) => {
    /** @type {ProxyHandler<(...args: unknown[]) => unknown>} */
    const handler = {
      apply(original, _, args) {
        const id = original.apply(globalThis, args);
        note(id, args);
        return id;
      },
    };
    Reflect.set(globalThis, name, new Proxy(Reflect.get(globalThis, name), handler));
  };
  for (const kind of ["Timeout", "Interval"]) {
    follow(`set${kind}`, (id, [, delay]) => {
      if (due.size === MAX_TIMERS) due.delete(due.keys().next().value);
      if (Number(delay ?? 0) <= MAX_DELAY_MS) due.set(id, now() + Number(delay ?? 0));
    });
    follow(`clear${kind}`, (_, [id]) => due.delete(id));
  }

  // A timer of ours runs after all that were due before it, however busy the page is.
  const hasTimers = () => {
    const asked = now();
    const isAhead = (/** @type {number} */ at) => at > asked;
    return new Promise((resolve) => startTimer(() => resolve([...due.values()].some(isAhead))));
  };
  Object.defineProperty(globalThis, Symbol.for("porthole.hasTimers"), { value: hasTimers });
})();
