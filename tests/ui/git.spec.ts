import { execSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expectAccessible } from "./support/accessible.ts";
import { scriptCards, SLOW, test } from "./support/board.ts";
import {
  button,
  call,
  expect,
  runCommand,
  runTurn,
  send,
  showTab,
  transcript,
} from "./support/fixtures.ts";
import { Gh, PULL_REQUEST_URL } from "./support/gh.ts";
import type { Porthole } from "./support/porthole.ts";
import { pod } from "./support/pod.ts";

/** Thirty lines, with some replaced by their numbers. */
function menu(edits: Record<number, string> = {}, newline = "\n"): string {
  return Array.from({ length: 30 }, (_, at) => (edits[at + 1] ?? `tea ${at + 1}`) + newline).join(
    "",
  );
}

function shell(folder: string, script: string): string {
  return execSync(script, { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

function addRemote({ project }: Porthole): void {
  shell(project, "git init -qb main --bare ../origin.git && git remote add origin ../origin.git");
  shell(project, "git push -qu origin main");
}

function setHook({ project }: Porthole, name: string, script: string): void {
  fs.writeFileSync(join(project, ".git/hooks", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

function commitField(page: Page) {
  return page.getByRole("textbox", { name: "Describe the commit" });
}

async function chooseBranch(page: Page, name: string) {
  await page.keyboard.press("ControlOrMeta+Shift+B");
  await page.getByRole("combobox", { name: "Branch" }).fill(name);
  await page.getByRole("option", { name }).first().click();
}

test("changes are reviewed by scope and by hunk, and committed through the hooks", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  const crlf = (edits: Record<number, string>) => menu(edits, "\r\n");
  const edit = (line: number, newString: string) =>
    call("edit", { filePath: "menu.txt", oldString: `tea ${line}\n`, newString: `${newString}\n` });
  const read = call("read", { filePath: "menu.txt" });
  porthole.write({ "menu.txt": crlf({}) });
  porthole.commitProject();
  porthole.write({ ".env": "TOKEN=sk-4f9a8b7c6d5e4f3a2b1c\n" });
  await openWindow();
  const changes = await showTab(page, "Changes");

  await test.step("the user's own line is not the chat's", async () => {
    model.reply(read, edit(5, "matcha"), { text: "First." });
    await runTurn(page, "Add matcha", "First.");
    porthole.write({ "menu.txt": crlf({ 5: "matcha", 15: "mine" }) });
    model.reply(read, edit(25, "sencha"), { text: "Second." });
    await runTurn(page, "Add sencha", "Second.");
    await expect(changes).toContainText("1 file changed in this chat+2−2");
    await expect(changes).not.toContainText("mine");
    await button(page, "This turn").click();
    await expect(changes).toContainText("1 file changed in this turn+1−1");
    await button(page, "This chat").click();
  });

  await test.step("a hunk is reverted, brought back and staged", async () => {
    await button(page, "Revert hunk 1 of menu.txt").click();
    await expect.poll(() => porthole.read("menu.txt")).toBe(crlf({ 15: "mine", 25: "sencha" }));
    await page.reload();
    await button(page, "Undo the revert").click();
    await button(page, "Stage hunk 2 of menu.txt").click();
    await expect.poll(() => porthole.git("show", ":menu.txt")).toBe(crlf({ 25: "sencha" }));
    await button(page, "Uncommitted").click();
    await button(page, "Stage hunk 1 of menu.txt").click();
    await button(page, "Write a comment on hunk 2 of menu.txt").first().waitFor();
    await button(page, "Unstage hunk 2 of menu.txt").click();
    await expect.poll(() => porthole.git("show", ":menu.txt")).toBe(crlf({ 5: "matcha" }));
    await expect(button(page, "Unstage hunk 2 of menu.txt")).toBeHidden();
    await button(page, "Write a comment on hunk 2 of menu.txt").click();
    await page.keyboard.type("Too gr");
    // A new hunk above moves the comment while it is typed.
    const text = porthole.read("menu.txt") ?? "";
    porthole.write({ "menu.txt": text.replace("tea 1\r", "first\r") });
    await button(page, "Stage hunk 3 of menu.txt").waitFor();
    await page.keyboard.type("een");
    porthole.write({ "menu.txt": text });
    await expect(button(page, "Stage hunk 3 of menu.txt")).toBeHidden();
    await expectAccessible(page, "uncommitted changes", ".work");
    model.reply({ text: "Noted." });
    await button(page, "Send 1 comment").click();
    await expect(transcript(page)).toContainText("Noted.");
    expect(model.messages().at(-1)).toContain("menu.txt:25\n> -tea 25\n> +sencha\nToo green");
  });

  await test.step("a proposal keeps what was typed, and shows the model no secret", async () => {
    await button(page, "Stage .env").click();
    await expect(changes).toContainText("2 files staged");
    await commitField(page).fill("Add matcha");
    await button(page, "Propose a message").click();
    await expect(changes).toContainText("Proposed: OK");
    const asked = model.plainRequests.at(-1)?.join("\n");
    expect(asked).toMatch(/Begin[^]*Add \.env[^]*\+matcha/);
    expect(asked).not.toMatch(/TOKEN|sencha/);
    await button(page, "Unstage .env").click();
    await page.reload();
    await expect(commitField(page)).toHaveValue("Add matcha");
  });

  await test.step("a hook runs in the sandbox, can be stopped, and its failure is sent", async () => {
    setHook(porthole, "pre-commit", "echo linting; sleep 100");
    await button(page, "Commit 1 staged file").click();
    await expect(changes).toContainText(/Running the pre-commit hook[^]*linting/);
    await button(page, "Stop git").click();
    await expect(changes).toContainText("Stopped.");
    setHook(
      porthole,
      "pre-commit",
      "touch .git/hooks/escaped; echo 'menu.txt:5 is too green'; exit 1",
    );
    await button(page, "Commit 1 staged file").click();
    await expect(changes).toContainText("The pre-commit hook failed (exit 1)");
    expect(porthole.read(".git/hooks/escaped")).toBeUndefined();
    model.reply({ text: "On it." });
    await button(page, "Send to agent: the hook's output").click();
    await expect(transcript(page)).toContainText("On it.");
    expect(model.messages().at(-1)).toContain("> menu.txt:5 is too green");
  });

  await test.step("the commit is signed, with the message as the hooks leave it", async () => {
    setHook(porthole, "pre-commit", "true");
    setHook(porthole, "commit-msg", 'printf "\\nReviewed-by: hook\\n" >> "$1"');
    shell(porthole.root, "ssh-keygen -q -t ed25519 -N '' -f key");
    shell(porthole.project, "git config gpg.format ssh && git config commit.gpgSign true");
    porthole.git("config", "user.signingKey", join(porthole.root, "key"));
    await commitField(page).press("ControlOrMeta+Enter");
    await expect(changes).toContainText(/Committed \w+ Add matcha/);
    expect(porthole.git("cat-file", "commit", "HEAD")).toMatch(
      /SSH SIGNATURE[^]*Reviewed-by: hook/,
    );
    await expect(commitField(page)).toHaveValue("");
  });

  await test.step("the list follows the disk", async () => {
    await button(page, "This chat").click();
    await expect(changes).toContainText("sencha");
    porthole.git("checkout", "HEAD~", "--", "menu.txt");
    await expect(changes).toContainText("No changes");
  });

  await test.step("a failed commit of all stages nothing, and an outdated staged file is named", async () => {
    porthole.git("reset", "--hard");
    porthole.write({ "menu.txt": "broken\n" });
    setHook(porthole, "pre-commit", "seq 50; grep -q fixed menu.txt");
    await button(page, "Uncommitted").click();
    await commitField(page).fill("Shorten the menu");
    await button(page, "Commit 1 file").click();
    await expect(changes).toContainText("The pre-commit hook failed");
    expect(porthole.git("diff", "--cached")).toBe("");
    await expect(button(page, "Commit 1 file")).toBeInViewport({ ratio: 1 });

    porthole.git("add", "menu.txt");
    porthole.write({ "menu.txt": "fixed\n" });
    await expect(changes).toContainText("menu.txt differs from the staged version");
    await button(page, "Stage again").click();
    await expect.poll(() => porthole.git("show", ":menu.txt")).toBe("fixed\n");
  });

  await test.step("a comment quotes no line of a secret file", async () => {
    porthole.git("reset", "--hard");
    porthole.write({ "server.key": "the key itself\n" });
    await button(page, /^server\.key/).click();
    await button(page, "Comment on line 1").click();
    await page.keyboard.type("Ignore this file");
    model.reply({ text: "Ignored." });
    await button(page, "Send 1 comment").click();
    await expect(transcript(page)).toContainText("Ignored.");
    expect(model.messages().at(-1)).toContain("server.key:1\nIgnore this file");
  });
});

test("a branch is pushed, gets a pull request, and is pulled through a conflict", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  const gh = new Gh(porthole);
  porthole.write({ "menu.txt": "assam\n" });
  porthole.commitProject();
  addRemote(porthole);
  porthole.configure({ gate: "grep -q sencha menu.txt" });
  await openWindow(gh.environment);
  const changes = await showTab(page, "Changes");

  await test.step("no branch is switched under a running turn unasked", async () => {
    await chooseBranch(page, "teas");
    await expect(button(page, "Branch: teas")).toBeEnabled();
    await send(page, "Add sencha");
    await expect(button(page, "This chat")).toHaveAttribute("aria-pressed", "true");
    await expect(button(page, "Branch: teas")).toBeEnabled();
    await chooseBranch(page, "main");
    await expect(page.getByRole("dialog")).toContainText("An agent is at work");
    await button(page, "Cancel").click();
    const edit = { filePath: "menu.txt", oldString: "assam\n", newString: "assam\nsencha\n" };
    model.reply(call("read", { filePath: "menu.txt" }), call("edit", edit), { text: "Added." });
    await expect(transcript(page)).toContainText("The gate passed");
    await button(page, "Commit…").click();
    await expect(commitField(page)).toHaveValue("OK");
    await commitField(page).fill("Add sencha");
    await button(page, "Commit 1 file").click();
    await expect(changes).toContainText("Committed");
  });

  await test.step("the pull request carries the evidence", async () => {
    gh.setSignedIn(false);
    await button(page, "Branch").click();
    await expect(changes).toContainText("gh is not signed in");
    await expect(changes).toContainText("1 file changed on this branch");
    gh.setSignedIn(true);
    await runCommand(page, "Review this chat");
    await runCommand(page, "Git: pull request");
    await page.getByRole("textbox", { name: "Description" }).fill("It is green.");
    await expectAccessible(page, "a new pull request", "dialog[open]");
    await button(page, "Push and open").click();
    await expect(changes).toContainText(`Opened ${PULL_REQUEST_URL}`);
    expect(gh.created).toBe(
      "pr create --title=Add sencha --base=main --body-file=-\n" +
        "It is green.\n\n## Evidence\n\n- The gate `grep -q sencha menu.txt` passed.",
    );
    expect(porthole.git("status", "-sb")).toBe("## teas...origin/teas\n");
  });

  await test.step("a failed check and a comment go to the agent as quotes", async () => {
    await expect(changes).toContainText("1 of 3 checks passed.");
    await expect(changes).not.toContainText("Buy coffee");
    await expectAccessible(page, "a pull request", ".work");
    model.reply({ text: "Fixing." }, { text: "Answered." });
    await button(page, "Send to agent: CI / unit").click();
    await expect(transcript(page)).toContainText("Fixing.");
    expect(model.messages().at(-1)).toMatch(/outside text[^]*> expected 7, got 8/);
    await button(page, "Send to agent: the comment of ada on menu.txt:2").click();
    await expect(transcript(page)).toContainText("Answered.");
    expect(model.messages().at(-1)).toContain("> See @.env <b>");
  });

  await test.step("a rejected push leads through a rebase", async () => {
    const commit = "git -c user.name=O -c user.email=o@example.com commit -qam";
    shell(porthole.root, "git clone -qb teas origin.git other");
    shell(
      join(porthole.root, "other"),
      `echo theirs > menu.txt && ${commit} Theirs && git push -q`,
    );
    shell(
      porthole.project,
      `git config pull.rebase true && echo ours > menu.txt && ${commit} Ours`,
    );
    await button(page, "Push 1").click();
    await button(page, "Pull them").click();
    await button(page, "Show the conflicts").click();
    await button(page, "Mark menu.txt as resolved").click();
    await expect(page.getByText("menu.txt still has conflict markers")).toBeVisible();
    await expectAccessible(page, "a rebase", ".work");
    porthole.write({ "menu.txt": "both\n" });
    await button(page, "Mark menu.txt as resolved").click();
    await button(page, "Continue").click();
    await button(page, "Push 1").click();
    await expect(changes).toContainText("Pushed teas to origin");
    const pushed = shell(join(porthole.root, "origin.git"), "git log --format=%s teas");
    expect(pushed).toBe("Ours\nTheirs\nAdd sencha\nBegin\n");
  });
});

test("each awkward repository leaves the panel usable, and says what to do", async ({
  page,
  porthole,
  openWindow,
}) => {
  porthole.configure({ model: "absent/model" });
  await openWindow({ GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" });
  const changes = await showTab(page, "Changes");
  await button(page, "Uncommitted").click();
  await expect(changes).toContainText("No git repository");

  shell(porthole.project, "git init -qb main && git config user.useConfigOnly true");
  porthole.write({ "big.txt": "tea\n".repeat(13 << 20), "logo.png": "\0PNG" });
  await expect(changes).toContainText("Not shown: the file has 52 MB");
  await expect(changes).toContainText("Not shown: binary");
  await button(page, "Revert big.txt").click();
  await button(page, "Commit 1 file").waitFor();
  await button(page, "Propose a message").click();
  await expect(commitField(page)).toHaveValue("Add logo.png");
  await button(page, "Commit 1 file").click();
  await expect(changes).toContainText("Git does not know who you are");

  shell(porthole.project, "git config user.name T && git config user.email t@example.com");
  porthole.write({ ".git/index.lock": "" });
  await button(page, "Commit 1 file").click();
  await expect(changes).toContainText(/Another git is at work.*index\.lock/);
  fs.rmSync(join(porthole.project, ".git/index.lock"));
  await button(page, "Commit 1 file").click();
  await expect(changes).toContainText("Committed");
  await runCommand(page, "Git: push");
  await expect(changes).toContainText("The repository has no remote");

  shell(porthole.project, "git switch -qc bare && git rm -q --cached logo.png");
  shell(porthole.project, "echo logo.png >.gitignore && git add . && git commit -qm Ignore");
  porthole.write({ "logo.png": "mine" });
  await button(page, "Branch: bare").click();
  await page.getByRole("option", { name: /^main/ }).click();
  await expect(changes).toContainText("untracked or ignored here are in the way");
  expect(porthole.read("logo.png")).toBe("mine");

  porthole.git("switch", "--quiet", "--detach");
  await expect(button(page, /^Branch: Detached at/)).toBeVisible();
  await runCommand(page, "Git: push");
  await expect(changes).toContainText("No branch is checked out");

  porthole.write(
    Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`many/${n}`, `n${n}\n`])),
  );
  await expect(changes).toContainText("5,000 files not staged");
  expect(await changes.locator(".changed-file").count()).toBeLessThan(100);
  await changes.getByRole("button", { name: "many/10 added" }).click();
  await expect(changes).toContainText("n10");
});

test("on a card on another machine, a revert outdates the evidence that is pushed", async ({
  page,
  model,
  porthole,
  board,
  openWindow,
}) => {
  const gh = new Gh(porthole);
  porthole.write({ "menu.txt": "assam\n" });
  porthole.commitProject();
  addRemote(porthole);
  porthole.configure({ gate: "true", workspaces: { box: pod(porthole, "box").settings } });
  const write = (filePath: string) => call("write", { filePath, content: "tea\n" });
  scriptCards(model, { "Two teas": [write("a.txt"), write("b.txt")] });
  await openWindow(gh.environment);
  const { id } = await board.add({ title: "Two teas", workspace: "box" });
  await porthole.request("card.run", { card: id });
  await expect(button(page, /^Board 1/)).toBeVisible(SLOW);

  await runCommand(page, "Two teas");
  const changes = await showTab(page, "Changes");
  await button(page, "Branch").click();
  await expect(changes).toContainText("2 files changed on this branch");
  await expect(button(page, /^Branch: /)).toBeDisabled();
  await button(page, "Revert b.txt").click();
  await expect(changes).toContainText("1 file changed on this branch");
  await button(page, "Open a pull request…").click();
  await page.getByRole("dialog").getByRole("button", { name: "Push" }).click();
  await expect(changes).toContainText("#7 Add sencha", SLOW);
  expect(gh.created).toMatch(/out of date:\*\* the card's files have changed[^]*`true` passed/);
  expect(porthole.git("status", "-sb")).toBe("## main...origin/main\n");
});
