import type { DesignToken } from "../api/protocol";
import { addressLabel, placeLabel } from "../browser/labels";
import { cssOf } from "./properties";
import { isAdjusted, type Adjustment, type Item, type Pin } from "./store";

const LONGEST_QUOTE = 30;
const LONGEST_TITLE = 100;

const ABOUT_ADJUSTMENTS =
  "I adjusted these by hand, in a preview that is off the page again. Change the code until it " +
  "gives the new values, with the tokens that are named.";

function cut(text: string, length: number): string {
  const letters = [...text];
  return letters.slice(0, length).join("").trim() + (letters.length > length ? "…" : "");
}

/** Such as `button “Pay”`. */
export function labelOf(item: Item): string {
  if (item.type === "drawing") return "Drawing";
  const { region, role, text } = item.pick;
  if (region) return "Region";
  return text ? `${role} “${cut(text, LONGEST_QUOTE)}”` : role;
}

/** What is asked of an item, in a few words. */
export function summaryOf(item: Item): string {
  const adjusted = item.type === "pin" ? Object.keys(item.style) : [];
  const names = new Set(adjusted.map((name) => name.replace(/-(top|right|bottom|left)$/, "")));
  const text = item.type === "pin" && item.text !== undefined ? ["text"] : [];
  return [[...text, ...names].join(", "), item.note.trim()].filter(Boolean).join(" · ");
}

export function titleOf(item: Item): string {
  const summary = summaryOf(item).replace(/\s+/g, " ");
  return cut(summary ? `${labelOf(item)}: ${summary}` : labelOf(item), LONGEST_TITLE);
}

function tokenLabel({ name, origin, resolved }: DesignToken): string {
  switch (origin) {
    case "variable":
      return `the variable ${name} (${resolved})`;
    case "tailwind":
      return `"${name}" of Tailwind's theme (${resolved})`;
    case "class":
      return `the value of the class ${name} (${resolved})`;
    case "font":
      return resolved;
  }
}

function adjustmentLines({ original, text, style }: Pin): string[] {
  const lineOf = ([property, adjustment]: [string, Adjustment]) => {
    const wanted = adjustment.token ? tokenLabel(adjustment.token) : cssOf(property, adjustment);
    return `${property}: ${original?.values[property]} → ${wanted}`;
  };
  const quoted = [original?.text, text].map((it) => JSON.stringify(it));
  const ofText = text === undefined ? [] : [`text: ${quoted.join(" → ")}`];
  return [...ofText, ...Object.entries(style).map(lineOf)];
}

function headingOf(item: Item): string {
  if (item.type === "drawing") {
    return `My drawing on ${addressLabel(item.url)}, in red on the attached picture`;
  }
  const { pick, original } = item;
  const place = pick.source ? ` at ${placeLabel(pick.source)}` : "";
  if (!original || !isAdjusted(item)) return labelOf(item) + place;
  const theme = original.isDark ? ", in the dark theme" : "";
  const device = original.viewport.mobile ? " on a mobile device" : "";
  return `${labelOf(item)}${place}, seen ${original.viewport.width} px wide${device}${theme}`;
}

/**
 * The prompt's text. The items' picks, pictures and proofs are attached in the same order.
 * `standing` names earlier proofs that expect other values of the same properties.
 */
export function promptText(message: string, items: Item[], standing: string[]): string {
  const entries = items.map((item, index) => {
    const note = item.note.trim().replaceAll("\n", "\n     ");
    const lines = [...(item.type === "pin" ? adjustmentLines(item) : []), note && `Note: ${note}`];
    const listed = lines.filter(Boolean).map((line) => `\n   - ${line}`);
    return `${index + 1}. ${headingOf(item)}${listed.join("")}`;
  });
  const hasAdjustments = items.some((item) => item.type === "pin" && isAdjusted(item));
  const opening = hasAdjustments ? ABOUT_ADJUSTMENTS : "I marked these on the page.";
  const others = `In another theme or on another device, these proofs still hold: ${standing.join(", ")}.`;
  return [opening, entries.join("\n"), standing.length > 0 && others, message.trim()]
    .filter(Boolean)
    .join("\n\n");
}
