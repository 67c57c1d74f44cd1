import { Moon, Snail, Sun, WifiOff, type LucideIcon } from "lucide-react";
import type { Emulation } from "../api/protocol";
import { send } from "./commands";
import { useBrowser } from "./store";

/** One thing that can be emulated. It has either a `scheme` or a `network`. */
export interface Condition extends Partial<Emulation> {
  name: string;
  icon: LucideIcon;
}

export const CONDITIONS: Condition[] = [
  { name: "Dark mode", icon: Moon, scheme: "dark" },
  { name: "Light mode", icon: Sun, scheme: "light" },
  { name: "Slow network", icon: Snail, network: "slow" },
  { name: "Offline", icon: WifiOff, network: "offline" },
];

export function activeConditions(emulation: Emulation | undefined): Condition[] {
  if (!emulation) return [];
  return CONDITIONS.filter(
    ({ scheme, network }) => scheme === emulation.scheme || network === emulation.network,
  );
}

export function toggleCondition(condition: Condition) {
  const present = useBrowser.getState().state?.emulation;
  if (!present) return;
  const isOn = activeConditions(present).includes(condition);
  const emulation: Emulation = condition.network
    ? { ...present, network: isOn ? "online" : condition.network }
    : { ...present, scheme: isOn ? null : (condition.scheme ?? null) };
  send({ type: "emulate", emulation });
}
