import { useRef, useState, type FormEvent } from "react";
import { request } from "../api/client";
import type { Pick, Proof, ProofReport, ProofRun, Recording } from "../api/protocol";
import { Button, Dialog, Notice, reportError, TextField } from "../components";
import { useAction } from "../lib/useAction";
import { firstExpectation, nameFor, stepOf } from "./expectation";
import { ExpectationFields } from "./ExpectationFields";
import { NeedNotice } from "./NeedNotice";
import { describeParting, partingOf, partingOnTheWay, type Parting } from "./parting";
import { ProofCard } from "./ProofCard";
import { RecordedSteps } from "./RecordedSteps";
import { firstSetup, proofOf, SetupFields } from "./SetupFields";
import { useDiscardQuestion } from "./useDiscardQuestion";

function outcomeOf({ ending }: ProofRun, parting: Parting | undefined): string {
  const where = parting ? ` ${describeParting(parting)}` : "";
  if (ending === "passed") return `It passes already, so it does not show the bug.${where}`;
  if (ending === "could_not_run") return `It could not run, so it does not show the bug.${where}`;
  if (parting) return `It fails, but the replay did not see what you saw.${where}`;
  return "It shows the bug, and is attached. The work is done only when it passes.";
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
  const subject = { pick, recording };
  const [first] = useState(() => firstExpectation(subject));
  const [expectation, setExpectation] = useState(first);
  const [setup, setSetup] = useState(() => firstSetup(recorded));
  const [name, setName] = useState(() => nameFor(pick));
  const [report, setReport] = useState<ProofReport>();
  const { run, busy, failure } = useAction();
  const isEdited = expectation !== first || recording !== recorded;
  const { question, close } = useDiscardQuestion(isEdited, cancel);
  const isCancelled = useRef(false);

  const last = stepOf(expectation, subject);
  const steps = [...recording.proof.steps, last];
  const partingIn = (replay: ProofRun) =>
    replay.ending === "failed"
      ? partingOf(subject, last, replay)
      : partingOnTheWay(subject, replay);

  async function replay() {
    const replayed = await request("proof.run", { project, name });
    if (isCancelled.current) return;
    if (replayed.last?.ending === "failed" && !partingIn(replayed.last)) onProved(replayed);
    setReport(replayed);
  }

  /** A proof whose first replay is cancelled or refused is not kept. */
  async function saveAndReplay(proof: Proof) {
    await request("proof.add", { project, name, proof });
    const takeBack = () => request("proof.delete", { project, name });
    try {
      if (!isCancelled.current) await replay();
    } catch (error) {
      await takeBack();
      throw error;
    }
    if (isCancelled.current) await takeBack();
  }

  function cancel() {
    isCancelled.current = true;
    if (busy) void request("proof.stop", { project, name }).catch(reportError);
    onClose();
  }

  function save(event: FormEvent) {
    event.preventDefault();
    // The dialog may be inside the form of the composer, or of a card.
    event.stopPropagation();
    const proof = proofOf(recording, steps, setup);
    run(() => saveAndReplay(proof));
  }

  if (report?.last) {
    const { ending, need } = report.last;
    const parting = partingIn(report.last);
    const showsBug = ending === "failed" && !parting;
    const takeBack = () =>
      request("proof.delete", { project, name }).then(() => setReport(undefined));
    const attachAnyway = () => {
      onProved(report);
      onClose();
    };
    const footer = (
      <>
        {!showsBug && (
          <Button busy={busy} onClick={() => run(takeBack)}>
            Change it
          </Button>
        )}
        {ending === "failed" && parting && <Button onClick={attachAnyway}>Attach it anyway</Button>}
        <Button data-autofocus variant="primary" onClick={onClose}>
          {showsBug ? "Done" : "Keep it"}
        </Button>
      </>
    );
    return (
      <Dialog key="replayed" title="The proof was replayed" onClose={onClose} footer={footer}>
        <div className="stack">
          <p>{outcomeOf(report.last, parting)}</p>
          {!showsBug && recording.hasState && setup.signIn === undefined && (
            <p className="muted small">
              The replay had none of this site’s cookies and storage. If the bug needs them, choose
              “Change it”, and start with them.
            </p>
          )}
          {need && <NeedNotice {...{ project, name, need }} onProvided={() => run(replay)} />}
          <ProofCard report={report} />
          {failure && <Notice tone="bad">{failure.message}</Notice>}
        </div>
      </Dialog>
    );
  }
  return (
    <Dialog title="What should it be?" onClose={close}>
      <form className="form" onSubmit={save}>
        <RecordedSteps recording={recording} onChange={setRecording} />
        <ExpectationFields subject={subject} expectation={expectation} onChange={setExpectation} />
        <SetupFields {...{ recording, steps, setup }} proofName={name} onChange={setSetup} />
        <TextField
          required
          readOnly={busy}
          label="Name of the proof"
          value={name}
          onChange={setName}
        />
        {failure && <Notice tone="bad">{failure.message}</Notice>}
        <div className="form-actions row">
          <Button onClick={cancel}>Cancel</Button>
          <Button type="submit" variant="primary" busy={busy}>
            {busy ? "Replaying…" : "Save and replay"}
          </Button>
        </div>
      </form>
      {question}
    </Dialog>
  );
}
