import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expectAccessible } from "./support/accessible.ts";
import { button, expect, runTurn, send, test, transcript } from "./support/fixtures.ts";
import { type Porthole, PROGRAM, REPOSITORY } from "./support/porthole.ts";

interface ToolResult {
  content: { text?: string }[];
}

/** An agent that has started `porthole mcp serve` in the project. */
async function connect(porthole: Porthole) {
  const server = spawn(PROGRAM, ["mcp", "serve"], {
    cwd: porthole.project,
    env: porthole.environment(),
    stdio: ["pipe", "pipe", "inherit"],
  });
  const replies = createInterface(server.stdout)[Symbol.asyncIterator]();
  const tell = (message: object) =>
    server.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  let id = 0;
  async function ask(method: string, params: object): Promise<ToolResult> {
    tell({ id: ++id, method, params });
    return (JSON.parse((await replies.next()).value as string) as { result: ToolResult }).result;
  }
  const clientInfo = { name: "Heron", version: "1" };
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  tell({ method: "notifications/initialized" });
  return {
    call: async (name: string, args: object) =>
      (await ask("tools/call", { name, arguments: args })).content[0]?.text,
    end: () => (server.stdin.end(), once(server, "exit")),
  };
}

test("an outside agent's asks show in the window, once that is open", async ({
  page,
  porthole,
  openWindow,
}) => {
  porthole.configure({ permission: { proof: "ask" } });
  const agent = await connect(porthole);
  expect(await agent.call("proof", { action: "list" })).toContain("nobody is there");

  await openWindow();
  const listing = agent.call("proof", { action: "list" });
  await expect(page.getByText("Heron, over MCP")).toHaveCount(2);
  await page.getByText("Heron, over MCP").first().click();
  await send(page, "Mind the footer");
  await page.getByRole("button", { name: "Allow once" }).click();
  expect(await listing).toMatch(/no proof[^]*The user wrote to you in Porthole:\nMind the footer/i);
  expect(await agent.end()).toEqual([0, null]);
});

test("a guest is chosen like a model, with its limits stated and its plan to accept", async ({
  page,
  porthole,
  openWindow,
}) => {
  const command = ["node", join(REPOSITORY, "tests/src/small_guest.mjs")];
  porthole.configure({ acp: { small: { command } } });
  await openWindow();
  await button(page, /^Model:/).click();
  await page.getByRole("menuitemradio", { name: "acp/small" }).click();
  await page.getByText("What Porthole cannot do for it").click();
  await expect(page.getByText("cannot count its tokens")).toBeVisible();

  await runTurn(
    page,
    JSON.stringify([{ run: "echo tea >menu.txt" }, { say: "Brewed." }]),
    "Review 1 file",
  );
  await expect(transcript(page)).toContainText("Ran");
  await send(page, JSON.stringify([{ plan: "Steep it" }, { untilCancelled: true }]));
  await expect(button(page, "Accept and start")).toBeVisible();
  await expect(button(page, "Make cards")).toBeHidden();
  await expectAccessible(page, "a guest's chat");
  await button(page, "Accept and start").click();
  await expect(transcript(page)).toContainText("In a loaded session: The user accepted this plan");
});
