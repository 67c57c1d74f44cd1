// What is typed into an ask and not sent yet. It outlives the ask's card, and the ask itself.

import { restoreDraft } from "../drafts/store";
import { createPersistedStore, withEntry } from "../shell/persisted";
import type { AskItem } from "./answer";

export interface Response {
  chosen: string[];
  typed: string;
}

export interface Unsent {
  responses?: Response[];
  /** Present while the field for a refusal's reason is open. */
  reason?: string;
}

const useUnsentByAsk = createPersistedStore<{
  byAsk: Record<string, Unsent & Pick<AskItem, "session">>;
}>("answers", { byAsk: {} });

/** The asks whose answer is on its way. Their turn can end before the engine confirms it. */
const answering = new Set<string>();

function forget(id: string) {
  useUnsentByAsk.setState(({ byAsk }) => ({ byAsk: withEntry(byAsk, id, undefined) }));
}

export function useUnsent({ id, session }: AskItem): [Unsent, (change: Unsent) => void] {
  const unsent = useUnsentByAsk(({ byAsk }) => byAsk[id]);
  const change = (changed: Unsent) =>
    useUnsentByAsk.setState(({ byAsk }) => ({
      byAsk: withEntry(byAsk, id, { ...byAsk[id], ...changed, session }),
    }));
  return [unsent ?? {}, change];
}

export async function forgetOnceSent(id: string, sending: Promise<void>): Promise<void> {
  answering.add(id);
  await sending.finally(() => answering.delete(id));
  forget(id);
}

/** Moves what was typed into the asks of a turn that has ended to the message box. */
export function returnUnsentAnswers(session: string) {
  for (const [id, unsent] of Object.entries(useUnsentByAsk.getState().byAsk)) {
    if (unsent.session !== session || answering.has(id)) continue;
    const typed = [...(unsent.responses ?? []).map(({ typed }) => typed), unsent.reason];
    restoreDraft(session, { text: typed.filter(Boolean).join("\n"), attachments: [] });
    forget(id);
  }
}
