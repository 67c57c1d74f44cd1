// Not run with the tests: scripts/screenshot runs it.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scriptCards } from "../ui/support/board.ts";
import { call } from "../ui/support/model.ts";
import { REPOSITORY } from "../ui/support/porthole.ts";
import type { Desktop } from "./desktop.ts";
import {
  ALLOW_ONCE,
  askForTheFix,
  CART_TOTAL,
  COMPOSER,
  inTranscript,
  PAGE,
  pointAtSencha,
  scriptTheFix,
  SENCHA_BUTTON,
  test,
  THE_FIX,
  TOTAL_FILE,
} from "./tea-shop.ts";

const DARK = { GTK_THEME: "Adwaita:dark" };

const BACKSPACE = "\uE003";
const tag = "@screenshot";

function button(name: string): string {
  return `//button[contains(normalize-space(), '${name}')]`;
}

async function photograph(desktop: Desktop, file: string) {
  writeFileSync(join(REPOSITORY, "docs/images", file), await desktop.screenshot());
}

test("the window", { tag }, async ({ desktop, model }) => {
  await desktop.open(DARK);
  scriptTheFix(model);
  model.reply(call("browser", { action: "reload" }), {
    ...call("bash", { command: "npm install --save-dev vitest", network: true }),
    text: "The total now counts every tin. A test will keep it that way.",
  });
  await askForTheFix(desktop);
  await desktop.find(inTranscript("counts every tin"));
  await desktop.find(ALLOW_ONCE);
  await pointAtSencha(desktop);
  await photograph(desktop, "window.png");
});

test("a proof", { tag }, async ({ desktop, model }) => {
  await desktop.open(DARK);
  await desktop.click(button("Start"));
  await desktop.find("//canvas[contains(@aria-label, 'Tea')]");
  await desktop.find("//button[@aria-label='Reload']");
  await pointAtSencha(desktop);
  await desktop.click(button("Pick"));
  await desktop.hover(PAGE, SENCHA_BUTTON);
  await desktop.clickAtPointer();
  await desktop.clickAtPointer();
  await desktop.click(button("Pick"));
  await desktop.hover(PAGE, CART_TOTAL);
  await desktop.find("//*[@role='status'][contains(., 'cart-total')]");
  await desktop.clickAtPointer();
  await desktop.click(button("Say what it should be"));
  await desktop.type("//label[contains(., 'The right text')]/input", `${BACKSPACE.repeat(4)}14.00`);
  await photograph(desktop, "proof-new.png");

  await desktop.click(button("Save and replay"));
  await desktop.click(button("Done"));
  model.reply(call("read", { filePath: TOTAL_FILE }), THE_FIX, {
    text: "The total left out each line's quantity.",
  });
  await desktop.submit(COMPOSER, "Two tins should cost €14.00.");
  await desktop.find("//button[starts-with(@aria-label, 'Changed:')]");
  await desktop.find("//img[@alt='The page after']");
  await desktop.find(inTranscript("Done in"));
  await photograph(desktop, "proof-evidence.png");
});

test("the board", { tag }, async ({ desktop, model, porthole }) => {
  test.slow();
  porthole.readyTeaShopForCards();
  const edit = (filePath: string, oldString: string, newString: string) => [
    call("read", { filePath }),
    call("edit", { filePath, oldString, newString }),
  ];
  scriptCards(model, {
    "Warm the buttons": edit("src/styles.css", "#2f4a38", "#9c3d1c"),
    "Greet the spring": [
      ...edit("src/App.tsx", "Winter teas", "Spring teas"),
      { text: "The heading now says “Spring teas”." },
    ],
    "Test the cart": [call("bash", { command: "npm install --save-dev vitest", network: true })],
  });
  const run = ["Greet the spring", "Warm the buttons", "Test the cart"];
  for (const title of [...run, "Remember the cart between visits", "Add a page for each tea"]) {
    await porthole.command("board", "add", title, "--gate", "node_modules/.bin/tsc");
  }
  await porthole.command("board", "run", "1", "2");
  await porthole.command("board", "merge", "2");

  await desktop.open(DARK);
  await desktop.click(button("Board"));
  await desktop.click("//*[text() = 'Test the cart']");
  await desktop.click(button("Start"));
  await desktop.find(ALLOW_ONCE);
  await desktop.click("//*[text() = 'Greet the spring']");
  await desktop.find("//img[@alt='The page after']");
  await photograph(desktop, "board.png");
});
