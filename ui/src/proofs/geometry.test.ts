import { expect, test } from "vitest";
import { closeUp, over } from "./geometry";

test("an outline and a close-up follow the size of the picture", () => {
  const phone = { width: 400, height: 1000 };
  const foot = { x: 100, y: 950, width: 200, height: 50 };
  expect(over(foot, phone)).toEqual({ left: "25%", top: "95%", width: "50%", height: "5%" });
  expect(closeUp([foot], phone)).toEqual({
    left: "0%",
    top: "-300%",
    width: "100%",
    height: "400%",
  });
});
