import clsx from "clsx";
import { useEffect, useState } from "react";
import type { Attachment, NetworkEntry, RequestDetail, TabId } from "../../api/protocol";
import { Badge, Button, CodeView, Dialog, Loading, Notice } from "../../components";
import { useRequest } from "../../lib/useRequest";
import { bytesLabel } from "../../lib/words";
import { enqueue } from "../commands";
import { requestLabel } from "../labels";
import { activeTab } from "../model";
import { onUpdate, useBrowser } from "../store";

const FIRST_ERROR_STATUS = 400;

export function hasFailed({ failure, status }: NetworkEntry): boolean {
  return failure !== null || (status ?? 0) >= FIRST_ERROR_STATUS;
}

function summaryOf({ method, url, failure, status, mocked }: NetworkEntry): string {
  return `${method} ${url} → ${failure ?? status ?? "no response yet"}${mocked ? " (mocked)" : ""}`;
}

/** A request travels as the console entry that Chromium's own tools would show for it. */
function attachmentOf(request: NetworkEntry, detail: RequestDetail | undefined): Attachment {
  const parts = [
    summaryOf(request),
    detail?.requestBody && `Request body: ${detail.requestBody}`,
    detail?.responseBody && `Response: ${detail.responseBody}`,
  ];
  const entry = {
    id: request.id,
    level: hasFailed(request) ? "error" : "info",
    text: parts.filter(Boolean).join("\n"),
    count: 1,
    source: null,
    at: Date.now(),
  } as const;
  return { type: "console", entry: { ...entry, stack: [] } };
}

/** Gives nothing for a request that is no longer kept, and tells the user so. */
function readDetail(tab: TabId, id: number): Promise<RequestDetail | undefined> {
  return new Promise((resolve) => {
    const finish = (detail?: RequestDetail) => {
      stopListening();
      resolve(detail);
    };
    const stopListening = onUpdate("request_detail", (update) => {
      if (update.tab === tab && update.detail.entry.id === id) finish(update.detail);
    });
    void enqueue({ type: "request_detail", tab, id }).then((delivered) => delivered || finish());
  });
}

interface RequestProps {
  tab: TabId;
  entry: NetworkEntry;
  onAttach: (attachment: Attachment) => void;
}

export function NetworkRow(props: RequestProps) {
  const { tab, entry, onAttach } = props;
  const [isOpen, setOpen] = useState(false);
  const pageUrl = useBrowser((browser) => activeTab(browser)?.url ?? "");
  const { method, url, status, failure, durationMs, bytes, mocked } = entry;
  const attach = async () => onAttach(attachmentOf(entry, await readDetail(tab, entry.id)));
  return (
    <li className={clsx("drawer-row", hasFailed(entry) && "network-failed")}>
      <button
        type="button"
        className="network-request row grow mono"
        title={summaryOf(entry)}
        onClick={() => setOpen(true)}
      >
        <span className="network-status">{failure ? "ERR" : (status ?? "…")}</span>
        <span className="muted">{method}</span>
        <span className="grow truncate">{requestLabel(url, pageUrl)}</span>
        {mocked && <Badge>mocked</Badge>}
        {durationMs !== null && (
          <span className="network-cost muted">
            {bytesLabel(bytes)} · {durationMs} ms
          </span>
        )}
      </button>
      <Button small className="drawer-send" onClick={() => void attach()}>
        Send to agent
      </Button>
      {isOpen && <RequestDialog {...props} onClose={() => setOpen(false)} />}
    </li>
  );
}

function RequestDialog({ tab, entry, onAttach, onClose }: RequestProps & { onClose: () => void }) {
  const { id } = entry;
  const [detail, setDetail] = useState<RequestDetail>();
  useEffect(
    () =>
      onUpdate("request_detail", (update) => {
        if (update.tab === tab && update.detail.entry.id === id) setDetail(update.detail);
      }),
    [tab, id],
  );
  const command = { type: "request_detail", tab, id } as const;
  const { failure } = useRequest(
    "browser.command",
    { command },
    `${entry.durationMs} ${entry.bytes}`,
  );

  function attach() {
    onClose();
    onAttach(attachmentOf(entry, detail));
  }

  return (
    <Dialog
      wide
      title={summaryOf(entry)}
      onClose={onClose}
      footer={<Button onClick={attach}>Send to agent</Button>}
    >
      {failure && <Notice tone="bad">{failure.message}</Notice>}
      {!failure && !detail && <Loading>Reading the request…</Loading>}
      {detail && (
        <div className="stack">
          <Message title="Response" headers={detail.responseHeaders} body={detail.responseBody} />
          <Message title="Request" headers={detail.requestHeaders} body={detail.requestBody} />
        </div>
      )}
    </Dialog>
  );
}

interface MessageProps {
  title: string;
  headers: [string, string][];
  body: string | null;
}

function Message({ title, headers, body }: MessageProps) {
  const head = headers.map(([name, value]) => `${name}: ${value}`).join("\n");
  const text = [head, body].filter(Boolean).join("\n\n");
  if (!text) return null;
  return (
    <>
      <h3>{title}</h3>
      <CodeView wrap code={text} />
    </>
  );
}
