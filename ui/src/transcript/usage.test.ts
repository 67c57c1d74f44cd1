import { expect, test } from "vitest";
import { addSpent, describeSpent, NOTHING_SPENT } from "./usage";

const FIRST = { input: 1000, cacheRead: 0, cacheWrite: 9000, output: 500 };
const SECOND = { input: 1000, cacheRead: 9000, cacheWrite: 0, output: 500 };

test("cache hits are a share of all input, and an unknown price shows no cost", () => {
  const unpriced = addSpent(NOTHING_SPENT, FIRST, null);
  expect(describeSpent(unpriced)).toBe("11K tokens");
  expect(describeSpent(addSpent(unpriced, SECOND, 0.04))).toBe("21K tokens · 45% cached · $0.04");
});
