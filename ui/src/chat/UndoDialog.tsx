import { useState } from "react";
import { Button, CheckField, Dialog, Notice } from "../components";
import { Diff } from "../diff/Diff";
import { useAction } from "../lib/useAction";
import { count } from "../lib/words";
import { undoChosen, useUndoChoice, type UndoChoice } from "../transcript/actions";

const DIFF_LINES = 12;

function close() {
  useUndoChoice.setState({ choice: undefined });
}

function Choices({ choice }: { choice: UndoChoice }) {
  const { files } = choice;
  const [chosen, setChosen] = useState<string[]>([]);
  const { run, busy, failure } = useAction();
  const choose = (path: string, isChosen: boolean) =>
    setChosen(isChosen ? [...chosen, path] : chosen.filter((other) => other !== path));
  const kept = files.length - chosen.length;

  const footer = (
    <>
      <span className="grow">
        <CheckField
          label="Select all"
          checked={kept === 0}
          onChange={(all) => setChosen(all ? files.map(({ path }) => path) : [])}
        />
      </span>
      <Button data-autofocus onClick={close}>
        Cancel
      </Button>
      <Button
        variant="primary"
        busy={busy}
        onClick={() => run(() => undoChosen(choice, chosen).then(close))}
      >
        {kept === 0 ? "Undo all" : `Undo, and keep ${count(kept, "file")}`}
      </Button>
    </>
  );
  return (
    <Dialog wide title="Which of these should be undone?" onClose={close} footer={footer}>
      <div className="stack">
        <p>
          These files changed while a tool ran, and Porthole could not see who wrote them. It may
          have been you, or another chat. The rest of the agent’s work is undone either way.
        </p>
        {failure && <Notice tone="bad">{failure.message}</Notice>}
        {files.map((file) => (
          <Diff
            key={file.path}
            file={file}
            lines={DIFF_LINES}
            actions={
              <CheckField
                label="Undo"
                checked={chosen.includes(file.path)}
                onChange={(isChosen) => choose(file.path, isChosen)}
              />
            }
          />
        ))}
      </div>
    </Dialog>
  );
}

/** Opens when an undo covers changes whose author is unknown. */
export function UndoDialog() {
  const choice = useUndoChoice((state) => state.choice);
  return choice && <Choices choice={choice} />;
}
