import fs from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "./support/accessible.ts";
import { test as base, scriptCards, SLOW } from "./support/board.ts";
import { button, call, composer, expect, runTurn, send, transcript } from "./support/fixtures.ts";
import { pod } from "./support/pod.ts";
import { shellEnvironment, TerminalDrawer } from "./support/terminal.ts";

const SECRET = "sk_live_4fQ81xLm02ZzPq7AbW3";
const DRAWER = "#terminal-drawer";

/** Prints its address, and notes each visit in a file. */
const SERVER = `require("http").createServer((request, response) => {
  require("fs").appendFileSync(process.argv[2], request.url + "\\n");
  response.end("<title>Served</title>tea " + 6 * 7);
}).listen(process.argv[3] ?? 0, "127.0.0.1", function () {
  console.log("http://localhost:" + this.address().port + "/from-link");
});`;

const test = base.extend<{ terminal: TerminalDrawer }>({
  terminal: ({ page }, use) => use(new TerminalDrawer(page)),
});

function isAlive(pid: string | undefined): boolean {
  return fs.existsSync(`/proc/${Number(pid)}/cwd`);
}

test("a shell takes the keyboard, outlives a reload and a flood, and ends with its tab", async ({
  page,
  porthole,
  openWindow,
  terminal,
}) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await openWindow({ ...shellEnvironment(porthole), OPENAI_API_KEY: SECRET });
  const { keyboard } = page;

  await test.step("what is typed while it opens reaches the login shell, in order", async () => {
    await composer(page).click();
    await terminal.toggle();
    await keyboard.type('echo "$FROM_PROFILE [$OPENAI_API_KEY] $TERM"\n');
    await expect(terminal.screen).toContainText("yes [] xterm-256color");
    await expect(composer(page)).toHaveValue("");
    await terminal.run(String.raw`printf 'th\303'; sleep 0.1; printf '\251\n'`, "thé");
  });

  await test.step("Ctrl keys are the shell's, and a paste does not run", async () => {
    await terminal.run("cat -v; echo cat-$?");
    await expect(terminal.tabs).toHaveText(["cat"]);
    for (const key of ["Control+k", "Control+b", "Control+[", "Escape", "Control+g", "Enter"]) {
      await keyboard.press(key);
    }
    await keyboard.press("Control+d");
    await expect(terminal.screen).toContainText("^K^B^[^[^Gcat-0");
    await page.evaluate(() => navigator.clipboard.writeText("touch one\x1b[201~\ntouch two\n"));
    await keyboard.press("Control+Shift+v");
    await expect(terminal.screen).toContainText("touch two");
    await keyboard.press("Control+c");
    await terminal.run("clear; echo files:$(ls).", "files:.");
    await terminal.selectRow("files:");
    await keyboard.press("Control+Shift+c");
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("files:.");
  });

  await test.step("it follows its size, and finds what has scrolled by", async () => {
    await terminal.run("clear; echo need''le; seq 200; echo rows $(tput lines).", /rows \d+\./);
    const before = await terminal.screen.locator("> div").count();
    await page.getByRole("separator", { name: "Height of the terminal" }).press("ArrowUp");
    await expect(terminal.screen.locator("> div")).not.toHaveCount(before);
    await terminal.input.focus();
    const rows = await terminal.screen.locator("> div").count();
    await terminal.run("echo rows $(tput lines).", `rows ${rows}.`);
    await keyboard.press("Control+Shift+f");
    await terminal.root.getByRole("textbox", { name: "Find" }).fill("needle");
    await expect(terminal.root.getByRole("search")).toContainText("1 of 1");
    await expect(terminal.screen).toContainText("needle");
    await keyboard.press("Escape");
    const colours = String.raw`for c in {30..37} {90..97}; do printf '\e[%sm%s\e[m ' $c $c; done`;
    await terminal.run(colours, "96 97");
    await expectAccessible(page, "the terminal", DRAWER);
  });

  await test.step("Ctrl C stops a flood, and a reload brings the same shell back", async () => {
    await terminal.run("KEPT=still; yes flood", /(flood){5}/);
    await keyboard.press("Control+c");
    await terminal.expectPrompt();
    await terminal.run(
      String.raw`head -c 1500000 /dev/zero | tr '\0' x; printf '\e[c'; read -rsd c; echo end$?`,
    );
    await expect(terminal.screen).toContainText("end0", SLOW);
    await terminal.toggle();
    await expect(terminal.root).toBeHidden();
    await expect(composer(page)).toBeFocused();
    await terminal.toggle();
    await terminal.expectPrompt();
    await page.reload();
    await expect(terminal.screen).toContainText("end0", SLOW);
    await terminal.toggle();
    // A second answer to the query would be on the command line.
    await terminal.expectPrompt();
    await terminal.run("echo $KEPT here; echo $$ >shell", "still here");
  });

  await test.step("closing asks where a program runs, and ends one that ignores the hang-up", async () => {
    await keyboard.press("Control+Shift+`");
    await expect(terminal.tabs).toHaveCount(2);
    await terminal.expectPrompt();
    await terminal.run(`sh -c 'trap "" HUP; echo $$ >stubborn; exec sleep 600'`);
    await button(page, "Close sleep").click();
    await expect(page.getByRole("dialog")).toContainText("Closing it stops sleep.");
    expect(isAlive(porthole.read("stubborn"))).toBe(true);
    await button(page, "Stop and close").click();
    await expect(terminal.tabs).toHaveText(["bash"]);
    await expect.poll(() => isAlive(porthole.read("stubborn"))).toBe(false);

    expect(isAlive(porthole.read("shell"))).toBe(true);
    await terminal.expectPrompt();
    await terminal.run("sleep 600");
    await expect(terminal.tabs).toHaveText(["sleep"]);
    await page.keyboard.press("Control+Z");
    await expect(terminal.root).toContainText("Stopped");
    // Another program's name shows that the tab has been brought up to date since.
    await terminal.run("cat");
    await expect(terminal.tabs).toHaveText(["cat"]);
    await page.keyboard.press("Control+D");
    await expect(terminal.tabs).toHaveText(["sleep"]);
    await button(page, "Project: shop").click();
    await page.getByRole("menuitem", { name: "Close shop" }).click();
    await expect(page.getByRole("dialog")).toContainText("which stops sleep.");
    await button(page, "Stop and close").click();
    await expect.poll(() => isAlive(porthole.read("shell"))).toBe(false);
    await expect(terminal.root).toBeHidden();
  });
});

test("a shell that cannot start keeps its tab, and one that is left with Ctrl D does not", async ({
  page,
  porthole,
  openWindow,
  terminal,
}) => {
  const environment = shellEnvironment(porthole);
  await openWindow(environment);
  await terminal.toggle();
  await terminal.expectPrompt();
  await terminal.run("false");
  await page.keyboard.press("Control+d");
  await expect(terminal.root).toBeHidden();

  fs.writeFileSync(join(environment.HOME, ".bash_profile"), "echo no such tool; exit 3\n");
  await terminal.toggle();
  await expect(terminal.root.getByRole("status")).toContainText("exit code 3");
  await expect(terminal.screen).toContainText("no such tool");
});

test("the agent hands a command over, gets a selection, and cannot reach the terminal", async ({
  page,
  porthole,
  model,
  openWindow,
  terminal,
}) => {
  porthole.write({
    ".env": `STRIPE_KEY=${SECRET}\n`,
    "src/tea.ts": "one\ntwo\nthree\n",
    "login.sh": `exec </dev/tty || exit; read -p 'Name: ' name; read -sp 'Password: ' word; echo
      echo "$name signed in with $word"; cat .env; touch signed-in; exit 3`,
  });
  porthole.configure({ approval: "auto-all" });
  await openWindow(shellEnvironment(porthole));
  const told = () => model.messages().join("\n");

  await test.step("a selection goes to the agent without its secrets", async () => {
    await terminal.toggle();
    await terminal.expectPrompt();
    await terminal.run("tty >tty; cat .env", SECRET);
    await terminal.selectRow("STRIPE_KEY");
    await button(page, "Send to agent").click();
    await expect(page.getByTitle("STRIPE_KEY=")).toHaveText("Terminal, 1 line");
    await expect(composer(page)).toBeFocused();
    const reach = `test -e "$(cat tty)" || echo no-$((1 + 1))-device`;
    model.reply(call("bash", { command: reach }), { text: "Seen." });
    await runTurn(page, "Look", "Seen.");
    expect(told()).toContain("<terminal>\nSTRIPE_KEY=");
    expect(told()).toContain("no-2-device");
  });

  await test.step("a command that needs a terminal is asked about, even under auto-all", async () => {
    const command = "bash login.sh";
    const handOver = call("handover", { command, reason: "It needs your password." });
    model.reply(call("bash", { command }), handOver, { text: "Signed in." });
    await send(page, "Sign in");
    const ask = page.getByRole("group", { name: "Run this in your terminal?" });
    await expect(ask).toContainText(command);
    expect(told()).toContain("call handover");
    await expect(terminal.tabs).toHaveCount(1);
    await expectAccessible(page, "a handover", ".ask");
    await button(page, "Run it").click();
    await expect(terminal.screen).toContainText("Name:");
    await expect(terminal.input).toBeFocused();
    await page.keyboard.type("Ada");
    await expect(terminal.screen).toContainText("Name: Ada");
    await terminal.run("", "Password:");
    await terminal.run("hunter2x", "with hunter2x");
    await expect(transcript(page)).toContainText("Signed in.");
    expect(told()).toContain("Ada signed in with [typed by the user]");
    expect(told()).toContain("Exit code 3.");
    expect(JSON.stringify(model.requests)).not.toMatch(new RegExp(`hunter2x|${SECRET}`));
    await expect(terminal.root).toContainText("The command ended with exit code 3.");
    await button(page, "Close the tab").click();
  });

  await test.step("a command's row types it, and what it does is not the chat's change", async () => {
    model.reply(call("bash", { command: "echo ran >>runs", workdir: "src" }), { text: "Noted." });
    await runTurn(page, "Note it", "Noted.");
    await button(page, /^Ran echo ran/).click();
    await button(page, "Run in the terminal").last().click();
    await expect(terminal.screen).toContainText("ready$ cd src && echo ran >>runs");
    expect(porthole.read("src/runs")).toBe("ran\n");
    await terminal.run("; touch mine; echo tea.ts:$((1 + 1)):3", "tea.ts:2:3");
    expect(porthole.read("src/runs")).toBe("ran\nran\n");
    const [{ id: session }] = await porthole.request("session.list", { project: porthole.project });
    const changes = await porthole.request("changes.list", { session });
    expect(changes.map(({ path }) => path)).toEqual(["src/runs"]);
  });

  await test.step("a path opens from the shell's folder", async () => {
    await expect(terminal.tabs.getByTitle(/src$/)).toBeVisible();
    await terminal.followLink("tea.ts:2");
    await expect(page.getByRole("tabpanel", { name: "Files" })).toContainText("three");
  });
});

test("a card's terminal is in the card's network, and still reaches the machine's", async ({
  page,
  porthole,
  model,
  board,
  openWindow,
  terminal,
}) => {
  porthole.write({ "server.cjs": SERVER });
  porthole.commitProject();
  const visits = join(porthole.root, "visits");
  const serve = call("bash", { command: "node server.cjs /dev/null 5173", background: true });
  scriptCards(model, { Brew: [call("write", { path: "tea.txt", content: "Tea" }), serve] });
  await openWindow(shellEnvironment(porthole));
  await terminal.toggle();
  await terminal.expectPrompt();
  await terminal.run("git switch -c by-hand");
  await expect(page.getByRole("region", { name: "Chat" })).toContainText("by-hand");
  await terminal.run("exit");
  await expect(terminal.root).toBeHidden();
  await board.show();
  await board.add({ title: "Brew" });
  await board.card("Brew").getByRole("button", { name: "Start" }).click();
  await expect(board.titles("Review")).toHaveCount(1, SLOW);
  await board.open("Brew");
  await board.button("Open a terminal in the card’s worktree").click();
  await terminal.expectPrompt();
  await expect(terminal.tabs).toHaveText(["#1 · bash"]);

  await terminal.run("curl -s --noproxy '*' localhost:5173", "tea 42");
  const outside = `${new URL(model.baseUrl).origin}/absent`;
  await terminal.run(`curl -so /dev/null --noproxy '*' ${outside}; echo outside-$?`, "outside-0");
  await page.keyboard.press("Escape");
  await expect(board.side).toBeVisible();
  await page.keyboard.press("Control+c");
  await terminal.run(`clear; node server.cjs ${visits} 5174`, "/from-link");
  await expect(fetch("http://127.0.0.1:5174")).rejects.toThrow();
  await terminal.followLink("http://localhost");
  await expect.poll(() => fs.existsSync(visits), SLOW).toBe(true);
  await expect(page.getByRole("textbox", { name: "Address" })).toHaveValue(/5174\/from-link/);

  await board.show();
  await board.open("Brew");
  await board.button("Merge").click();
  await expect(page.getByRole("dialog")).toContainText("Its terminals close, which stops");
  await button(page, "Cancel").click();
  const [card] = (await porthole.request("board.list", { project: porthole.project })).cards;
  await porthole.request("card.discard", { card: card.id });
  await expect(terminal.root).toBeHidden();
});

test("a terminal on another machine outlasts a broken connection, and shows its server", async ({
  page,
  porthole,
  openWindow,
  terminal,
}) => {
  const web = pod(porthole, "web-0");
  const path = join(porthole.root, "there");
  fs.mkdirSync(path);
  fs.writeFileSync(join(path, "server.cjs"), SERVER);
  porthole.configure({ workspace: { ...web.settings, path } });
  web.goDown();
  await openWindow(shellEnvironment(porthole));
  await terminal.toggle();
  await expect(terminal.root.getByRole("alert")).toContainText("Cannot reach pod web-0");
  await expectAccessible(page, "a terminal that did not open", DRAWER);
  web.comeUp();
  await expect(async () => {
    const retry = terminal.root.getByRole("button", { name: "Try again" });
    await retry.click({ timeout: 1000 }).catch(() => undefined);
    await expect(terminal.tabs).toHaveText(["pod web-0 · bash"], { timeout: 3000 });
  }).toPass();
  await terminal.expectPrompt();

  await terminal.run("echo $POD in ${PWD##*/}", "web-0 in there");
  web.cut();
  await terminal.run("yes flood", /(flood){5}/);
  await page.keyboard.press("Control+c");
  await terminal.expectPrompt();
  await terminal.run("clear; node server.cjs visits", "/from-link");
  await terminal.followLink("http://localhost");
  await expect.poll(() => fs.existsSync(join(path, "visits")), SLOW).toBe(true);
  await terminal.input.press("Control+c");
  await terminal.expectPrompt();
  await page.keyboard.press("Control+d");
  await expect(terminal.root).toBeHidden();
});
