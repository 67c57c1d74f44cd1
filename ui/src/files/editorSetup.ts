// How CodeMirror behaves and looks. Its colours are the window's own variables.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";

const SAMPLED_CHARACTERS = 20_000;
/** The window keeps these: push to talk, the inbox, the board and the channels. */
const WINDOW_KEYS = ["Mod-d", "Mod-i", "Mod-g", "Mod-Shift-l"];

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null, tags.atom, tags.meta], color: "var(--code-keyword)" },
  { tag: [tags.string, tags.regexp, tags.url], color: "var(--code-string)" },
  { tag: [tags.number, tags.color, tags.attributeName], color: "var(--code-number)" },
  {
    tag: [
      tags.typeName,
      tags.className,
      tags.tagName,
      tags.function(tags.variableName),
      tags.function(tags.propertyName),
      tags.definition(tags.propertyName),
    ],
    color: "var(--code-name)",
  },
  { tag: tags.heading, color: "var(--code-name)", fontWeight: "600" },
  { tag: tags.comment, color: "var(--text-muted)" },
]);

const THEME = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--text-sm)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": {
    fontFamily: "var(--font-mono)",
    fontVariantLigatures: "none",
    lineHeight: "20px",
  },
  ".cm-cursor": { borderLeftColor: "var(--text)" },
  ".cm-gutters": { border: "none", background: "var(--bg)", color: "var(--text-muted)" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 10px 0 16px" },
  ".cm-activeLine": { background: "color-mix(in srgb, var(--accent) 8%, transparent)" },
  ".cm-activeLineGutter": { background: "var(--accent-soft)", color: "var(--text)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground":
    { background: "color-mix(in srgb, var(--code-name) 22%, transparent)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--bg-hover)" },
  ".cm-specialChar": { color: "var(--bad)" },
  ".cm-searchMatch": { background: "var(--accent-soft)", outline: "1px solid var(--accent)" },
  ".cm-panels": { background: "var(--bg-raised)", color: "var(--text)", zIndex: "1" },
  ".cm-panels-top": { borderBottom: "1px solid var(--border)" },
  ".cm-textfield, .cm-button": {
    border: "1px solid var(--border-strong)",
    borderRadius: "var(--radius-sm)",
    background: "var(--bg)",
    fontSize: "var(--text-sm)",
  },
  ".cm-button:active": { background: "var(--bg-hover)" },
  ".cm-panel.cm-search label": { fontSize: "var(--text-sm)" },
});

/** A tab, or the spaces of the first indented line. The ` *` of a block comment does not count. */
function indentOf(text: string): string {
  return /^(?:\t| {2,4}(?=\S))/m.exec(text.slice(0, SAMPLED_CHARACTERS))?.[0] ?? "  ";
}

export interface EditorOptions {
  path: string;
  isReadOnly: boolean;
  /** The number of the text's first line in its file. */
  firstLine: number;
}

export function editorSetup(text: string, options: EditorOptions): Extension {
  const { path, isReadOnly, firstLine } = options;
  const keys = [...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab];
  return [
    // A stray carriage return stays what it is, and only pasted text has its line endings changed.
    EditorState.lineSeparator.of("\n"),
    EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r\n?/g, "\n")),
    EditorState.readOnly.of(isReadOnly),
    EditorView.contentAttributes.of({ "aria-label": `Text of ${path}`, tabindex: "0" }),
    // CodeMirror would paste a dropped file's content into this one.
    EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
    lineNumbers({ formatNumber: (line) => String(line + firstLine - 1) }),
    indentUnit.of(indentOf(text)),
    keymap.of(keys.filter(({ key = "" }) => !WINDOW_KEYS.includes(key))),
    // The column is narrow beside the chat.
    EditorView.lineWrapping,
    history(),
    search({ top: true }),
    drawSelection({ cursorBlinkRate: 0 }),
    highlightActiveLine(),
    highlightActiveLineGutter(),
    highlightSpecialChars(),
    indentOnInput(),
    bracketMatching(),
    syntaxHighlighting(COLOURS),
    THEME,
  ];
}
