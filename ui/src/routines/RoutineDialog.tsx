import type { FormEvent } from "react";
import { request } from "../api/client";
import type { TurnOptions, Project, Routine } from "../api/protocol";
import { Button, CheckField, ChoiceField, Dialog, Notice, TextField } from "../components";
import { dateAndTime } from "../lib/time";
import { useAction } from "../lib/useAction";
import { useRequest } from "../lib/useRequest";
import { createPersistedStore, withEntry } from "../shell/persisted";

const BLANK: Routine = {
  name: "",
  schedule: "0 9 * * 1-5",
  prompt: "",
  choices: {},
  asCard: false,
  paused: false,
};

/** What was typed and not saved, by project and routine. */
const useEdits = createPersistedStore<{ byKey: Record<string, Routine> }>("routines", {
  byKey: {},
});

function Timetable({ schedule }: { schedule: string }) {
  const { reply, failure } = useRequest("routine.preview", { schedule });
  if (failure) return <Notice tone="bad">{failure.message}</Notice>;
  return (
    <p className="muted small" role="status">
      {reply && `${reply.description} Next: ${reply.next.map(dateAndTime).join(" · ")}`}
    </p>
  );
}

interface RoutineDialogProps {
  project: Project;
  /** Absent when creating one. */
  saved?: Routine;
  onClose: () => void;
}

export function RoutineDialog({ project, saved, onClose }: RoutineDialogProps) {
  const key = `${project.path} ${saved?.name ?? ""}`;
  const routine = useEdits(({ byKey }) => byKey[key]) ?? saved ?? BLANK;
  const { run, busy, failure } = useAction();
  const keep = (edited?: Routine) =>
    useEdits.setState(({ byKey }) => ({ byKey: withEntry(byKey, key, edited) }));
  const edit = (change: Partial<Routine>) => keep({ ...routine, ...change });
  const choose = (change: TurnOptions) => edit({ choices: { ...routine.choices, ...change } });

  function discard() {
    keep(undefined);
    onClose();
  }

  function save(event: FormEvent) {
    event.preventDefault();
    const current = { ...routine, paused: saved?.paused ?? false };
    const params = { project: project.path, replaces: saved?.name, routine: current };
    run(() => request("routine.save", params).then(discard));
  }

  return (
    <Dialog title={saved ? `Edit ${saved.name}` : "New routine"} onClose={onClose}>
      <form className="form" onSubmit={save}>
        <TextField required label="Name" value={routine.name} onChange={(name) => edit({ name })} />
        <TextField
          required
          rows={4}
          label="Prompt"
          value={routine.prompt}
          onChange={(prompt) => edit({ prompt })}
        />
        <TextField
          mono
          label="Cron schedule: minute, hour, day, month, weekday"
          value={routine.schedule}
          onChange={(schedule) => edit({ schedule })}
        />
        <Timetable schedule={routine.schedule} />
        <div className="fields">
          <ChoiceField
            label="Agent"
            empty={`Default (${project.agent})`}
            options={project.agents.map(({ name }) => name)}
            value={routine.choices.agent ?? ""}
            onChange={(agent) => choose({ agent: agent || null })}
          />
          <ChoiceField
            label="Loop"
            empty="None"
            options={project.loops.map(({ name }) => name)}
            value={routine.choices.loop ?? ""}
            onChange={(loop) => choose({ loop: loop || null })}
          />
        </div>
        <CheckField
          label="Make each run a card, with its own worktree and a review"
          checked={routine.asCard}
          onChange={(asCard) => edit({ asCard })}
        />
        {failure && <Notice tone="bad">{failure.message}</Notice>}
        <div className="form-actions row">
          <Button onClick={discard}>Cancel</Button>
          <Button type="submit" variant="primary" busy={busy}>
            Save
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
