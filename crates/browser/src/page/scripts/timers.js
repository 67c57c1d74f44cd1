// @ts-check
// Notes when the page's timers are due, so that a replay can wait for what a step set off. It runs
// in the page's own world, and leaves the callbacks as they are.

(() => {
  /** A longer timer is a clean-up or a poll, and no answer to a step. */
  const MAX_DELAY_MS = 5000;
  const MAX_TIMERS = 10_000;
  const startTimer = setTimeout.bind(globalThis);
  const now = performance.now.bind(performance);
  /** @type {Map<unknown, { at: number, delay: number }>} */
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
    follow(`set${kind}`, (id, [, given]) => {
      const delay = Number(given ?? 0);
      if (due.size === MAX_TIMERS) due.delete(due.keys().next().value);
      if (delay <= MAX_DELAY_MS) due.set(id, { at: now() + delay, delay });
    });
    follow(`clear${kind}`, (_, [id]) => due.delete(id));
  }

  /**
   * How long it is until the timers have run whose delay is at most `longest`.
   * @param {number} longest
   */
  const timeLeft = (longest = MAX_DELAY_MS) => {
    const asked = now();
    const measure = () => {
      const timers = [...due.values()].filter(({ delay }) => delay <= longest);
      return Math.ceil(Math.max(0, ...timers.map(({ at }) => at - asked)));
    };
    // A timer of ours runs after all that were due before it, however busy the page is.
    return new Promise((resolve) => startTimer(() => resolve(measure())));
  };
  Object.defineProperty(globalThis, Symbol.for("porthole.timeLeft"), { value: timeLeft });
})();
