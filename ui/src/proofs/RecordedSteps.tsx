import { X } from "lucide-react";
import type { Recording } from "../api/protocol";
import { IconButton } from "../components";

interface RecordedStepsProps {
  recording: Recording;
  onChange: (recording: Recording) => void;
}

export function RecordedSteps({ recording, onChange }: RecordedStepsProps) {
  const { proof, words, sights } = recording;
  const isDialog = (index: number) => proof.steps[index]?.action === "dialog";
  // A dialog's answer goes only with the step that opens it.
  function leaveOut(index: number) {
    let count = 1;
    while (isDialog(index + count)) count += 1;
    onChange({
      ...recording,
      proof: { ...proof, steps: proof.steps.toSpliced(index, count) },
      words: words.toSpliced(index, count),
      sights: sights.toSpliced(index, count),
    });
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
