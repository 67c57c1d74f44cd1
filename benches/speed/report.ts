import type { Figures } from "./figures.ts";

/** The most that each figure's ratio may be. A figure with no target is only shown. */
export type Targets = Record<string, number>;

export const FLOOR = "floor";

function number(value: number | undefined): string {
  if (value === undefined) return "";
  const digits = value < 100 ? 1 : 0;
  return value.toLocaleString("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

/** The two last columns of a row. A miss also makes the benchmark fail. */
function judge(value: number | undefined, most: number | undefined): string[] {
  if (most === undefined) return ["", ""];
  if (value === undefined) return [`${most}`, "no peer"];
  const isMet = value <= most;
  if (!isMet) process.exitCode = 1;
  return [`${most}`, isMet ? "met" : "MISSED"];
}

/** In Markdown, as the docs have it. */
function printTable(head: string[], rows: string[][]): void {
  const widths = head.map((_, at) =>
    Math.max(3, ...[head, ...rows].map((row) => row[at]?.length ?? 0)),
  );
  const line = (cells: string[]) => {
    const padded = widths.map((width, at) =>
      at === 0 ? cells[at]?.padEnd(width) : cells[at]?.padStart(width),
    );
    return `| ${padded.join(" | ")} |`;
  };
  const rule = widths.map((width, at) => (at === 0 ? "-" : ":").padStart(width, "-"));
  console.log(["", ...[head, rule, ...rows].map(line)].join("\n"));
}

/** The ratio is Porthole's figure over the best peer's. */
export function printRace(title: string, results: Record<string, Figures>, targets: Targets): void {
  const names = Object.keys(results);
  const peers = names.filter((name) => name !== "Porthole" && name !== FLOOR);
  const rows = Object.entries(results.Porthole ?? {}).map(([figure, ours]) => {
    const theirs = peers.flatMap((name) => results[name]?.[figure] ?? []);
    const best = Math.min(...theirs);
    const ratio = theirs.length > 0 && best > 0 ? ours / best : undefined;
    const values = names.map((name) => number(results[name]?.[figure]));
    return [figure, ...values, ratio?.toFixed(3) ?? "", ...judge(ratio, targets[figure])];
  });
  printTable([title, ...names, "ratio", "at most", ""], rows);
}

/** The ratio is the figure at the second size over that at the first. */
export function printGrowth(
  title: string,
  results: Record<string, Figures>,
  targets: Targets,
): void {
  const [small = {}, large = {}] = Object.values(results);
  const rows = Object.entries(small).map(([figure, before]) => {
    const after = large[figure] ?? NaN;
    const ratio = after / before;
    return [
      figure,
      number(before),
      number(after),
      ratio.toFixed(2),
      ...judge(ratio, targets[figure]),
    ];
  });
  printTable([title, ...Object.keys(results), "ratio", "at most", ""], rows);
}

/** These targets are for the figures themselves. */
export function printAmounts(title: string, figures: Figures, targets: Targets): void {
  const rows = Object.entries(figures).map(([figure, value]) => [
    figure,
    number(value),
    ...judge(value, targets[figure]),
  ]);
  printTable([title, "Porthole", "at most", ""], rows);
}
