import { request } from "../api/client";
import type { Attachment, Card, Prompt } from "../api/protocol";
import { picksDelivered } from "../browser";
import { useBrowser } from "../browser/store";
import { report, reportError } from "../components";
import { toProblem } from "../lib/problem";
import { count } from "../lib/words";
import { sendPrompt, type Target } from "../transcript/target";
import { withoutOverruled } from "./conditions";
import { drawingsCaptured, renderDrawing } from "./drawing";
import { proofNameFor, readProofs, revise, revisedSteps, standsBeside } from "./earlierProofs";
import { endPreview, renewPreview } from "./preview";
import { isValid } from "./properties";
import { deleteProof, prove, UnprovedError, type Replayer } from "./proving";
import { followPicks, inspect, selectionsMade, type Scope } from "./selection";
import {
  getDesign,
  getPins,
  hasContent,
  isAdjusted,
  removeItems,
  updateDesign,
  updateItem,
  useDesignView,
  type Item,
  type Pin,
} from "./store";
import { labelOf, promptText, titleOf } from "./wording";

let sending: AbortController | undefined;

function showProgress(progress: string | undefined) {
  useDesignView.setState({ progress });
}

function checkValues(pin: Pin) {
  const [name, invalid] = Object.entries(pin.style).find((it) => !isValid(...it)) ?? [];
  if (invalid) {
    throw new Error(`“${invalid.typed}” is no ${name} for ${labelOf(pin)}. Change or reset it.`);
  }
  if (pin.text?.trim() === "") {
    throw new Error(`${labelOf(pin)} has no text. Reset it, and ask in a note to remove it.`);
  }
}

/** The items to send. The code, or the panel's size, may have changed since they were selected. */
async function readyItems(scope: Scope): Promise<Item[]> {
  await picksDelivered();
  await Promise.all([selectionsMade(), drawingsCaptured()]);
  getPins(scope.key).forEach(checkValues);
  await followPicks(scope);
  // Where the page does not answer, the values that were last seen apply.
  await renewPreview(scope.key).catch(() => undefined);
  const { shown } = useDesignView.getState();
  for (const pin of getPins(scope.key).filter((it) => isAdjusted(it) && shown?.[it.id])) {
    const inspected = await inspect(scope, pin).catch(() => undefined);
    if (inspected) updateItem(scope.key, pin.id, { original: inspected.original });
  }
  await renewPreview(scope.key).catch(() => undefined);
  await endPreview();

  const pins = getPins(scope.key);
  const standing = (item: Item) =>
    item.type === "pin" ? withoutOverruled(item, pins.slice(pins.indexOf(item) + 1)) : item;
  return getDesign(scope.key).items.map(standing).filter(hasContent);
}

async function dropUnsentProofs({ project, key }: Scope, isMeant: (item: Item) => boolean) {
  for (const { id, unsentProof } of getPins(key).filter(isMeant)) {
    if (!unsentProof) continue;
    await deleteProof(project, unsentProof);
    updateItem(key, id, { unsentProof: undefined });
  }
}

async function attachmentsOf(scope: Scope, replayer: Replayer, item: Item, batch: Pin[]) {
  const attachments: Attachment[] = [];
  if (item.type === "drawing") {
    attachments.push({ type: "image", image: await renderDrawing(item) });
    if (item.region) attachments.push({ type: "pick", pick: item.region });
    return attachments;
  }
  attachments.push({ type: "pick", pick: item.pick });
  const { original } = item;
  if (!original || !isAdjusted(item) || item.skipsProof) return attachments;

  showProgress(`Replaying the proof for ${labelOf(item)}…`);
  const proofs = await request("proof.list", { project: scope.project });
  const taken = proofs.map(({ name }) => name);
  const name = proofNameFor(item, taken);
  updateItem(scope.key, item.id, { unsentProof: name });
  const proved = await prove(replayer, { ...item, original }, name, batch);
  return [...attachments, { type: "proof", report: proved } as const];
}

/**
 * Proves the items, revises the earlier proofs that they replace, and hands their prompt on. Where
 * any of that fails, the proofs are as they were, and the items stay.
 */
async function deliver(
  scope: Scope,
  replayer: Replayer,
  { items, all, message }: { items: Item[]; all: Item[]; message: string },
  handOn: (prompt: Prompt) => Promise<unknown>,
) {
  const isSent = (item: Item) => items.some(({ id }) => id === item.id);
  const pinsOf = (list: Item[]) => list.filter((item) => item.type === "pin");
  const undos: (() => Promise<unknown>)[] = [() => dropUnsentProofs(scope, isSent)];
  try {
    await dropUnsentProofs(scope, isSent);
    const earlier = await readProofs(scope.project);
    const attachments = [];
    for (const item of items) {
      attachments.push(...(await attachmentsOf(scope, replayer, item, pinsOf(all))));
    }
    replayer.signal.throwIfAborted();
    showProgress("Sending…");
    for (const file of earlier) {
      const steps = revisedSteps(file, pinsOf(items));
      if (steps) undos.push(await revise(scope.project, file, steps));
    }
    const standing = earlier.filter((file) => pinsOf(items).some((pin) => standsBeside(file, pin)));
    const names = standing.map(({ name }) => name);
    await handOn({ text: promptText(message, items, names), attachments });
  } catch (error) {
    for (const undo of undos) await undo().catch(reportError);
    throw error;
  }
  removeItems(scope.key, isSent);
}

/** The card whose page the panel shows. */
async function shownCard(project: string): Promise<Card | undefined> {
  const shown = useBrowser.getState().cards?.shown;
  if (!shown) return undefined;
  const { cards } = await request("board.list", { project });
  return cards.find(({ id }) => id === shown);
}

async function runSend(scope: Scope, work: (all: Item[], signal: AbortSignal) => Promise<void>) {
  if (sending) return;
  const { signal } = (sending = new AbortController());
  useDesignView.setState({ progress: "Reading the page…", failure: undefined });
  const { message } = getDesign(scope.key);
  try {
    const all = await readyItems(scope);
    const before = getDesign(scope.key).items;
    await work(all, signal);
    removeItems(scope.key, (item) => before.some(({ id }) => id === item.id));
    // What was spoken meanwhile stays.
    updateDesign(scope.key, { message: getDesign(scope.key).message.slice(message.length).trim() });
    useDesignView.setState({ isOpen: getDesign(scope.key).message !== "", selected: undefined });
  } catch (error) {
    const unproved = error instanceof UnprovedError ? error.pin : undefined;
    if (!signal.aborted) useDesignView.setState({ failure: { ...toProblem(error), unproved } });
  } finally {
    sending = undefined;
    showProgress(undefined);
  }
}

/** Sends all as one prompt: to the card whose page is shown, or else to the chat. */
export function sendAsPrompt(scope: Scope, target: Target): Promise<void> {
  const { project } = scope;
  const { message } = getDesign(scope.key);
  return runSend(scope, async (all, signal) => {
    const card = await shownCard(project);
    const session = card ? card.run.session : target.session;
    if (session === null) throw new Error("This card has no chat. Run it first, or make cards.");
    const to = session === target.session ? target : { ...target, session, choices: {} };
    const handOn = (prompt: Prompt) => sendPrompt(to, prompt);
    await deliver(scope, { project, session, signal }, { items: all, all, message }, handOn);
    if (card) report(`Sent to card #${card.number}.`);
  });
}

/** Each item leaves the design as its card is made, so a failure neither loses nor doubles one. */
export function sendAsCards(scope: Scope): Promise<void> {
  const { project } = scope;
  const { message } = getDesign(scope.key);
  return runSend(scope, async (all, signal) => {
    // What is on a card's page may be in no other branch yet.
    const card = await shownCard(project);
    const replayer = { project, session: card?.run.session ?? undefined, signal };
    for (const item of all) {
      const addCard = ({ text, attachments }: Prompt) => {
        const after = card && [card.number];
        const fields = { title: titleOf(item), body: text, attachments, after };
        return request("card.add", { project, fields });
      };
      await deliver(scope, replayer, { items: [item], all, message }, addCard);
    }
    report(`Added ${count(all.length, "card")} to the board.`);
  });
}

/** The replay that is under way still ends. */
export function cancelSending() {
  sending?.abort();
  showProgress("Cancelling…");
}

export async function discard(scope: Scope, isMeant: (item: Item) => boolean): Promise<void> {
  await dropUnsentProofs(scope, isMeant);
  removeItems(scope.key, isMeant);
  useDesignView.setState({ failure: undefined });
}
