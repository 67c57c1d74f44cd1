import clsx from "clsx";
import { useState } from "react";
import { request } from "../api/client";
import type { InsightKind, Post } from "../api/protocol";
import { Badge, Button, reportError, type BadgeTone } from "../components";
import { dateAndTime } from "../lib/time";
import { capitalise } from "../lib/words";
import { Markdown } from "../markdown/Markdown";
import { openSession } from "../sessions/store";
import { closeOverlay } from "../shell/overlay";
import "./channels.css";
import { PostForm } from "./PostForm";

const TONES: Record<InsightKind, BadgeTone> = {
  blocker: "plain",
  decision: "accent",
  "follow-up": "plain",
  progress: "good",
};

function Head({ post: { author, kind, open, channel, at, project } }: { post: Post }) {
  function openChat(session: string) {
    closeOverlay();
    openSession(project, session).catch(reportError);
  }
  return (
    <div className="row">
      <strong className="truncate">{author ? capitalise(author.agent) : "You"}</strong>
      {kind && <Badge tone={open ? "waiting" : TONES[kind]}>{kind}</Badge>}
      <span className="muted small truncate grow">
        #{channel} · {dateAndTime(at)}
      </span>
      {author && (
        <Button small variant="quiet" onClick={() => openChat(author.session)}>
          Open the chat
        </Button>
      )}
    </div>
  );
}

/** A post with its replies, in a channel or in the inbox. */
export function PostView({ post, replies = [] }: { post: Post; replies?: Post[] }) {
  const [isReplying, setReplying] = useState(false);
  const reply = (text: string) =>
    request("channel.reply", { post: post.id, text }).then(() => setReplying(false));
  const dismiss = () => void request("channel.dismiss", { post: post.id }).catch(reportError);

  return (
    <article className={clsx("card page-item stack post", post.open && "post-open")}>
      <Head post={post} />
      <Markdown text={post.text} />
      {replies.map((answer) => (
        <div key={answer.id} className="post-reply stack">
          <Head post={answer} />
          <Markdown text={answer.text} />
        </div>
      ))}
      {post.open || isReplying ? (
        <PostForm
          draftKey={`post ${post.id}`}
          label={post.author ? "Reply to resume the agent" : "Reply"}
          verb="Reply"
          autoFocus={isReplying}
          send={reply}
        >
          {post.open && <Button onClick={dismiss}>Dismiss</Button>}
        </PostForm>
      ) : (
        <Button small className="post-action" onClick={() => setReplying(true)}>
          Reply
        </Button>
      )}
    </article>
  );
}
