import type { CSSProperties, MouseEvent, WheelEvent } from "react";
import type { BrowserCommand, Modifiers, PageRect } from "../api/protocol";

const LINE_HEIGHT = 40;
const ROW_HEIGHT = 32;
const TALLEST_LIST = 300;
const NARROWEST_LIST = 180;

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** The page's viewport in its own CSS pixels, and the factor by which the panel shows it. */
export interface Projection extends Size {
  zoom: number;
}

/** Shrinks a page that is too large for its area, and never enlarges one. */
export function fitInto(page: Size, area: Size): Projection {
  const zoom = Math.min(1, area.width / page.width, area.height / page.height);
  return { width: page.width, height: page.height, zoom };
}

/** The page's point for an event whose handler sits on an element that covers it exactly. */
export function pointOnPage(event: MouseEvent, { zoom }: Projection): Point {
  const corner = event.currentTarget.getBoundingClientRect();
  return { x: (event.clientX - corner.left) / zoom, y: (event.clientY - corner.top) / zoom };
}

export function placedAt({ x, y, width, height }: PageRect, { zoom }: Projection): CSSProperties {
  return { left: x * zoom, top: y * zoom, width: width * zoom, height: height * zoom };
}

/** Places something of at most `size` under a box, or over it, so that it stays on the page. */
export function placedBeside(box: PageRect, size: Size, page: Projection): CSSProperties {
  const { zoom } = page;
  const gap = 6;
  const left = Math.max(gap, Math.min(box.x * zoom, page.width * zoom - size.width - gap));
  const roomAbove = box.y * zoom - gap;
  const roomBelow = (page.height - box.y - box.height) * zoom - gap;
  if (roomBelow >= size.height) return { left, top: (box.y + box.height) * zoom + gap };
  if (roomAbove >= size.height) return { left, bottom: (page.height - box.y) * zoom + gap };
  return { left, top: gap };
}

/** Places a list of choices at the field that it belongs to. */
export function listPlacement(field: PageRect, rows: number, page: Projection): CSSProperties {
  const width = Math.max(NARROWEST_LIST, field.width * page.zoom);
  const height = Math.min(TALLEST_LIST, rows * ROW_HEIGHT + 10);
  return { ...placedBeside(field, { width, height }, page), width, maxHeight: height };
}

export function rectBetween(a: Point, b: Point): PageRect {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return { x, y, width: Math.abs(a.x - b.x), height: Math.abs(a.y - b.y) };
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

export function modifiersOf(
  event: Pick<MouseEvent, "altKey" | "ctrlKey" | "metaKey" | "shiftKey">,
): Modifiers {
  return { alt: event.altKey, ctrl: event.ctrlKey, meta: event.metaKey, shift: event.shiftKey };
}

export function wheelCommand(event: WheelEvent, page: Projection): BrowserCommand {
  const pixelsPerUnit = [1 / page.zoom, LINE_HEIGHT, page.height][event.deltaMode] ?? 1;
  return {
    type: "wheel",
    ...pointOnPage(event, page),
    deltaX: event.deltaX * pixelsPerUnit,
    deltaY: event.deltaY * pixelsPerUnit,
    modifiers: modifiersOf(event),
  };
}
