import type { TokenKind } from "../api/protocol";
import type { Adjustment } from "./store";

/** A field of the inspector, which sets one CSS property or several alike. */
export interface Field {
  label: string;
  /** Its accessible name, where the label alone would not tell it from another. */
  name?: string;
  properties: string[];
  kind?: TokenKind;
  /** The values that are on offer besides the tokens. */
  presets?: string[];
  isWide?: boolean;
}

function sidesOf(label: string): Field[] {
  const sides = ["Top", "Right", "Bottom", "Left"].map((side) => ({
    label: side,
    name: `${label} ${side.toLowerCase()}`,
    properties: [`${label}-${side}`.toLowerCase()],
    kind: "spacing" as const,
  }));
  const properties = sides.flatMap((side) => side.properties);
  return [{ label, properties, kind: "spacing", isWide: true }, ...sides];
}

export const SECTIONS: Record<string, Field[]> = {
  Colour: [
    { label: "Text", name: "Text colour", properties: ["color"], kind: "color", isWide: true },
    { label: "Background", properties: ["background-color"], kind: "color", isWide: true },
  ],
  Type: [
    { label: "Font", properties: ["font-family"], kind: "font_family", isWide: true },
    { label: "Size", name: "Font size", properties: ["font-size"], kind: "font_size" },
    {
      label: "Weight",
      properties: ["font-weight"],
      kind: "font_weight",
      presets: ["300", "400", "500", "600", "700"],
    },
    { label: "Line height", properties: ["line-height"], kind: "line_height" },
    {
      label: "Alignment",
      properties: ["text-align"],
      presets: ["left", "center", "right", "justify"],
    },
  ],
  Spacing: [
    ...sidesOf("Padding"),
    ...sidesOf("Margin"),
    { label: "Gap", properties: ["gap"], kind: "spacing", isWide: true },
  ],
  Size: [
    { label: "Width", properties: ["width"], kind: "spacing" },
    { label: "Height", properties: ["height"], kind: "spacing" },
    { label: "Radius", properties: ["border-radius"], kind: "radius", isWide: true },
  ],
};

const FIELDS = Object.values(SECTIONS).flat();

export const INSPECTED = [...new Set(FIELDS.flatMap((field) => field.properties)), "display"];

const SIZED_INLINE = /^<(img|svg|video|canvas|iframe)\b/;

/** The browser computes a value for these, but draws nothing by it. */
export function hasNoEffect(property: string, display: string, html: string): boolean {
  if (property === "gap") return !/flex|grid/.test(display);
  const needsBlock = ["width", "height", "margin-top", "margin-bottom", "text-align"];
  return needsBlock.includes(property) && display === "inline" && !SIZED_INLINE.test(html);
}

const SIDES = ["top", "right", "bottom", "left"];

/** One side's part of a value such as `8px 16px`, by the rule of CSS's shorthands. */
export function partFor(property: string, value: string): string {
  const side = SIDES.findIndex((name) => property.endsWith(`-${name}`));
  const parts = value.trim().split(/\s+/);
  if (side < 0 || parts.length < 2 || parts.length > 4 || value.includes("(")) return value;
  return parts[side] ?? parts[side - 2] ?? value;
}

/** A bare number means pixels, except as a weight or as a small factor for the line height. */
export function cssOf(property: string, { typed, token }: Adjustment): string {
  if (token) return token.value;
  const value = partFor(property, typed).trim();
  if (property.endsWith("color")) return /^[\da-f]{6}$/i.test(value) ? `#${value}` : value;
  const isFactor = property === "line-height" && Number(value) <= 4;
  if (isFactor || property === "font-weight" || property === "font-family") return value;
  return value.replace(/(?<=^|\s)-?\d*\.?\d+(?=\s|$)(?![^(]*\))/g, "$&px");
}

export function isValid(property: string, adjustment: Adjustment): boolean {
  return adjustment.token !== undefined || CSS.supports(property, cssOf(property, adjustment));
}

/** The value one press of an arrow key further. None for a value that is no single number. */
export function stepped(property: string, value: string, steps: number): string | undefined {
  const [, digits, unit = ""] = /^(-?\d*\.?\d+)([a-z%]*)$/.exec(value.trim()) ?? [];
  if (digits === undefined) return undefined;
  const isFine = unit.endsWith("em") || (property === "line-height" && !unit);
  const size = property === "font-weight" ? 100 : isFine ? 0.125 : 1;
  const next = Number((Number(digits) + steps * size).toFixed(3));
  return `${property.startsWith("margin") ? next : Math.max(next, 0)}${unit}`;
}

/** Such as `#1a2b3c`, with two more digits where it is not opaque. */
export function hexOf(color: string): string | undefined {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  if (!canvas || !CSS.supports("color", color)) return undefined;
  canvas.fillStyle = color;
  canvas.fillRect(0, 0, 1, 1);
  const channels = [...canvas.getImageData(0, 0, 1, 1).data];
  const digits = channels.map((channel) => channel.toString(16).padStart(2, "0")).join("");
  return `#${digits.replace(/ff$/, "")}`;
}
