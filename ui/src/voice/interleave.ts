import type { Pick, SpokenWord } from "../api/protocol";

const POINTING_WORD = /^(this|that|these|those|here|there|it)\W*$/i;
/** People click a little before or after they say "this". */
export const POINTING_SLACK_MS = 1500;
const LONGEST_QUOTE = 30;
const LONGEST_TITLE = 100;

export interface TimedPick {
  pick: Pick;
  at: number;
}

export interface Request {
  title: string;
  text: string;
  picks: Pick[];
}

/** Stands for a pick in a sentence, such as `[button “Pay” at Cart.tsx:8]`. */
export function markerOf({ region, bounds, role, text, source }: Pick): string {
  if (region) return `[region ${Math.round(bounds.width)}×${Math.round(bounds.height)}]`;
  const quote = [...text].slice(0, LONGEST_QUOTE).join("").trim();
  const file = source?.path.split("/").at(-1);
  const place = source?.line ? `${file}:${source.line}` : file;
  const parts = [role, quote && `“${quote}”`, place && `at ${place}`].filter(Boolean);
  return `[${parts.join(" ").replace(/[[\]\n]/g, "")}]`;
}

/** The index of the word that a pick belongs to, after the word that the pick before it took. */
function wordFor(words: SpokenWord[], at: number, taken: number): number {
  const pointing = words
    .map((word, index) => ({ ...word, index, lag: Math.abs(word.at - at) }))
    .filter(({ text, index }) => index > taken && POINTING_WORD.test(text))
    .filter(({ lag }) => lag <= POINTING_SLACK_MS)
    .sort((a, b) => a.lag - b.lag);
  const beingSaid = words.findLastIndex((word) => word.at <= at);
  return pointing[0]?.index ?? Math.max(beingSaid, taken, 0);
}

/** The words, with each pick where it was said. With picks, each sentence is a line. */
export function interleave(words: SpokenWord[], picks: TimedPick[]): string {
  const markers = words.map((): string[] => []);
  let taken = -1;
  for (const { pick, at } of picks) {
    taken = wordFor(words, at, taken);
    markers[taken]?.push(markerOf(pick));
  }
  const woven = words.map(({ text }, index) => {
    const [, word = "", punctuation = ""] = /^(.*?)([.,;:!?]*)$/s.exec(text) ?? [];
    const endsLine = picks.length > 0 && /[.!?]/.test(punctuation);
    return [word, ...(markers[index] ?? [])].join(" ") + punctuation + (endsLine ? "\n" : " ");
  });
  return woven.join("").trim();
}

/**
 * Splits a walk-through into requests. Each line that names a pick begins one, and other lines stay
 * with their neighbour, so the user decides the split by editing the lines.
 */
export function requestsIn(walkThrough: string, picks: Pick[]): Request[] {
  const unplaced = [...picks];
  const requests: Request[] = [];
  for (const line of walkThrough.split("\n").filter((text) => text.trim())) {
    const named = (line.match(/\[[^\]]*\]/g) ?? []).flatMap((marker) => {
      const index = unplaced.findIndex((pick) => markerOf(pick) === marker);
      return index < 0 ? [] : unplaced.splice(index, 1);
    });
    const last = requests.at(-1);
    if (!last || (named.length > 0 && last.picks.length > 0)) {
      requests.push({ title: titleOf(line, named), text: line, picks: named });
      continue;
    }
    if (named.length > 0) last.title = titleOf(line, named);
    last.text += `\n${line}`;
    last.picks.push(...named);
  }
  // A pick that no line names is not lost.
  requests.at(-1)?.picks.push(...unplaced);
  return requests;
}

function titleOf(line: string, picks: Pick[]): string {
  const brief = (pick: Pick) => /“.*”/.exec(markerOf(pick))?.[0] ?? pick.role;
  const title = picks.reduce((text, pick) => text.replace(markerOf(pick), () => brief(pick)), line);
  const letters = [...title.trim().replace(/\.$/, "")];
  return letters.slice(0, LONGEST_TITLE).join("") + (letters.length > LONGEST_TITLE ? "…" : "");
}
