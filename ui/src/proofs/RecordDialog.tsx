import { X } from "lucide-react";
import { useState, type FormEvent } from "react";
import { request } from "../api/client";
import type { Pick, ProofReport, Recording } from "../api/protocol";
import { Button, Dialog, IconButton, Notice, TextField } from "../components";
import { useAction } from "../lib/useAction";
import { firstExpectation, nameFor, stepOf } from "./expectation";
import { ExpectationFields } from "./ExpectationFields";
import { ProofCard } from "./ProofCard";

const OUTCOMES = {
  failed: "It shows the bug, and is attached. The work is done only when it passes.",
  passed: "It passes already, so it does not show the bug.",
  could_not_run: "A replay starts with no cookies or storage, so a sign-in has to be in its steps.",
};

function RecordedSteps({ recording, onChange }: StepsProps) {
  const { proof, words } = recording;
  const isDialog = (index: number) => proof.steps[index]?.action === "dialog";
  // A dialog's answer goes only with the step that opens it: a proof with no answers accepts all.
  function leaveOut(index: number) {
    let count = 1;
    while (isDialog(index + count)) count += 1;
    const steps = proof.steps.toSpliced(index, count);
    onChange({ proof: { ...proof, steps }, words: words.toSpliced(index, count) });
  }
  return (
    <ol className="card divided small" aria-label="Recorded steps">
      <li className="row">Open {proof.url}</li>
      {words.map((step, index) => (
        <li key={index} className="row">
          <span className="grow">{step}</span>
          {!isDialog(index) && (
            <IconButton
              small
              icon={X}
              label={`Leave out: ${step}`}
              onClick={() => leaveOut(index)}
            />
          )}
        </li>
      ))}
    </ol>
  );
}

interface StepsProps {
  recording: Recording;
  onChange: (recording: Recording) => void;
}

interface RecordDialogProps {
  project: string;
  pick: Pick;
  recorded: Recording;
  /** Called with a proof that was seen to fail. */
  onProved: (report: ProofReport) => void;
  onClose: () => void;
}

export function RecordDialog({ project, pick, recorded, onProved, onClose }: RecordDialogProps) {
  const [recording, setRecording] = useState(recorded);
  const [expectation, setExpectation] = useState(() => firstExpectation(pick));
  const [name, setName] = useState(() => nameFor(pick));
  const [report, setReport] = useState<ProofReport>();
  const { run, busy, failure } = useAction();

  function save(event: FormEvent) {
    event.preventDefault();
    // The dialog may be inside the form of the composer, or of a card.
    event.stopPropagation();
    const steps = [...recording.proof.steps, stepOf(expectation)];
    run(async () => {
      await request("proof.add", { project, name, proof: { ...recording.proof, steps } });
      const replayed = await request("proof.run", { project, name });
      if (replayed.last?.ending === "failed") onProved(replayed);
      setReport(replayed);
    });
  }

  if (report?.last) {
    const takeBack = () =>
      request("proof.delete", { project, name }).then(() => setReport(undefined));
    const showsBug = report.last.ending === "failed";
    const footer = (
      <>
        {!showsBug && <Button onClick={() => run(takeBack)}>Change it</Button>}
        <Button data-autofocus variant="primary" onClick={onClose}>
          {showsBug ? "Done" : "Keep it"}
        </Button>
      </>
    );
    return (
      <Dialog key="replayed" title="The proof was replayed" onClose={onClose} footer={footer}>
        <div className="stack">
          <p>{OUTCOMES[report.last.ending]}</p>
          <ProofCard report={report} />
          {failure && <Notice tone="bad">{failure.message}</Notice>}
        </div>
      </Dialog>
    );
  }
  return (
    <Dialog title="What should it be?" onClose={onClose}>
      <form className="form" onSubmit={save}>
        <RecordedSteps recording={recording} onChange={setRecording} />
        <ExpectationFields pick={pick} expectation={expectation} onChange={setExpectation} />
        <TextField required label="Name of the proof" value={name} onChange={setName} />
        {failure && <Notice tone="bad">{failure.message}</Notice>}
        <div className="form-actions row">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={busy}>
            {busy ? "Replaying…" : "Save and replay"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
