import type { Attachment, Card, CardFields } from "../../api/protocol";
import { createPersistedStore, withEntry } from "../../shell/persisted";
import { useBoards } from "../store";
import { toBudget, type BudgetText } from "./BudgetFields";

/** A card as it is typed. An empty agent or model means the project's. */
export interface Form extends BudgetText {
  title: string;
  body: string;
  labels: string;
  attachments: Attachment[];
  after: string;
  agent: string;
  model: string;
  loop: string;
  workspace: string;
  /** Null means the project's gate, and an empty string means no gate. */
  gate: string | null;
  files: string;
  context: string;
  readOnly: string;
}

/** Only the fields that were touched, so that what an agent changes meanwhile is not undone. */
const useEdits = createPersistedStore<{ byKey: Record<string, Partial<Form>> }>("card-forms", {
  byKey: {},
});

/** A card's id, or the project's path for a card that is not there yet. */
export function formKeyOf(project: string, card: string | undefined): string {
  return card ?? project;
}

function formOf(card: Card | undefined): Form {
  return {
    title: card?.title ?? "",
    body: card?.body ?? "",
    labels: card?.labels.join(", ") ?? "",
    attachments: card?.attachments ?? [],
    after: card?.after.map((number) => `#${number}`).join(", ") ?? "",
    agent: card?.choices.agent ?? "",
    model: card?.choices.model ?? "",
    loop: card?.choices.loop ?? "",
    workspace: card?.workspace ?? "",
    gate: card?.choices.gate ?? null,
    maxSteps: card?.choices.maxSteps?.toString() ?? "",
    maxCost: card?.choices.maxCost?.toString() ?? "",
    files: card?.scope.files.join("\n") ?? "",
    context: card?.scope.context.join("\n") ?? "",
    readOnly: card?.scope.readOnly.join("\n") ?? "",
  };
}

export function useForm(key: string, card: Card | undefined): Form {
  return { ...formOf(card), ...useEdits(({ byKey }) => byKey[key]) };
}

export function editForm(key: string, change: Partial<Form>) {
  useEdits.setState(({ byKey }) => ({ byKey: { ...byKey, [key]: { ...byKey[key], ...change } } }));
}

export function dropForm(key: string) {
  useEdits.setState(({ byKey }) => ({ byKey: withEntry(byKey, key, undefined) }));
}

export function moveForm(from: string, to: string) {
  const edits = useEdits.getState().byKey[from];
  if (edits) editForm(to, edits);
  dropForm(from);
}

export function attachToForm(key: string, attachment: Attachment) {
  const saved = useBoards.getState().cards.get(key)?.attachments ?? [];
  const { attachments = saved } = useEdits.getState().byKey[key] ?? {};
  editForm(key, { attachments: [...attachments, attachment] });
}

export function wordsOf(after: string): string[] {
  return after.split(/[\s,;]+/).filter(Boolean);
}

function toNumber(word: string): number {
  const digits = /^#?(\d{1,9})$/.exec(word)?.[1];
  if (!digits) throw new Error(`“${word}” is not a card’s number. Write them like this: #3, #5`);
  return Number(digits);
}

export function fieldsOf(form: Form, card: Card | undefined): CardFields {
  const { title, body, attachments, agent, model, loop, gate, workspace } = form;
  return {
    title,
    body,
    attachments,
    workspace,
    labels: form.labels.split(",").filter((label) => label.trim()),
    after: wordsOf(form.after).map(toNumber),
    choices: {
      ...card?.choices,
      agent: agent || null,
      model: model || null,
      loop: loop || null,
      gate,
      ...toBudget(form),
    },
    scope: {
      files: form.files.split("\n"),
      context: form.context.split("\n"),
      readOnly: form.readOnly.split("\n"),
    },
  };
}
