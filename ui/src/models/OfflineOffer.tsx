import { Download, Pause } from "lucide-react";
import { useEffect, useState } from "react";
import { request } from "../api/client";
import type { ModelDownload, OfflineModels } from "../api/protocol";
import { Button, Message, Notice, reportError } from "../components";
import { useAction } from "../lib/useAction";
import { pullModel, useModels } from "./store";

const POLL_MS = 500;

function gigabytes(bytes: number): string {
  return `${(bytes / 1e9).toFixed(1)} GB`;
}

/** Reloads with each search for providers, and all the time while a download runs. */
function useOfflineModels(pulling: boolean): OfflineModels | undefined {
  const [offline, setOffline] = useState<OfflineModels>();
  const providers = useModels((state) => state.providers);
  const downloading = pulling || Boolean(offline?.download);
  useEffect(() => {
    const look = () => void request("model.offline", {}).then(setOffline, reportError);
    look();
    if (!downloading) return;
    const timer = setInterval(look, POLL_MS);
    return () => clearInterval(timer);
  }, [downloading, providers]);
  return offline;
}

function Progress({ download: { name, received, total } }: { download: ModelDownload }) {
  return (
    <div className="row">
      <span className="small">
        Downloading {name}: {gigabytes(received)} of {gigabytes(total)}
      </span>
      <progress className="grow" aria-label={`Downloading ${name}`} value={received} max={total} />
      <Button small icon={Pause} onClick={() => void request("model.pause", {}).catch(reportError)}>
        Pause
      </Button>
    </div>
  );
}

/** Offers a model that needs no account, until it is downloaded. */
export function OfflineOffer() {
  const { run, busy, failure } = useAction();
  const offline = useOfflineModels(busy);
  if (offline?.download) return <Progress download={offline.download} />;
  if (offline?.suggested?.downloaded) return null;
  if (offline?.obstacle) {
    return (
      <p className="muted small">
        <Message>{offline.obstacle}</Message>
      </p>
    );
  }
  if (!offline?.suggested) return null;

  const { name, bytes } = offline.suggested;
  return (
    <>
      <div className="row">
        <p className="grow muted small">
          No account? {name} fits this machine’s memory, and Porthole can run it here.
        </p>
        <Button small icon={Download} busy={busy} onClick={() => run(pullModel)}>
          Download {gigabytes(bytes)}
        </Button>
      </div>
      {failure && <Notice tone="bad">{failure.message}</Notice>}
    </>
  );
}
