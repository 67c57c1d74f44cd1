import type { Point, Size } from "../browser/geometry";
import { pathOf, PENS } from "./drawing";

export function Strokes({ strokes, size }: { strokes: Point[][]; size: Size }) {
  return (
    <svg className="design-strokes" viewBox={`0 0 ${size.width} ${size.height}`} aria-hidden>
      {PENS.map(({ color, width }) => (
        <path key={color} d={pathOf(strokes)} stroke={color} strokeWidth={width} />
      ))}
    </svg>
  );
}
