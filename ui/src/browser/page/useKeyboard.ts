import { use, useRef, type ComponentProps, type KeyboardEvent } from "react";
import type { KeyInput } from "../../api/protocol";
import { modifiersOf } from "../geometry";
import { browserShortcut, commandKey, isWindowShortcut } from "../shortcuts";
import { PageTarget, type Target } from "./target";

/** The code of any key that an input method took. WebKit gives no other sign of it. */
const INPUT_METHOD_KEY_CODE = 229;
const MODIFIER_KEYS = ["Shift", "Control", "Alt", "Meta"];

function belongsToInputMethod({ nativeEvent, keyCode, key }: KeyboardEvent): boolean {
  return nativeEvent.isComposing || keyCode === INPUT_METHOD_KEY_CODE || key === "Dead";
}

function isPaste(event: KeyboardEvent): boolean {
  return commandKey(event) === "v" || (event.shiftKey && event.key === "Insert");
}

/** WebKit allows a write only during the key press, so the clipboard is handed a promise. */
function copySelection({ enqueue, onUpdate }: Target, cut: boolean) {
  const selection = new Promise<Blob>((resolve, reject) => {
    const finish = (text: string) => {
      stopListening();
      if (text) resolve(new Blob([text], { type: "text/plain" }));
      else reject(new Error("Nothing is selected."));
    };
    const stopListening = onUpdate("copied", ({ text }) => finish(text));
    void enqueue({ type: "copy", cut }).then((delivered) => delivered || finish(""));
  });
  const item = new ClipboardItem({ "text/plain": selection });
  // With nothing selected the clipboard keeps what it has, as in any browser.
  void Promise.allSettled([selection, navigator.clipboard.write([item])]);
}

/** Handlers for a text field that stands in for the page, as input methods and pasting need one. */
export function useKeyboard(): ComponentProps<"textarea"> {
  const held = useRef(new Map<string, KeyInput>());
  const target = use(PageTarget);
  const { sendInput, takeOverInPassing } = target;

  function insertText(text: string) {
    takeOverInPassing();
    sendInput({ type: "insert_text", text });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (belongsToInputMethod(event) || isPaste(event)) return;
    if (isWindowShortcut(event) || browserShortcut(event)) return;
    event.preventDefault();
    const letter = commandKey(event);
    if (letter === "c" || letter === "x") return copySelection(target, letter === "x");

    const { key, code, repeat } = event;
    const press = { down: true, key, code, repeat, modifiers: modifiersOf(event) };
    held.current.set(code, press);
    if (!MODIFIER_KEYS.includes(key)) takeOverInPassing();
    sendInput({ type: "key", key: press });
  }

  function release(press: KeyInput) {
    held.current.delete(press.code);
    sendInput({ type: "key", key: { ...press, down: false, repeat: false } });
  }

  return {
    onKeyDown,
    onKeyUp(event) {
      const press = held.current.get(event.code);
      if (press) release({ ...press, modifiers: modifiersOf(event) });
    },
    onBlur: () => held.current.forEach(release),
    onPaste(event) {
      event.preventDefault();
      const text = event.clipboardData.getData("text/plain");
      if (text) insertText(text);
    },
    onCompositionUpdate: ({ data }) => sendInput({ type: "compose", text: data }),
    onCompositionEnd({ data, currentTarget }) {
      currentTarget.value = "";
      if (data) insertText(data);
      else sendInput({ type: "compose", text: "" });
    },
    // Text that comes without a key: from an emoji picker, dictation or an on-screen keyboard.
    onInput({ nativeEvent: { inputType, isComposing, data }, currentTarget }) {
      if (isComposing || inputType !== "insertText") return;
      currentTarget.value = "";
      if (data) insertText(data);
    },
  };
}
