import { ScanSearch } from "lucide-react";
import { useState } from "react";
import { createPortal } from "react-dom";
import { request } from "../../api/client";
import type { Pick, Recording, Trace } from "../../api/protocol";
import { Button, Dialog, Notice, reportError } from "../../components";
import { useAction } from "../../lib/useAction";
import { TraceView } from "./TraceView";

interface WhyProps {
  project: string;
  pick: Pick;
}

interface WhyDialogProps extends WhyProps {
  recording: Recording;
  onClose: () => void;
}

function WhyDialog({ project, pick, recording, onClose }: WhyDialogProps) {
  const { proof, words, picked, hasState } = recording;
  const [trace, setTrace] = useState<Trace>();
  const { run, busy, failure } = useAction();

  function replay() {
    const target = picked?.target ?? { selector: pick.selector };
    const look = { action: "expect", ...target, visible: true } as const;
    // With any name, the replay starts from the cookies and storage that the steps began with.
    const signIn = hasState ? "browser" : undefined;
    const steps = { ...proof, signIn, steps: [...proof.steps, look] };
    run(() => request("cause.traceSteps", { project, proof: steps, logpoints: [] }).then(setTrace));
  }

  function close() {
    if (busy) void request("proof.stop", { project }).catch(reportError);
    onClose();
  }

  const footer = !trace && (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button data-autofocus variant="primary" busy={busy} onClick={replay}>
        {busy ? "Replaying…" : "Replay and trace"}
      </Button>
    </>
  );
  return (
    <Dialog wide title="Why is this value here?" onClose={close} footer={footer}>
      {trace ? (
        <TraceView project={project} trace={trace} />
      ) : (
        <div className="stack">
          <p>
            These steps are replayed twice under a debugger, so whatever they save or send happens
            twice more. No file is edited.
          </p>
          <ol className="card divided small" aria-label="Recorded steps">
            {[`Open ${proof.url}`, ...words].map((step, index) => (
              <li key={index} className="row">
                {step}
              </li>
            ))}
          </ol>
          {failure && <Notice tone="bad">{failure.message}</Notice>}
        </div>
      )}
    </Dialog>
  );
}

/** Traces a picked element through the steps that led to it. */
export function WhyButton({ project, pick }: WhyProps) {
  const [recording, setRecording] = useState<Recording>();
  const { url, selector } = pick;
  const close = () => setRecording(undefined);
  return (
    <>
      <Button
        small
        variant="quiet"
        icon={ScanSearch}
        onClick={() =>
          void request("proof.recording", { url, selector }).then(setRecording, reportError)
        }
      >
        Why is this value here?
      </Button>
      {recording &&
        createPortal(
          <WhyDialog project={project} pick={pick} recording={recording} onClose={close} />,
          document.body,
        )}
    </>
  );
}
