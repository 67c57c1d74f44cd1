import { CircleCheck, CircleDashed, CircleMinus, CircleX, ExternalLink } from "lucide-react";
import { openExternal, request } from "../api/client";
import type { GitPlace, Project, PullRequestCheck, PullRequestComment } from "../api/protocol";
import { IconButton, reportError } from "../components";
import { toProblem } from "../lib/problem";
import { openFile } from "../shell/openFile";
import { quoting, SendToAgent } from "./SendToAgent";

const ICONS = { failed: CircleX, pending: CircleDashed, passed: CircleCheck, skipped: CircleMinus };
const TONES = { failed: "bad", pending: "muted", passed: "good", skipped: "muted" };

const FIX_CHECK = "A check of the pull request fails. Find the cause, and fix it.";
const ADDRESS_COMMENT = "Address this comment on the pull request, or say why you would not.";

export function LinkButton({ url, label }: { url: string; label: string }) {
  const open = () => void openExternal(url).catch(reportError);
  return <IconButton small icon={ExternalLink} label={label} onClick={open} />;
}

interface CheckRowProps {
  project: Project;
  place: GitPlace;
  check: PullRequestCheck;
}

export function CheckRow({ project, place, check }: CheckRowProps) {
  const { name, state, url, description } = check;
  const Icon = ICONS[state];

  async function prompt() {
    const unread = (error: unknown) => `Its log could not be read: ${toProblem(error).message}`;
    const log = url && (await request("git.checkLog", { place, url }).catch(unread));
    const lines = [`${name}: ${description}`, url, log ?? "It has no log that gh can read."];
    return quoting(FIX_CHECK, `the check ${name}`, lines.filter(Boolean).join("\n"));
  }

  return (
    <li className="row">
      <Icon size={14} className={TONES[state]} />
      <span className="grow truncate small" title={name}>
        {name} <span className="muted">{description}</span>
      </span>
      {state === "failed" && <SendToAgent project={project} subject={name} prompt={prompt} />}
      {url && <LinkButton url={url} label={`Open the check ${name}`} />}
    </li>
  );
}

export function CommentRow({
  project,
  comment,
}: {
  project: Project;
  comment: PullRequestComment;
}) {
  const { author, body, path, line } = comment;
  const place = path && (line === null ? path : `${path}:${line}`);
  const source = `the comment of ${author}${place ? ` on ${place}` : ""}`;
  return (
    <li className="pull-request-comment">
      <div className="row small">
        <strong>{author}</strong>
        {path && (
          <button
            type="button"
            className="mono muted truncate"
            onClick={() => openFile({ path, line })}
          >
            {place}
          </button>
        )}
        <span className="grow" />
        <SendToAgent
          project={project}
          subject={source}
          prompt={() => quoting(ADDRESS_COMMENT, source, body)}
        />
      </div>
      {/* Plain text, so that nothing which is sent to the agent is hidden from the user. */}
      <p className="small">{body}</p>
    </li>
  );
}
