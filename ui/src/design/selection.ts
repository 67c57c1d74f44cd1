import { request } from "../api/client";
import type { Pick } from "../api/protocol";
import { pickedAt } from "../browser";
import { enqueue } from "../browser/commands";
import { followEdits } from "../browser/followEdits";
import { activeTab } from "../browser/model";
import { useBrowser } from "../browser/store";
import { reportError } from "../components";
import { isInView, isSameElement } from "./conditions";
import { expectationsOf, readProofs, targetOf } from "./earlierProofs";
import { INSPECTED } from "./properties";
import {
  addItem,
  getDesign,
  getPins,
  hasContent,
  newId,
  removeItems,
  updateItem,
  useDesignView,
  type Original,
  type Pin,
} from "./store";
import { declaredTokens, withoutTwins } from "./tokens";

/** Words are transcribed after they were said, and may be about an element that was left since. */
const KEPT_SELECTIONS = 10;

/** Which design is meant. */
export interface Scope {
  project: string;
  key: string;
}

/** What was selected when, the oldest first. */
export const selections: { id: string; at: number }[] = [];

/** Selections are made in the order of their clicks. */
let selecting: Promise<unknown> = Promise.resolve();

export function selectionsMade(): Promise<unknown> {
  return selecting;
}

/** Reads an element as the code gives it now. */
export async function inspect({ project, key }: Scope, pin: Pin) {
  const [declared, proofs] = await Promise.all([declaredTokens(project), readProofs(project)]);
  const recorded = [pin, ...getPins(key)].flatMap(({ recording }) => recording?.proof ?? []);
  const steps = [...recorded, ...proofs.map(({ proof }) => proof)].flatMap((it) => it.steps);
  const targets = steps.flatMap((step) => targetOf(step) ?? []);
  const known = [...new Map(targets.map((target) => [JSON.stringify(target), target])).values()];

  await moveMouseAway(pin);
  const selector = pin.original?.selector ?? pin.pick.selector;
  const asked = { selector, properties: INSPECTED, declared, known };
  const { tokens, matches, ...element } = await request("design.inspect", asked);
  const state = useBrowser.getState().state;
  if (!state) throw new Error("The browser has closed. Open the page again.");
  const original: Original = {
    ...element,
    url: activeTab(useBrowser.getState())?.url ?? pin.pick.url,
    viewport: state.viewport,
    scheme: state.emulation.scheme ?? null,
    aliases: known.filter((_, index) => matches.includes(index)),
  };
  const rivals = expectationsOf({ ...pin, original }, proofs);
  return { original, tokens: withoutTwins(tokens), rivals };
}

/** Moves the picks to the lines that their elements have now, after any edits of their files. */
export async function followPicks({ project, key }: Scope) {
  // A card's files are in its worktree, whose lines may not be the project's.
  if (useBrowser.getState().cards?.shown) return;
  for (const item of getDesign(key).items) {
    const field = item.type === "pin" ? "pick" : "region";
    const pick = item.type === "pin" ? item.pick : item.region;
    const moved = pick && (await followEdits(project, pick));
    if (moved !== pick) updateItem(key, item.id, { [field]: moved });
  }
}

function noteSelection({ key }: Scope, id: string, at: number) {
  selections.push({ id, at });
  selections.splice(0, selections.length - KEPT_SELECTIONS);
  removeItems(key, (item) => !hasContent(item) && !selections.some((it) => it.id === item.id));
  useDesignView.setState({ selected: id });
}

/** The page's mouse stays where the user last had it, and gives that element its hover style. */
async function moveMouseAway({ recording }: Pin) {
  const holdsMenuOpen = recording?.proof.steps.at(-1)?.action === "hover";
  if (holdsMenuOpen) return;
  const modifiers = { alt: false, ctrl: false, meta: false, shift: false };
  const mouse = {
    action: "move",
    x: -1,
    y: -1,
    button: 0,
    buttons: 0,
    clicks: 0,
    modifiers,
  } as const;
  await enqueue({ type: "mouse", mouse });
}

async function pinPick(scope: Scope, pick: Pick) {
  let pin: Pin = { type: "pin", id: newId(), note: "", pick, style: {} };
  if (!pick.region) {
    const { url, selector } = pick;
    // Steps that are too many to record leave a proof the page's address.
    pin.recording = await request("proof.recording", { url, selector }).catch(() => undefined);
    const inspected = await inspect(scope, pin).catch(reportError);
    const { original, tokens = [], rivals = {} } = inspected ?? {};
    pin = { ...pin, original };
    useDesignView.setState({ tokens, rivals });
  }
  const same = getPins(scope.key).find(
    (it) => isInView(it) && isSameElement(it, pin) && it.original?.isDark === pin.original?.isDark,
  );
  const { original, recording } = pin;
  if (same) updateItem(scope.key, same.id, { pick, original, recording });
  else addItem(scope.key, pin);
  noteSelection(scope, same?.id ?? pin.id, pickedAt(pick) ?? Date.now());
}

/** A second pick of an element goes on with its adjustments. */
export function selectPick(scope: Scope, pick: Pick) {
  selecting = selecting.then(() => pinPick(scope, pick)).catch(reportError);
}

/** Selects an item of the list. Its tokens are known only while it is on the page. */
export function selectItem(scope: Scope, id: string) {
  const item = getDesign(scope.key).items.find((it) => it.id === id);
  noteSelection(scope, id, Date.now());
  useDesignView.setState({ tokens: [], rivals: {} });
  if (item?.type !== "pin" || !useDesignView.getState().shown?.[id]) return;
  const offerTokens = async () => {
    const { tokens, rivals } = await inspect(scope, item);
    if (useDesignView.getState().selected === id) useDesignView.setState({ tokens, rivals });
  };
  selecting = selecting
    .then(offerTokens)
    .then(() => followPicks(scope))
    .catch(reportError);
}
