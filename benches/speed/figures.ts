/** What one run measured, by the figure's name and unit. */
export type Figures = Record<string, number>;

export function median(values: number[]): number {
  const sorted = values.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** The median time of each kind of step, where the kinds took turns in this order. */
export function byKind(kinds: string[], stepMs: number[]): Figures {
  const timesOf = (place: number) => stepMs.filter((_, step) => step % kinds.length === place);
  return Object.fromEntries(kinds.map((kind, place) => [kind, median(timesOf(place))]));
}

/** Gives the medians of each contender. They take turns, so that a busy minute slows them all. */
export async function measure(
  runs: number,
  contenders: Record<string, () => Promise<Figures>>,
): Promise<Record<string, Figures>> {
  const samples = new Map<string, Figures[]>();
  for (let run = 0; run < runs; run++) {
    for (const [name, job] of Object.entries(contenders)) {
      samples.set(name, [...(samples.get(name) ?? []), await job()]);
    }
  }
  return Object.fromEntries([...samples].map(([name, all]) => [name, mediansOf(all)]));
}

function mediansOf(runs: Figures[]): Figures {
  const medianOf = (figure: string) => median(runs.map((run) => run[figure] ?? NaN));
  return Object.fromEntries(Object.keys(runs[0] ?? {}).map((name) => [name, medianOf(name)]));
}
