import { use, useEffect, useRef, useState, type MouseEvent } from "react";
import type { MouseAction } from "../../api/protocol";
import { modifiersOf, pointOnPage, wheelCommand, type Projection } from "../geometry";
import { PageTarget } from "./target";
import { useKeyboard } from "./useKeyboard";

const BACK_BUTTON = 3;
const FORWARD_BUTTON = 4;
const MOST_CLICKS = 3;

/** Passes the user's mouse and keyboard on to the page. */
export function PageInput({ page }: { page: Projection }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const [cursor, setCursor] = useState("default");
  // An input method opens its list of candidates at the field, so the field follows the clicks.
  const [caret, setCaret] = useState({ left: 0, top: 0 });
  const keyboard = useKeyboard();
  const { send, sendInput, takeOverInPassing, onUpdate } = use(PageTarget);
  useEffect(
    () =>
      onUpdate("cursor", (update) => /^[a-z-]+$/.test(update.cursor) && setCursor(update.cursor)),
    [onUpdate],
  );

  function sendMouse(action: MouseAction, event: MouseEvent) {
    const mouse = {
      action,
      ...pointOnPage(event, page),
      button: event.button,
      buttons: event.buttons,
      clicks: Math.min(event.detail, MOST_CLICKS),
      modifiers: modifiersOf(event),
    };
    sendInput({ type: "mouse", mouse });
  }

  function onMouseDown(event: MouseEvent) {
    event.preventDefault();
    if (event.button >= BACK_BUTTON) return;
    const { x, y } = pointOnPage(event, page);
    setCaret({ left: x * page.zoom, top: y * page.zoom });
    field.current?.focus({ preventScroll: true });
    takeOverInPassing();
    sendMouse("down", event);
  }

  function onMouseUp(event: MouseEvent) {
    event.preventDefault();
    if (event.button === BACK_BUTTON) send({ type: "back" });
    else if (event.button === FORWARD_BUTTON) send({ type: "forward" });
    else sendMouse("up", event);
  }

  return (
    <div
      className="page-layer page-input"
      style={{ cursor }}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onMouseDown={onMouseDown}
      onMouseUp={onMouseUp}
      onMouseMove={(event) => sendMouse("move", event)}
      onWheel={(event) => sendInput(wheelCommand(event, page))}
      onContextMenu={(event) => event.preventDefault()}
    >
      <textarea
        ref={field}
        style={caret}
        aria-label="Keyboard for the page. Ctrl+L leaves it."
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        {...keyboard}
      />
    </div>
  );
}
