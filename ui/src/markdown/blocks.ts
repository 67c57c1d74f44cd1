// Reads Markdown into a tree for each of its blocks.

import markdownIt, { type Env, type Token } from "markdown-it";

export interface Node {
  token: Token;
  children: Node[];
}

export interface Block {
  node: Node;
  /** All that the block's look depends on. */
  source: string;
  /** The index of its first character in the text. */
  start: number;
}

const TASK_MARK = /^\[([ xX])\](?= )/;
/** May give a link its address, as in `[tea]: https://example.com`, anywhere in the text. */
const DEFINITION_MARK = "]:";
/** More text can join the last block to the one before it, as an item to its list. */
const OPEN_BLOCKS = 2;

const parser = markdownIt({ html: false, linkify: true });
// A `file:` link opens in the Files tab, and is never an address in the page.
const isSafeLink = parser.validateLink.bind(parser);
parser.validateLink = (url) => url.startsWith("file:///") || isSafeLink(url);

function markTask(item: Node): void {
  const first = item.children[0]?.children[0]?.children[0]?.token;
  if (first?.type !== "text") return;
  first.content = first.content.replace(TASK_MARK, (_, mark) => (mark === " " ? "☐" : "☑"));
}

function nest(tokens: Token[]): Node[] {
  const top: Node[] = [];
  const open: Node[] = [];
  for (const token of tokens) {
    if (token.nesting < 0) {
      const closed = open.pop();
      if (closed?.token.tag === "li") markTask(closed);
      continue;
    }
    const node = { token, children: nest(token.children ?? []) };
    (open.at(-1)?.children ?? top).push(node);
    if (token.nesting > 0) open.push(node);
  }
  return top;
}

export function readBlocks(text: string, from = 0): Block[] {
  const found: Env = {};
  const nodes = nest(parser.parse(text.slice(from), found));
  const lineEnds = text.slice(from).matchAll(/\r\n?|\n/g);
  const lineStarts = [from, ...Array.from(lineEnds, (end) => from + end.index + end[0].length)];
  const references = JSON.stringify(found.references ?? "");
  return nodes.map((node) => {
    const [start = from, end] = (node.token.map ?? []).map((line) => lineStarts[line]);
    return { node, start, source: text.slice(start, end).trimEnd() + references };
  });
}

/** Returns the same as `readBlocks`, but reads only the end of a text that has grown. */
export function readerOfGrowingText(): (text: string) => Block[] {
  let earlier = { text: "", blocks: [] as Block[] };
  return (text) => {
    const hasGrown = text.startsWith(earlier.text) && !text.includes(DEFINITION_MARK);
    const settled = hasGrown ? earlier.blocks.slice(0, -OPEN_BLOCKS) : [];
    const from = settled.length > 0 ? earlier.blocks[settled.length]?.start : 0;
    earlier = { text, blocks: settled.concat(readBlocks(text, from)) };
    return earlier.blocks;
  };
}
