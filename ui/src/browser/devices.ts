import { Monitor, Scan, Smartphone, Tablet, type LucideIcon } from "lucide-react";
import { useEffect } from "react";
import { create } from "zustand";
import type { Viewport } from "../api/protocol";
import { sendInput } from "./commands";
import type { Size } from "./geometry";
import { useBrowser } from "./store";

const SETTLE_MS = 80;
const SHARPEST_SCALE = 3;

export interface Device {
  name: string;
  icon: LucideIcon;
  /** The size is absent where the page takes the panel's. */
  size?: Size;
  mobile: boolean;
}

const FIT: Device = { name: "Fit the panel", icon: Scan, mobile: false };

export const DEVICES: Device[] = [
  FIT,
  { name: "Phone", icon: Smartphone, size: { width: 390, height: 844 }, mobile: true },
  { name: "Tablet", icon: Tablet, size: { width: 820, height: 1180 }, mobile: true },
  { name: "Laptop", icon: Monitor, size: { width: 1280, height: 800 }, mobile: false },
];

/** No device is chosen while the page has a size that the agent, or another window, gave it. */
export const useDevice = create<{ device?: Device }>(() => ({ device: FIT }));

const sizesAskedFor = new Set<string>();
/** The agent’s reset goes back to this. */
let lastAsked: { size: string; device: Device } | undefined;

export function sizeLabel({ width, height }: Size): string {
  return `${Math.round(width)} × ${Math.round(height)}`;
}

useBrowser.subscribe(({ state }, { state: before }) => {
  if (!state || !before) return;
  const size = sizeLabel(state.viewport);
  if (size === sizeLabel(before.viewport)) return;
  if (lastAsked?.size === size) return useDevice.setState({ device: lastAsked.device });
  const isEmulated = (device: Device) =>
    device.mobile && device.size && sizeLabel(device.size) === size;
  const emulated = state.viewport.mobile ? DEVICES.find(isEmulated) : undefined;
  const leftMobile = !state.viewport.mobile && useDevice.getState().device?.mobile;
  if (emulated || leftMobile || !sizesAskedFor.has(size)) useDevice.setState({ device: emulated });
});

/** Gives the page the chosen device's size, at the density of the screen that shows it. */
export function useDeviceViewport(area: Size | undefined, pixelRatio: number) {
  const device = useDevice((chosen) => chosen.device);
  const { width, height } = device?.size ?? area ?? {};
  const isShown = area !== undefined;

  useEffect(() => {
    if (!isShown || !width || !height || !device) return;
    const scale = Math.min(Math.max(pixelRatio, 1), SHARPEST_SCALE);
    const viewport: Viewport = { width, height, scale, mobile: device.mobile };
    const timer = setTimeout(() => {
      sizesAskedFor.add(sizeLabel(viewport));
      lastAsked = { size: sizeLabel(viewport), device };
      sendInput({ type: "resize", viewport });
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [isShown, width, height, device, pixelRatio]);
}
