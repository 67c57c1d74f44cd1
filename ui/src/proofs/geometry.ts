import type { CSSProperties } from "react";
import type { PageRect } from "../api/protocol";

/** The size of a picture, which is that of the viewport that it shows. */
export interface Size {
  width: number;
  height: number;
}

/** It has the shape of a small frame. */
export const USUAL_SIZE: Size = { width: 1280, height: 800 };
/** For a picture of the usual width. */
const MOST_ZOOM = 3;
/** How much of a close-up the things that matter may fill. */
const FILL = 0.7;

const percent = (share: number) => `${100 * share}%`;

export function over({ x, y, width, height }: PageRect, page: Size): CSSProperties {
  return {
    left: percent(x / page.width),
    top: percent(y / page.height),
    width: percent(width / page.width),
    height: percent(height / page.height),
  };
}

/** Places a picture in a small frame so that these parts of it can be read. */
export function closeUp(parts: PageRect[], page: Size): CSSProperties {
  // In frame heights, for a picture that is as wide as the frame.
  const tallness = (page.height / page.width) * (USUAL_SIZE.width / USUAL_SIZE.height);
  if (parts.length === 0) return { height: percent(tallness) };
  const span = (start: "x" | "y", size: "width" | "height") => {
    const from = Math.min(...parts.map((part) => part[start])) / page[size];
    const to = Math.max(...parts.map((part) => part[start] + part[size])) / page[size];
    return { middle: (from + to) / 2, share: to - from };
  };
  const [across, down] = [span("x", "width"), span("y", "height")];
  const mostZoom = Math.max(1, (MOST_ZOOM * page.width) / USUAL_SIZE.width);
  const width = clamp(FILL / Math.max(across.share, down.share * tallness), 1, mostZoom);
  const height = width * tallness;
  const offset = (middle: number, size: number) => percent(clamp(0.5 - size * middle, 1 - size, 0));
  return {
    left: offset(across.middle, width),
    top: offset(down.middle, height),
    width: percent(width),
    height: percent(height),
  };
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
