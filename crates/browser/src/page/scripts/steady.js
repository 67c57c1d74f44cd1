// @ts-check
// Gives two replays of a flow the same start: storage, clock and random numbers. It runs in the
// page's own world.

/**
 * @param {object} start
 * @param {number} start.seed
 * @param {number} start.time In milliseconds since 1970. The clock runs on from there.
 * @param {{ local: [string, string][], session: [string, string][] }} start.storage
 */
export function steady({ seed, time, storage }) {
  if (window === top && location.protocol.startsWith("http")) {
    for (const entry of storage.local) localStorage.setItem(...entry);
    for (const entry of storage.session) sessionStorage.setItem(...entry);
  }

  const realNow = Date.now.bind(Date);
  const offset = time - realNow();
  const now = () => realNow() + offset;
  Date.now = now;
  globalThis.Date = new Proxy(Date, {
    apply: (Real) => new Real(now()).toString(),
    construct: (Real, args, made) =>
      /** @type {Date} */ (Reflect.construct(Real, args.length > 0 ? args : [now()], made)),
  });

  // This is a Lehmer generator, whose products stay exact in a double.
  const MODULUS = 2_147_483_647;
  let state = seed;
  const random = () => (state = (state * 48_271) % MODULUS) / MODULUS;
  Math.random = random;
  crypto.getRandomValues = (array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    bytes.set(bytes.map(() => random() * 256));
    return array;
  };
  const digit = () => Math.floor(random() * 16).toString(16);
  const uuid = () => "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, digit);
  Reflect.set(crypto, "randomUUID", uuid);
}
