import { ArrowDown } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { Project } from "../api/protocol";
import { AskCard } from "../asks/AskCard";
import { returnUnsentAnswers } from "../asks/unsent";
import { Boundary, Button, Notice } from "../components";
import { useFollow } from "../lib/useFollow";
import { streamingRows, toRows } from "../transcript/rows";
import { useChat } from "../transcript/store";
import { Activity } from "./Activity";
import { QueuedRow } from "./rows/QueuedRow";
import { RowView } from "./rows/RowView";
import { useSoughtRow } from "./useSoughtRow";

const TOP_MARGIN = 10;
const MATCH_MARGIN = 60;
const BUFFER_PX = 800;
const BUFFER_DELAY_MS = 300;
/** People look back at these while a reply streams, and a long one takes several frames to draw. */
const RECENT_ROWS = 4;

/** The rows in sight are drawn first, and those around them afterwards. */
function useBufferSize(): number {
  const [size, setSize] = useState(0);
  useEffect(() => {
    const timer = setTimeout(() => setSize(BUFFER_PX), BUFFER_DELAY_MS);
    return () => clearTimeout(timer);
  }, []);
  return size;
}

export function TranscriptView({ project, session }: { project: Project; session: string }) {
  const { transcript, streaming, readOnly, backlog, problem } = useChat();
  const { entries, asks, queued, running, turn } = transcript;
  const stored = useMemo(() => toRows(entries), [entries]);
  const rows = stored.concat(streamingRows(transcript, streaming));
  const bufferSize = useBufferSize();
  const recent = running
    ? stored.slice(-RECENT_ROWS).map((_, back) => stored.length - 1 - back)
    : [];
  const list = useRef<VirtualizerHandle>(null);
  // A list that has just got its backlog goes blank if other code scrolls it to the top.
  const toTop = () => list.current?.scrollToIndex(0, { offset: -TOP_MARGIN });
  const { scrollerProps, contentRef, following, follow, seek } = useFollow(toTop);

  // Sending a prompt scrolls to it.
  useEffect(follow, [follow, turn?.seq]);
  useEffect(() => useChat.setState({ following }), [following]);
  const found = useSoughtRow(session, stored, (index, within) => {
    const offset = within - MATCH_MARGIN;
    seek(() => list.current?.scrollToIndex(index, { align: "start", offset }));
  });
  useEffect(() => {
    if (!running && !readOnly) returnUnsentAnswers(session);
  }, [running, readOnly, session]);

  return (
    <div className="transcript-frame">
      <div
        className="transcript"
        role="log"
        aria-label="Conversation"
        aria-live="off"
        aria-busy={backlog === "missing"}
        {...scrollerProps}
      >
        <div className="chat-column" ref={contentRef} style={{ paddingTop: TOP_MARGIN }}>
          <Virtualizer
            ref={list}
            data={rows}
            scrollRef={scrollerProps.ref}
            startMargin={TOP_MARGIN}
            shift={backlog === "arrived"}
            bufferSize={bufferSize}
            keepMounted={recent}
          >
            {(row) => (
              <div
                key={row.key}
                className="transcript-row"
                data-type={row.type}
                data-found={row.key === found.key || undefined}
                ref={row.key === found.key ? found.ref : undefined}
              >
                <Boundary>
                  <RowView project={project} row={row} />
                </Boundary>
              </div>
            )}
          </Virtualizer>
          <div className="transcript-tail stack">
            {problem && (
              <Notice tone="bad" title="A part of this chat is missing. Open it again.">
                {problem.message}
              </Notice>
            )}
            <Activity />
            {asks.map(({ id, ask }, index) => (
              <AskCard
                key={id}
                item={{ id, ask, session, project: project.path }}
                hasKey={index === 0 && following && !readOnly}
              />
            ))}
            {queued.map((item) => (
              <QueuedRow key={item.seq} project={project.path} session={session} queued={item} />
            ))}
          </div>
        </div>
      </div>
      {!following && (
        <Button small className="jump-to-end" icon={ArrowDown} onClick={follow}>
          {asks.length > 0 ? "Waiting for you" : "Jump to the end"}
        </Button>
      )}
    </div>
  );
}
