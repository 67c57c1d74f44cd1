import { expect, test } from "vitest";
import { readBlocks, type Node } from "./blocks";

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
