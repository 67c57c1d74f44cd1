import { CircleAlert, Download as DownloadIcon, X } from "lucide-react";
import { useState } from "react";
import type { Download } from "../api/protocol";
import { IconButton } from "../components";
import { bytesLabel } from "../lib/words";
import { useBrowser } from "./store";

function progressOf({ status, path, receivedBytes, totalBytes }: Download): string {
  if (status === "failed") return "The download failed. Start it again from the page.";
  if (status === "done") return path ?? "Done";
  const received = bytesLabel(receivedBytes);
  return totalBytes ? `${received} of ${bytesLabel(totalBytes)}` : received;
}

/** The newest download, until it is dismissed. */
export function Downloads() {
  const download = useBrowser(({ state }) => state?.downloads.at(-1));
  const [dismissedId, dismiss] = useState<string>();
  if (!download || download.id === dismissedId) return null;
  const progress = progressOf(download);
  return (
    <div className="browser-download row small" role="status">
      {download.status === "failed" ? (
        <CircleAlert size={14} className="bad" />
      ) : (
        <DownloadIcon size={14} />
      )}
      <span className="truncate">{download.name}</span>
      <span className="grow truncate muted" title={progress}>
        {progress}
      </span>
      <IconButton small icon={X} label="Dismiss" onClick={() => dismiss(download.id)} />
    </div>
  );
}
