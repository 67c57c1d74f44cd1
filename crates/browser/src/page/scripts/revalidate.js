// @ts-check

/**
 * Keeps a local service worker from hiding an edit. What it finds in its caches is fetched again,
 * and the cached copy serves only when that fails, as it does offline. Bypassing the worker
 * instead would break the apps that need one, such as those on Mock Service Worker.
 */
export function revalidateCaches() {
  const { fetch } = globalThis;

  /**
   * @param {RequestInfo | URL} key
   * @param {Response} cached
   */
  async function refetch(key, cached) {
    // A response with neither a URL nor a date was made by the app, and no server has it.
    const keyUrl = key instanceof Request ? key.url : String(key);
    const url = cached.url || (cached.headers.has("date") && keyUrl);
    if (!url || new URL(url, location.href).hostname !== location.hostname) return cached;
    const isSameRequest = key instanceof Request && key.url === url;
    const headers = isSameRequest ? key.headers : { accept: acceptFor(cached) };
    const mode = cached.type === "opaque" ? "no-cors" : "cors";
    const fresh = await fetch(url, { headers, mode, cache: "no-store" }).catch(() => cached);
    // A navigation refuses a response that was redirected.
    return fresh.redirected ? new Response(fresh.body, fresh) : fresh;
  }

  /**
   * Dev servers choose by this header, between a page and a 404 or between CSS and a module.
   * @param {Response} cached
   */
  function acceptFor(cached) {
    return `${cached.headers.get("content-type")?.split(";")[0] ?? "*/*"}, */*`;
  }

  for (const { prototype } of [Cache, CacheStorage]) {
    const { match } = prototype;
    /**
     * @param {RequestInfo | URL} key
     * @param {CacheQueryOptions} [options]
     */
    prototype.match = async function (key, options) {
      const cached = await match.call(this, key, options);
      return cached && refetch(key, cached);
    };
  }

  // An edited worker would otherwise wait until every tab of the app had closed.
  addEventListener("install", () => Reflect.get(globalThis, "skipWaiting")());
}
