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
}

const TASK_MARK = /^\[([ xX])\](?= )/;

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

export function readBlocks(text: string): Block[] {
  const found: Env = {};
  const nodes = nest(parser.parse(text, found));
  const lines = text.split(/\r\n?|\n/);
  // A link's address may be given far below the link.
  const references = JSON.stringify(found.references ?? "");
  return nodes.map((node) => {
    const own = lines.slice(...(node.token.map ?? []));
    return { node, source: own.join("\n").trimEnd() + references };
  });
}
