import type { KeyboardEvent, PointerEvent } from "react";
import "./shell.css";

interface DividerProps {
  label: string;
  value: number;
  range: { min: number; max: number; step: number; initial: number };
  /** The value for a pointer `x` pixels into a parent that is `width` pixels wide. */
  valueAt: (x: number, width: number) => number;
  onChange: (value: number) => void;
  /** It lies above what it sizes, and `valueAt` measures from the parent's bottom. */
  horizontal?: boolean;
}

/** The line between two columns. It drags, takes the arrow keys, and resets on a double click. */
export function Divider({ label, value, range, valueAt, onChange, horizontal }: DividerProps) {
  const { min, max, step, initial } = range;
  const change = (wanted: number) => onChange(Math.min(max, Math.max(min, wanted)));

  function onPointerMove({ currentTarget, pointerId, clientX, clientY }: PointerEvent) {
    const parent = currentTarget.parentElement?.getBoundingClientRect();
    if (!parent || !currentTarget.hasPointerCapture(pointerId)) return;
    if (horizontal) change(valueAt(parent.bottom - clientY, parent.height));
    else change(valueAt(clientX - parent.left, parent.width));
  }

  function onKeyDown({ key }: KeyboardEvent) {
    if (key === (horizontal ? "ArrowDown" : "ArrowLeft")) change(value - step);
    if (key === (horizontal ? "ArrowUp" : "ArrowRight")) change(value + step);
  }

  return (
    <div
      className="divider"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={horizontal ? "horizontal" : "vertical"}
      aria-valuenow={Math.round(value)}
      aria-valuemin={min}
      aria-valuemax={max}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onMouseDown={(event) => event.preventDefault()}
      onPointerMove={onPointerMove}
      onDoubleClick={() => onChange(initial)}
      onKeyDown={onKeyDown}
    />
  );
}
