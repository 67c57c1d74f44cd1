import { create } from "zustand";
import type { PageRect, Pick, PickCommand, SourcePlace } from "../api/protocol";
import { isSamePlace } from "./chain";
import { enqueue, sendInput } from "./commands";
import { useUpdate } from "./store";

interface Picking {
  active: boolean;
  /** Picking continues after a pick, as it does with Shift. */
  isContinuous: boolean;
  /** The picks that this window asked for and has not got yet. */
  awaited: { ticket: string; at: number; chosen?: SourcePlace; receiver?: (pick: Pick) => void }[];
}

export const usePicking = create<Picking>(() => ({
  active: false,
  isContinuous: false,
  awaited: [],
}));

/** A page that hangs may never answer a pick, and must not hold a prompt back for good. */
const MAX_WAIT_MS = 10_000;

const clickTimes = new WeakMap<Pick, number>();

/** When the user clicked, for a pick that was made in this window. */
export function pickedAt(pick: Pick): number | undefined {
  return clickTimes.get(pick);
}

export function startPicking() {
  usePicking.setState({ active: true });
}

export function keepPicking(isContinuous: boolean) {
  usePicking.setState({ isContinuous });
}

export function stopPicking() {
  if (!usePicking.getState().active) return;
  usePicking.setState({ active: false });
  sendPick({ type: "leave" });
}

export function sendPick(command: PickCommand) {
  sendInput({ type: "pick", command });
}

/** Whether a pick for the prompt has been clicked, and has not come back yet. */
export function isPickUnderWay({ active, awaited }: Picking): boolean {
  return !active && awaited.some(({ receiver }) => !receiver);
}

/**
 * Picks a region, or else the highlighted element, with the `chosen` place of its chain. Without a
 * `receiver`, the pick goes to the panel's owner.
 */
export function takePick(bounds?: PageRect, chosen?: SourcePlace, receiver?: (pick: Pick) => void) {
  const ticket = crypto.getRandomValues(new Uint32Array(2)).join("-");
  usePicking.setState(({ awaited }) => ({
    awaited: [...awaited, { ticket, at: Date.now(), chosen, receiver }],
  }));
  const command: PickCommand = bounds
    ? { type: "take_region", ticket, bounds }
    : { type: "take", ticket };
  void enqueue({ type: "pick", command }).then((delivered) => delivered || stopAwaiting(ticket));
}

function stopAwaiting(ticket: string) {
  usePicking.setState(({ awaited }) => ({ awaited: awaited.filter((it) => it.ticket !== ticket) }));
}

/** Resolves once the picks that are under way have been handed on. */
export function picksDelivered(): Promise<void> {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      stopChecking();
      resolve();
    };
    const check = ({ awaited }: Picking) => {
      if (awaited.every(({ at }) => Date.now() - at > MAX_WAIT_MS)) finish();
    };
    const timer = setTimeout(finish, MAX_WAIT_MS);
    const stopChecking = usePicking.subscribe(check);
    check(usePicking.getState());
  });
}

export function useTakenPicks(onPick: (pick: Pick) => void) {
  useUpdate("pick", ({ update }) => {
    if (update.type !== "taken") return;
    const asked = usePicking.getState().awaited.find(({ ticket }) => ticket === update.ticket);
    if (!asked) return;
    const link = update.pick.chain?.find(({ place }) => isSamePlace(place, asked.chosen));
    const pick = link ? { ...update.pick, source: link.place } : update.pick;
    clickTimes.set(pick, asked.at);
    (asked.receiver ?? onPick)(pick);
    stopAwaiting(update.ticket);
  });
}
