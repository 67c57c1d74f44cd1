import { request } from "../../api/client";
import type { Card, CardComment } from "../../api/protocol";
import { Badge, Button } from "../../components";
import { age, useNow } from "../../lib/time";
import { useAction } from "../../lib/useAction";
import { Markdown } from "../../markdown/Markdown";
import { ProblemNotice } from "../../shell/ProblemNotice";
import { setComment, useUnsent } from "./notes";

const AUTHORS = { person: "You", agent: "The agent", porthole: "Porthole" };

function Comment({ comment }: { comment: CardComment }) {
  const { author, text, place, at, outdated } = comment;
  const now = useNow();
  return (
    <li>
      <p className="row small muted">
        <strong>{AUTHORS[author]}</strong>
        {outdated && <Badge>Outdated</Badge>}
        <code className="truncate grow">{place && `${place.path}:${place.line}`}</code>
        {age(at, now)}
      </p>
      <Markdown text={text} />
    </li>
  );
}

export function CommentsTab({ card: { id, comments } }: { card: Card }) {
  const text = useUnsent((unsent) => unsent.comments[id] ?? "");
  const { run, busy, failure, dismiss } = useAction();
  async function add() {
    await request("card.comment", { card: id, text });
    setComment(id, "");
  }
  return (
    <div className="panel-body stack">
      <ul className="stack">
        {comments.map((comment, index) => (
          <Comment key={index} comment={comment} />
        ))}
      </ul>
      {failure && <ProblemNotice title="Not added" problem={failure} onDismiss={dismiss} />}
      <textarea
        className="input"
        rows={3}
        aria-label="A comment"
        placeholder="A note that stays with the card"
        readOnly={busy}
        value={text}
        onChange={({ target }) => setComment(id, target.value)}
      />
      <div className="row">
        <Button busy={busy} disabled={!text.trim()} onClick={() => run(add)}>
          Add the comment
        </Button>
      </div>
    </div>
  );
}
