import { Plus, X } from "lucide-react";
import { request } from "../../api/client";
import type { Card, Project } from "../../api/protocol";
import { Button, ChoiceField, Dialog, IconButton, Notice } from "../../components";
import { useAction } from "../../lib/useAction";
import { count, dollars } from "../../lib/words";
import { usableModels, useModels } from "../../models/store";
import { createPersistedStore, withEntry } from "../../shell/persisted";
import { nameOf } from "../status";
import { putCard, useBoards } from "../store";
import { openCard } from "../view";

const FEWEST = 2;
const LETTERS = ["A", "B", "C", "D"];

/** An empty name stands for the card's own. */
interface Choice {
  agent: string;
  model: string;
}

const USUAL: Choice = { agent: "", model: "" };

/** People compare the same few models on card after card. */
const useChoices = createPersistedStore<{ byProject: Record<string, Choice[]> }>("attempts", {
  byProject: {},
});

function describeLimits({ choices: { maxSteps, maxCost } }: Card, attempts: number, slots: number) {
  const budget = [maxSteps && count(maxSteps, "step"), maxCost && dollars(maxCost)].filter(Boolean);
  const sentences = [
    budget.length > 0
      ? `They share the card’s budget of ${budget.join(" and ")} equally.`
      : "Each costs as much as a run of the card.",
  ];
  if (attempts > slots)
    sentences.push(`Only ${slots} can run at once, so the rest wait their turn.`);
  return sentences.join(" ");
}

interface StartDialogProps {
  project: Project;
  card: Card;
  onClose: () => void;
}

export function StartDialog({ project, card, onClose }: StartDialogProps) {
  const choices = useChoices(({ byProject }) => byProject[project.path]) ?? [USUAL, USUAL];
  const models = usableModels(useModels((state) => state.providers));
  const slots = useBoards(({ parallel }) => parallel);
  const { run, busy, failure } = useAction();
  const choose = (chosen: Choice[]) =>
    useChoices.setState(({ byProject }) => ({
      byProject: withEntry(byProject, project.path, chosen),
    }));
  const usual = (value: string | null | undefined) => (value ? `Default (${value})` : "Default");

  async function start() {
    // With no git the attempts are refused, and the work must not be gone by then.
    if (card.run.branch) await request("card.discard", { card: card.id });
    const attempts = choices.map(({ agent, model }) => ({
      agent: agent || null,
      model: model || null,
    }));
    const started = await request("card.startAttempts", { card: card.id, attempts });
    // The board's own update may be newer than this reply.
    if (useBoards.getState().cards.get(card.id)?.run.status.type !== "attempts") putCard(started);
    onClose();
    openCard(started);
  }

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        variant={card.run.branch ? "danger" : "primary"}
        busy={busy}
        onClick={() => run(start)}
      >
        {card.run.branch ? "Discard and start" : "Start"} {count(choices.length, "attempt")}
      </Button>
    </>
  );
  return (
    <Dialog title="Several attempts" onClose={onClose} footer={footer}>
      <div className="stack">
        <p>
          Run <strong>{nameOf(card)}</strong> several times from the same commit, compare the
          results, and keep one.
        </p>
        {choices.map((choice, index) => (
          <div
            key={index}
            className="attempt-choice"
            role="group"
            aria-label={`Attempt ${LETTERS[index]}`}
          >
            <strong>{LETTERS[index]}</strong>
            <ChoiceField
              label="Model"
              value={choice.model}
              empty={usual(card.choices.model ?? project.model)}
              options={models.map(({ id }) => id)}
              onChange={(model) => choose(choices.with(index, { ...choice, model }))}
            />
            <ChoiceField
              label="Agent"
              value={choice.agent}
              empty={usual(card.choices.agent ?? project.agent)}
              options={project.agents.map(({ name }) => name)}
              onChange={(agent) => choose(choices.with(index, { ...choice, agent }))}
            />
            <IconButton
              icon={X}
              label="Remove"
              disabled={choices.length <= FEWEST}
              onClick={() => choose(choices.toSpliced(index, 1))}
            />
          </div>
        ))}
        <div className="row">
          <Button
            small
            icon={Plus}
            disabled={choices.length >= LETTERS.length}
            onClick={() => choose([...choices, USUAL])}
          >
            Add an attempt
          </Button>
        </div>
        <p className="muted small">{describeLimits(card, choices.length, slots)}</p>
        {card.run.branch && (
          <Notice tone="waiting">
            Attempts start afresh, so the work that this card has now is discarded first.
          </Notice>
        )}
        {failure && <Notice tone="bad">{failure.message}</Notice>}
      </div>
    </Dialog>
  );
}
