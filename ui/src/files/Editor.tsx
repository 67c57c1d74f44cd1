import { diff } from "@codemirror/merge";
import {
  Compartment,
  EditorState,
  Transaction,
  type ChangeSpec,
  type StateEffect,
} from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import {
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  type Ref,
} from "react";
import { reportError } from "../components";
import type { FileLocation } from "../shell/openFile";
import { editorSetup, type EditorOptions } from "./editorSetup";
import { loadLanguage } from "./languages";

/** After this long the rest is compared roughly. */
const DIFF_TIMEOUT_MS = 50;
const MAX_PARKED = 16;
const MAX_PARKED_LENGTH = 1_000_000;

export interface EditorHandle {
  /** The whole lines that the selection touches. */
  selectedLines: () => { firstLine: number; lastLine: number; text: string } | undefined;
  cursorLine: () => number | undefined;
}

interface EditorProps extends EditorOptions {
  /** Names the file and its options. Give it as the key too. */
  id: string;
  text: string;
  isHighlighted: boolean;
  /** Where to put the cursor. `onJumped` is called once it is there. */
  jump?: FileLocation;
  onJumped: () => void;
  onChange: (text: string) => void;
  ref: Ref<EditorHandle>;
}

const language = new Compartment();

/** The history, selection and scroll position of files that left the screen. */
const parked = new Map<string, { state: EditorState; scrollTo: StateEffect<unknown> }>();

function park(id: string, view: EditorView) {
  parked.delete(id);
  if (view.state.doc.length > MAX_PARKED_LENGTH) return;
  parked.set(id, { state: view.state, scrollTo: view.scrollSnapshot() });
  for (const oldest of [...parked.keys()].slice(0, -MAX_PARKED)) parked.delete(oldest);
}

/** Touches only what differs, so that the cursor and the scroll position stay in their place. */
function changeBetween(before: string, after: string): ChangeSpec {
  const changes = diff(before, after, { timeout: DIFF_TIMEOUT_MS });
  return changes.map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: after.slice(fromB, toB),
  }));
}

function jumpTo(view: EditorView, { line, column, endLine }: FileLocation, firstLine: number) {
  view.focus();
  if (!line) return;
  const { doc } = view.state;
  const lineAt = (number: number) =>
    doc.line(Math.min(Math.max(number - firstLine + 1, 1), doc.lines));
  const { from, to } = lineAt(line);
  const head = Math.min(from + Math.max((column ?? 1) - 1, 0), to);
  view.dispatch({
    selection: { head, anchor: endLine ? lineAt(endLine).to : head },
    effects: EditorView.scrollIntoView(head, { y: "center" }),
  });
}

function selectedLines({ doc, selection }: EditorState, firstLine: number) {
  const { from, to, empty } = selection.main;
  // A selection that ends at a line's start does not touch that line.
  const [first, last] = [doc.lineAt(from), doc.lineAt(empty ? to : to - 1)];
  return {
    firstLine: first.number + firstLine - 1,
    lastLine: last.number + firstLine - 1,
    text: doc.sliceString(first.from, last.to),
  };
}

export function Editor({
  id,
  text,
  isHighlighted,
  jump,
  onJumped,
  onChange,
  ref,
  ...options
}: EditorProps) {
  const { path, firstLine } = options;
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);

  const reportEdit = useEffectEvent(onChange);
  const createState = useEffectEvent(() => {
    const extensions = [editorSetup(text, options), language.of([])];
    return EditorState.create({ doc: text, extensions });
  });

  useLayoutEffect(() => {
    const view: EditorView = new EditorView({
      ...(parked.get(id) ?? { state: createState() }),
      parent: parent.current ?? undefined,
      dispatchTransactions(all) {
        view.update(all);
        const isEdit = all.some((it) => it.docChanged && !it.annotation(Transaction.remote));
        if (isEdit) reportEdit(view.state.doc.toString());
      },
    });
    editor.current = view;
    return () => {
      park(id, view);
      view.destroy();
    };
  }, [id]);

  // What comes from the disk is not the user's edit, so their undo does not take it back.
  useLayoutEffect(() => {
    const shown = editor.current?.state.doc.toString();
    if (shown === undefined || shown === text) return;
    editor.current?.dispatch({
      changes: changeBetween(shown, text),
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    });
  }, [text]);

  useEffect(() => {
    if (!isHighlighted) return;
    let isCurrent = true;
    loadLanguage(path).then((grammar) => {
      if (isCurrent && grammar)
        editor.current?.dispatch({ effects: language.reconfigure(grammar) });
    }, reportError);
    return () => {
      isCurrent = false;
    };
  }, [path, isHighlighted]);

  useEffect(() => {
    if (!jump || !editor.current) return;
    jumpTo(editor.current, jump, firstLine);
    onJumped();
  }, [jump, firstLine, onJumped]);

  useImperativeHandle(ref, () => {
    const lines = () =>
      editor.current ? selectedLines(editor.current.state, firstLine) : undefined;
    return { selectedLines: lines, cursorLine: () => lines()?.firstLine };
  }, [firstLine]);

  return <div className="file-editor" ref={parent} />;
}
