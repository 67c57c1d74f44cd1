import { Bot, FileText, SquareSlash } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState, type KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import { Listbox, useListbox } from "../components";
import { isBlank, updateDraft, useDraft, useFocusRequests } from "../drafts/store";
import { isSubmit } from "../lib/keys";
import type { Target } from "../transcript/target";
import { completeMention, findMention } from "./mention";
import { useSuggestions, type Suggestion } from "./useSuggestions";

const ICONS = { file: FileText, subagent: Bot, command: SquareSlash };

function SuggestionLine({ kind, name, description }: Suggestion) {
  const Icon = ICONS[kind];
  return (
    <>
      <Icon size={14} className="muted" />
      <span className="truncate mono">{name}</span>
      {description && <span className="truncate grow muted small">{description}</span>}
    </>
  );
}

interface PromptFieldProps {
  target: Target;
  placeholder: string;
  onSend: () => void;
}

/** The text of the draft, with suggestions after an `@` or a `/`. */
export function PromptField({
  target: { project, session, draftKey },
  placeholder,
  onSend,
}: PromptFieldProps) {
  const draft = useDraft(draftKey);
  const field = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState<number>();
  const [dismissedAt, setDismissedAt] = useState<number>();

  const found = caret === undefined ? undefined : findMention(draft.text, caret);
  const mention = found?.start === dismissedAt ? undefined : found;
  const { items, loading, foundNoFile } = useSuggestions(project.path, session, mention);
  const suggestions = useListbox(items, mention?.query ?? "", choose);

  const focusRequests = useFocusRequests();
  useEffect(() => field.current?.focus(), [focusRequests]);

  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.style.height = "auto";
    if (draft.text) field.current.style.height = `${field.current.scrollHeight}px`;
  }, [draft.text]);

  function choose({ kind, name }: Suggestion) {
    if (!mention) return;
    const { text, caret } = completeMention(draft.text, mention, name);
    const files = kind === "file" ? [...new Set([...draft.files, name])] : draft.files;
    flushSync(() => updateDraft(draftKey, { text, files }));
    field.current?.setSelectionRange(caret, caret);
    setCaret(caret);
  }

  function onKeyDown(event: KeyboardEvent) {
    // Enter must neither send nor choose from a list that is about to be replaced.
    if (loading && isSubmit(event)) return event.preventDefault();
    if (suggestions.onKeyDown(event)) return;
    if (event.key === "Escape") return setDismissedAt(found?.start);
    if (!isSubmit(event)) return;
    // With nothing typed, Ctrl+Enter is the window's, and allows what the agent asks.
    if (isBlank(draft) && (event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    onSend();
  }

  return (
    <>
      <Listbox state={suggestions} label="Suggestions" className="popover composer-suggestions">
        {(suggestion) => <SuggestionLine {...suggestion} />}
      </Listbox>
      {foundNoFile && (
        <p className="popover composer-suggestions menu-item muted" role="status">
          No file in the project matches.
        </p>
      )}
      <textarea
        ref={field}
        aria-label="Message"
        rows={1}
        placeholder={placeholder}
        value={draft.text}
        {...suggestions.fieldProps}
        onChange={({ target }) => {
          updateDraft(draftKey, { text: target.value });
          setCaret(target.selectionStart);
          if (!found) setDismissedAt(undefined);
        }}
        onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
        onBlur={() => setCaret(undefined)}
        onKeyDown={onKeyDown}
      />
    </>
  );
}
