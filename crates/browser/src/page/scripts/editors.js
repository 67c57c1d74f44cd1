// @ts-check
// Code editors draw their text themselves, and take the keys through a field that is out of sight.

import { boundsOf } from "../../../../cdp/src/injected/dom.js";

const CODE_EDITORS = [
  { frame: ".monaco-editor", input: ".native-edit-context, .inputarea", line: ".view-line" },
  { frame: ".cm-editor", input: ".cm-content", line: ".cm-line" },
  { frame: ".CodeMirror", input: "textarea, [contenteditable=true]", line: ".CodeMirror-line" },
  { frame: ".ace_editor", input: ".ace_text-input", line: ".ace_line" },
];
const CODE_EDITOR_FRAMES = CODE_EDITORS.map(({ frame }) => frame).join(", ");

/**
 * The code editor that an element is a part of. Its search box is a field of its own.
 * @param {Element} element
 */
export function codeEditorOf(element) {
  const frame = element.closest(CODE_EDITOR_FRAMES);
  const kind = frame && CODE_EDITORS.find((it) => frame.matches(it.frame));
  const input = kind && frame.querySelector(kind.input);
  if (!(input instanceof HTMLElement) || !frame || !kind) return null;
  if (element !== input && element.matches("input, textarea")) return null;
  return { frame, input, line: kind.line };
}

/**
 * The lines that a code editor has drawn, which for a long text are those in view.
 * @param {Element} element
 */
export function drawnCode(element) {
  const editor = codeEditorOf(element);
  if (editor?.input !== element) return null;
  const lines = [...editor.frame.querySelectorAll(editor.line)];
  lines.sort((one, other) => boundsOf(one).y - boundsOf(other).y);
  const text = lines.map((line) => line.textContent).join("\n");
  return text.replaceAll("\u00a0", " ").replaceAll("\u200b", "");
}

/**
 * Offers an editor text as a paste, which it neither indents nor closes brackets in. The user's
 * clipboard is left alone. Says whether the editor took it. One line of prose is better typed.
 * @param {Element} field
 * @param {string} text
 */
export function offerPaste(field, text) {
  if (!codeEditorOf(field) && !text.includes("\n")) return false;
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return !field.dispatchEvent(new ClipboardEvent("paste", options));
}
