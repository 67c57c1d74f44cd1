// Reads the ways in which people, models and compilers name a place in a file.

export interface FilePlace {
  path: string;
  line?: number;
  column?: number;
  endLine?: number;
}

const MAX_PATH_LENGTH = 500;

/** As in `:12`, `:12:5`, `:12-20`, `#L12-L20` and `(12,5)`. */
const POSITION =
  /(?:(?::L?|#L)(\d{1,9})(?:[:C](\d{1,9}))?(?:[-–]L?(\d{1,9}))?:?|\((\d{1,9})(?:, ?(\d{1,9}))?\)|:)$/;

const numberOf = (digits?: string) => Number(digits) || undefined;

export function parsePlace(text: string): FilePlace {
  const found = POSITION.exec(text);
  if (!found) return { path: text };
  const [, line, column, endLine, bracketedLine, bracketedColumn] = found;
  return {
    path: text.slice(0, found.index),
    line: numberOf(line ?? bracketedLine),
    column: numberOf(column ?? bracketedColumn),
    endLine: numberOf(endLine),
  };
}

/** Whether it is worth asking the disk. Most inline code is a command or a name from the code. */
export function mayBePath(path: string): boolean {
  if (path.length > MAX_PATH_LENGTH || /[\n*?<>|"`=;]|:\/\/|\/$/.test(path)) return false;
  return /\/|\.[\w-]+$|^[A-Z][a-z]+file$/.test(path);
}

const WORD = /[\p{L}\p{N}_./~@$+[\]-]+(?::\d+(?::\d+)?(?:[-–]\d+)?|\(\d+, ?\d+\))?/gu;

/** Splits prose or a command's output. Every other part, from the second on, may name a file. */
export function splitAtPaths(text: string): string[] {
  const parts: string[] = [];
  let done = 0;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (word.length > MAX_PATH_LENGTH || text[index - 1] === ":") continue;
    // A full stop ends the sentence, and brackets around a path are not part of it.
    const [, opening = "", name = ""] = /^(\[(?![^\]]*\].*\w))?(.*?)[.\]]*$/.exec(word) ?? [];
    if (!/\.\p{L}[\w-]*$/u.test(parsePlace(name).path)) continue;
    parts.push(text.slice(done, index) + opening, name);
    done = index + opening.length + name.length;
  }
  return [...parts, text.slice(done)];
}
