const NAMED_KEYS: Record<string, string> = { Enter: "\r", Backspace: "\x7f", Tab: "\t" };

/**
 * Keeps what is typed while a terminal opens, which would otherwise go to the message box and be
 * sent to the agent. A click, Escape or a shortcut lets the keyboard go. The result gives the keys.
 */
export function holdKeys(): () => string {
  const holding = new AbortController();
  const options = { capture: true, signal: holding.signal };
  let held = "";

  function onKeyDown(event: KeyboardEvent) {
    const { key, ctrlKey, metaKey } = event;
    const text = key.length === 1 ? key : NAMED_KEYS[key];
    if (key === "Escape" || (text && (ctrlKey || metaKey))) return holding.abort();
    if (!text) return;
    event.preventDefault();
    event.stopPropagation();
    held += text;
  }

  addEventListener("keydown", onKeyDown, options);
  addEventListener("pointerdown", () => holding.abort(), options);
  return () => {
    holding.abort();
    return held;
  };
}
