import { History } from "lucide-react";
import { useState } from "react";
import { request } from "../api/client";
import type { Changes, Displaced } from "../api/protocol";
import { Button, Dialog, Notice } from "../components";
import { dateAndTime } from "../lib/time";
import { useAction } from "../lib/useAction";
import { useRequest } from "../lib/useRequest";
import { count, relativeTo } from "../lib/words";
import { useChat } from "../transcript/store";
import { SkippedNotice } from "./SkippedFiles";

const MAX_LISTED = 50;

interface Props {
  project: string;
  session: string;
}

function DisplacedFiles({ project, session, displaced }: Props & { displaced: Displaced }) {
  const { seq, at, paths } = displaced;
  const { run, busy, failure } = useAction();
  const [restored, setRestored] = useState<Changes>();
  const restore = (only: string[]) =>
    run(async () => setRestored(await request("changes.restore", { session, seq, paths: only })));

  return (
    <section className="stack" aria-label={`Undone ${dateAndTime(at)}`}>
      <div className="row">
        <strong className="grow">{dateAndTime(at)}</strong>
        <Button small busy={busy} onClick={() => restore([])}>
          Restore {count(paths.length, "file")}
        </Button>
      </div>
      <div>
        {paths.slice(0, MAX_LISTED).map((path) => (
          <div key={path} className="row">
            <span className="grow truncate mono small">{relativeTo(project, path)}</span>
            <Button
              small
              variant="quiet"
              aria-label={`Restore ${relativeTo(project, path)}`}
              disabled={busy}
              onClick={() => restore([path])}
            >
              Restore
            </Button>
          </div>
        ))}
        {paths.length > MAX_LISTED && (
          <p className="muted small">and {paths.length - MAX_LISTED} more</p>
        )}
      </div>
      {failure && <Notice tone="bad">{failure.message}</Notice>}
      {restored && (
        <p role="status" className="muted small">
          {restored.files.length > 0
            ? `Restored ${count(restored.files.length, "file")}.`
            : "No file had to change."}
        </p>
      )}
      {restored && <SkippedNotice project={project} files={restored.skipped} />}
    </section>
  );
}

/** Offers what the chat's undos and reverts took out of the files. */
export function DisplacedBar({ project, session }: Props) {
  const version = useChat(({ transcript }) => transcript.filesVersion);
  const { reply } = useRequest("changes.displaced", { session }, version);
  const [open, setOpen] = useState(false);
  if (!reply?.length) return null;
  const files = new Set(reply.flatMap(({ paths }) => paths));

  return (
    <div className="panel-bar row">
      <span className="muted small grow">{count(files.size, "file")} undone or reverted</span>
      <Button small variant="quiet" icon={History} onClick={() => setOpen(true)}>
        Restore…
      </Button>
      {open && (
        <Dialog title="Restore undone changes" onClose={() => setOpen(false)}>
          <div className="stack">
            <p>
              Later edits are kept. A version that conflicts with them is saved beside its file.
            </p>
            {reply.toReversed().map((displaced) => (
              <DisplacedFiles key={displaced.seq} {...{ project, session, displaced }} />
            ))}
          </div>
        </Dialog>
      )}
    </div>
  );
}
