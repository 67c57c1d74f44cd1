import type { ReactNode } from "react";
import { Button, Notice } from "../components";
import { getDraft, updateDraft, useDraft } from "../drafts/store";
import { isSubmit } from "../lib/keys";
import { useAction } from "../lib/useAction";

interface PostFormProps {
  /** The key under which the unsent text is stored. */
  draftKey: string;
  label: string;
  verb: string;
  send: (text: string) => Promise<unknown>;
  autoFocus?: boolean;
  children?: ReactNode;
}

export function PostForm({ draftKey, label, verb, send, autoFocus, children }: PostFormProps) {
  const { text } = useDraft(draftKey);
  const { run, busy, failure } = useAction();

  function submit() {
    if (busy || !text.trim()) return;
    run(async () => {
      await send(text);
      updateDraft(draftKey, { text: getDraft(draftKey).text.replace(text, "") });
    });
  }

  return (
    <div className="stack">
      <div className="row">
        <textarea
          className="input grow"
          aria-label={label}
          placeholder={label}
          autoFocus={autoFocus}
          rows={Math.min(6, text.split("\n").length)}
          value={text}
          onChange={({ target }) => updateDraft(draftKey, { text: target.value })}
          onKeyDown={(event) => {
            if (!isSubmit(event)) return;
            event.preventDefault();
            submit();
          }}
        />
        <Button variant="primary" busy={busy} disabled={!text.trim()} onClick={submit}>
          {verb}
        </Button>
        {children}
      </div>
      {failure && <Notice tone="bad">{failure.message}</Notice>}
    </div>
  );
}
