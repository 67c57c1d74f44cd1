import { createPersistedStore, withEntry } from "../../shell/persisted";

/** What is typed about a card and not sent yet, by the card's id. */
interface Unsent {
  /** The changes that are asked for. An entry, also an empty one, means that its form is open. */
  notes: Record<string, string>;
  comments: Record<string, string>;
}

export const useUnsent = createPersistedStore<Unsent>("card-notes", { notes: {}, comments: {} });

export function setNote(card: string, text: string | undefined) {
  useUnsent.setState(({ notes }) => ({ notes: withEntry(notes, card, text) }));
}

export function addToNote(card: string, line: string) {
  const note = useUnsent.getState().notes[card];
  setNote(card, note ? `${note}\n${line}` : line);
}

export function setComment(card: string, text: string) {
  useUnsent.setState(({ comments }) => ({
    comments: withEntry(comments, card, text || undefined),
  }));
}
