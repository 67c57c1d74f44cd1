import { expect, test } from "vitest";
import { readBlocks, readerOfGrowingText, type Block, type Node } from "./blocks";

const sources = (text: string) => readBlocks(text).map(({ source }) => source);

function textOf({ token, children }: Node): string {
  return token.type === "text" ? token.content : children.map(textOf).join("");
}

test("more text changes only the last block", () => {
  const begun = "# Teas\n\n- Sencha\n\n```\na\n\nb";
  const [before, after] = [sources(begun), sources(`${begun}c`)];
  expect(after.slice(0, 2)).toEqual(before.slice(0, 2));
  expect(after[2]).not.toBe(before[2]);
});

test("an address that comes later changes the link before it", () => {
  expect(sources("[tea]\n\n[tea]: https://example.com")[0]).not.toBe(sources("[tea]")[0]);
});

test("a task's mark becomes a box, in a list only", () => {
  const texts = readBlocks("- [x] boil\n- [ ] steep\n\n[x] pour").map(({ node }) => textOf(node));
  expect(texts).toEqual(["☑ boil☐ steep", "[x] pour"]);
});

test("a text that grows letter by letter reads as it would at once", () => {
  const text = [
    "# Teas\r\n\r\nOne\n\nTwo\n===\n\n1. Sencha\n\n2. Assam\n\n   with milk\n\n3 cups\n",
    "Prices\na | b\n-|-x\n\nc | d\n-|-\n1 | 2\n\n```ts\na\n\nb\n```\n> hot\nwater\n",
    "    code\n\n    more\n\n[tea]\n\n---\n\nEnd\n\n[tea]: https://example.com\n\nAfter",
  ].join("\n");
  const read = readerOfGrowingText();
  const shape = ({ token, children }: Node): unknown => [token.type, children.map(shape)];
  const shown = (blocks: Block[]) => blocks.map(({ node, ...rest }) => [shape(node), rest]);
  for (let length = 0; length <= text.length; length++) {
    const begun = text.slice(0, length);
    expect(shown(read(begun)), begun).toEqual(shown(readBlocks(begun)));
  }
  expect(shown(read("Another\n\ntext"))).toEqual(shown(readBlocks("Another\n\ntext")));
});

test("the blocks that more text cannot change are not read again", () => {
  const read = readerOfGrowingText();
  expect(read("a\n\nb\n\nc")[0]).toBe(read("a\n\nb\n\ncd")[0]);
});
