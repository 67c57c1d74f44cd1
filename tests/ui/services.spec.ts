import { expectAccessible } from "./support/accessible.ts";
import { button, call, expect, send, showTab, test, transcript } from "./support/fixtures.ts";

const DEV = JSON.stringify({ scripts: { dev: "node server.js" } });

const SERVER = `require("http").createServer((_, response) => response.end("Tea"))
  .listen(0, function () { console.log("http://localhost:" + this.address().port + "/"); });`;

test("one question starts the services, and the Jobs tab shows a failure and restarts", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  porthole.write({
    "frontend/package.json": DEV,
    "frontend/server.js": SERVER,
    "backend/package.json": DEV,
    "backend/server.js": `require("./database.js");\n${SERVER}`,
  });
  model.reply(call("bash", { command: "cd frontend && npm run dev" }), {
    text: "The API is down.",
  });
  await openWindow();
  await send(page, "Start it");
  const question = page.getByRole("group", { name: "Run this project’s services?" });
  await expect(question).toContainText("cd backend && npm run dev");
  await button(page, "Allow for this project").click();
  await expect(transcript(page)).toContainText("The API is down.");

  const jobs = await showTab(page, "Jobs");
  await expect(button(page, /^frontend/)).toContainText("running");
  await button(page, /^backend/).click();
  await expect(jobs.getByRole("alert")).toContainText("backend ended with exit code 1");
  await expect(jobs).toContainText("Cannot find module './database.js'");
  await expectAccessible(page, "a failed service");

  porthole.write({ "backend/database.js": "" });
  await button(page, "Start backend").click();
  await expect(button(page, /^backend/)).toContainText("running");
  await expect(button(page, "Restart backend")).toBeEnabled();
  await button(page, "Stop backend").click();
  await expect(button(page, /^backend/)).toContainText("stopped");
});
