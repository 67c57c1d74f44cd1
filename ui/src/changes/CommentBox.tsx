import { X } from "lucide-react";
import { useEffectEvent, useLayoutEffect, useRef, useState, type KeyboardEvent } from "react";
import { IconButton } from "../components";
import { isComposing } from "../lib/keys";
import { placeOf, type Comment } from "./comments";
import { updateComments } from "./store";

/** The comment that was being typed when its box left the page. */
let interrupted: { comment: Comment; start: number; end: number } | undefined;

/** A diff that changes draws a comment anew, in another hunk or as a stray. The typing goes on there. */
function useKeptFocus(comment: Comment) {
  const ref = useRef<HTMLTextAreaElement>(null);
  const arrive = useEffectEvent(() => {
    if (interrupted?.comment !== comment) return;
    if (document.activeElement === document.body) {
      ref.current?.focus();
      ref.current?.setSelectionRange(interrupted.start, interrupted.end);
    }
    interrupted = undefined;
  });
  const leave = useEffectEvent(() => {
    const field = ref.current;
    if (!field || field !== document.activeElement) return;
    interrupted = { comment, start: field.selectionStart, end: field.selectionEnd };
  });
  useLayoutEffect(() => {
    arrive();
    return () => leave();
  }, []);
  return ref;
}

export function CommentBox({ owner, comment }: { owner: string; comment: Comment }) {
  const [state, setState] = useState<"open" | "closed" | "reopened">("open");
  const field = useKeptFocus(comment);
  const place = placeOf(comment);
  const remove = () => updateComments(owner, (all) => all.filter((other) => other !== comment));
  const write = (text: string) =>
    updateComments(owner, (all) =>
      all.map((other) => (other === comment ? { ...comment, text } : other)),
    );

  function closeOnEscape(event: KeyboardEvent) {
    if (event.key !== "Escape" || isComposing(event)) return;
    // The panel around the comment stays open.
    event.preventDefault();
    if (comment.text !== "") return setState("closed");
    const line = event.currentTarget.parentElement?.previousElementSibling;
    line?.querySelector("button")?.focus();
    remove();
  }

  return (
    <div className="comment">
      {state === "closed" ? (
        <button
          type="button"
          className="comment-text grow"
          title="Edit the comment"
          autoFocus
          onClick={() => setState("reopened")}
        >
          {comment.text}
        </button>
      ) : (
        <textarea
          ref={field}
          className="input grow"
          rows={2}
          aria-label={`Comment on ${place}`}
          placeholder="What should change here?"
          // Only a new comment is empty, since an empty one goes when it loses the focus.
          autoFocus={comment.text === "" || state === "reopened"}
          value={comment.text}
          onChange={({ target }) => write(target.value)}
          onKeyDown={closeOnEscape}
          onBlur={() => comment.text === "" && remove()}
        />
      )}
      <IconButton small icon={X} label={`Remove the comment on ${place}`} onClick={remove} />
    </div>
  );
}
