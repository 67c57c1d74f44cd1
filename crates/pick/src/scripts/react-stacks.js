// @ts-check
// React 19 keeps a stack for only 10,000 elements of a render. It counts them in an object that it
// shows to its developer tools, so this stands in for those, and holds the count at zero. Runs in
// the page's own world, before its scripts.

(() => {
  const HOOK = "__REACT_DEVTOOLS_GLOBAL_HOOK__";
  const COUNT = "recentlyCreatedOwnerStacks";
  const isLocal = /(^|\.)localhost$|^127(\.\d+){3}$|^\[::1\]$/.test(location.hostname);
  if (!isLocal || HOOK in globalThis) return;

  /** @type {Map<number, object>} */
  const renderers = new Map();
  const ignore = () => {};
  // Fast Refresh wraps these functions, and reads the renderers.
  const hook = {
    renderers,
    supportsFiber: true,
    onScheduleFiberRoot: ignore,
    onCommitFiberRoot: ignore,
    onCommitFiberUnmount: ignore,
    /** @param {{ currentDispatcherRef?: object }} renderer */
    inject(renderer) {
      const internals = renderer.currentDispatcherRef;
      if (internals && COUNT in internals) {
        Object.defineProperty(internals, COUNT, { get: () => 0, set: ignore });
      }
      renderers.set(renderers.size + 1, renderer);
      return renderers.size;
    },
  };
  Object.defineProperty(globalThis, HOOK, { value: hook, configurable: true, writable: true });
})();
