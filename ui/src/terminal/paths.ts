export interface PathMatch {
  /** Where the link begins and ends in the text. */
  start: number;
  end: number;
  path: string;
  line?: number;
  column?: number;
}

const NAME = String.raw`[\p{L}\p{N}_.@+$~/[\]-]`;
/** A group of a route, as in `app/(shop)/page.tsx`. */
const GROUP = String.raw`(?<=/)\([\w-]+\)(?=/)`;
/** `:3:7` of most tools, `(3,7)` of tsc, and `", line 3` of Python. */
const POSITION = String.raw`:(\d+)(?::(\d+))?|\((\d+), ?(\d+)\)|", line (\d+)`;
const CANDIDATE = new RegExp(`(?:file://)?((?:${NAME}|${GROUP})+)(?:${POSITION})?`, "gu");
const WEB_ADDRESS = /https?:\/\/\S+/g;

/** What may name a file in a line of output. Only the workspace can say whether it does. */
export function findPaths(text: string): PathMatch[] {
  const searched = text.replace(WEB_ADDRESS, (address) => " ".repeat(address.length));
  return [...searched.matchAll(CANDIDATE)].flatMap((match) => {
    const [whole, written = "", ...position] = match;
    // A group that did not take part is undefined.
    const [line, column] = position.filter(Boolean).map(Number);
    const opening = /^\[(?![^/]*\][/.])/.test(written) ? 1 : 0;
    const path = written.slice(opening).replace(/[.\]]+$/, "");
    const isLikely = /\/|\.\p{L}/u.test(path) || line !== undefined;
    if (!isLikely || !/\p{L}/u.test(path)) return [];
    const cut = line === undefined ? written.length - opening - path.length : 0;
    const [start, end] = [match.index + opening, match.index + whole.length - cut];
    return { start, end, path, line, column };
  });
}
