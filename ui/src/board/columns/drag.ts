// Dragging by pointer events, since web views differ in what HTML's own drag and drop does.

import { useEffect, useRef, type PointerEvent as ReactPointerEvent, type RefObject } from "react";
import { create } from "zustand";
import { shallow } from "zustand/shallow";
import type { Board, Card } from "../../api/protocol";
import { moveCard } from "../actions";
import type { Drop } from "../places";
import { useBoards } from "../store";

const START_PX = 5;
const EDGE_PX = 40;
const SCROLL_PX_PER_FRAME = 14;

export const GHOST_ID = "dragged-card";

/** The pointer's position is not in this store: a move draws nothing but the ghost, until the drop changes. */
export const useDrag = create<{ card?: Card; width?: number; drop?: Drop }>(() => ({}));

interface Point {
  x: number;
  y: number;
}

function dropIn(cell: HTMLElement, y: number, dragged: string): Drop {
  const tiles = [...cell.querySelectorAll<HTMLElement>("[data-card]")];
  const below = tiles.find((tile) => {
    const { top, height } = tile.getBoundingClientRect();
    return tile.dataset.card !== dragged && y < top + height / 2;
  });
  const { column = "", lane = null } = cell.dataset;
  return { column, lane, before: below?.dataset.card ?? null };
}

function scrollAtEdges(scroller: Element, { x, y }: Point) {
  const { left, right, top, bottom } = scroller.getBoundingClientRect();
  const speed = (at: number, start: number, end: number) =>
    SCROLL_PX_PER_FRAME * (Number(at > end - EDGE_PX) - Number(at < start + EDGE_PX));
  scroller.scrollBy(speed(x, left, right), speed(y, top, bottom));
}

interface DragStart {
  card: Card;
  tile: DOMRect;
  start: Point;
  grid: HTMLElement;
  onDrop: (drop: Drop) => void;
}

/** Follows the pointer until it is released. Returns a function that cancels. */
function follow({ card, tile, start, grid, onDrop }: DragStart): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  let pointer = start;
  let frame: number | undefined;

  function aim() {
    const cell = document.elementFromPoint(pointer.x, pointer.y)?.closest<HTMLElement>(".cell");
    const drop = cell ? dropIn(cell, pointer.y, card.id) : undefined;
    if (!shallow(drop, useDrag.getState().drop)) useDrag.setState({ drop });
    return cell;
  }

  function draw() {
    const cell = aim();
    if (cell) scrollAtEdges(cell, pointer);
    scrollAtEdges(grid, pointer);
    const [x, y] = [tile.x + pointer.x - start.x, tile.y + pointer.y - start.y];
    document.getElementById(GHOST_ID)?.style.setProperty("translate", `${x}px ${y}px`);
    frame = requestAnimationFrame(draw);
  }

  function onMove({ clientX: x, clientY: y, pointerId }: PointerEvent) {
    pointer = { x, y };
    if (frame !== undefined || Math.hypot(x - start.x, y - start.y) < START_PX) return;
    // With the capture, the release is no click on whatever lies under it.
    grid.setPointerCapture(pointerId);
    useDrag.setState({ card, width: tile.width });
    frame = requestAnimationFrame(draw);
  }

  function cancel() {
    listening.abort();
    if (frame !== undefined) cancelAnimationFrame(frame);
    useDrag.setState({}, true);
  }

  function onRelease() {
    if (frame !== undefined) aim();
    const { drop } = useDrag.getState();
    cancel();
    if (drop) onDrop(drop);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    cancel();
  }

  addEventListener("pointermove", onMove, { signal });
  addEventListener("pointerup", onRelease, { signal });
  addEventListener("pointercancel", cancel, { signal });
  addEventListener("keydown", onKeyDown, { signal, capture: true });
  return cancel;
}

/** Returns the grid's handler for a pressed pointer. */
export function useDragging(board: Board, gridRef: RefObject<HTMLElement | null>) {
  const cancel = useRef<() => void>(undefined);
  useEffect(() => () => cancel.current?.(), []);

  return ({ target, button, clientX: x, clientY: y }: ReactPointerEvent) => {
    const grid = gridRef.current;
    if (!grid || button !== 0 || !(target instanceof Element)) return;
    const element = target.closest<HTMLElement>("[data-card]");
    const current = () => useBoards.getState().cards.get(element?.dataset.card ?? "");
    const card = current();
    if (!element || !card || target.closest("button:not(.tile-title), dialog")) return;
    function onDrop(drop: Drop) {
      const dropped = current();
      if (dropped) void moveCard(board, dropped, drop);
    }
    cancel.current?.();
    cancel.current = follow({
      card,
      grid,
      onDrop,
      tile: element.getBoundingClientRect(),
      start: { x, y },
    });
  };
}
