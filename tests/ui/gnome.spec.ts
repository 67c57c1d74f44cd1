// Input on Wayland needs GNOME 48 or later, which CI does not install. See CONTRIBUTING.md.

import * as fs from "node:fs";
import { join } from "node:path";
import { WaylandSession } from "../wayland/session.ts";
import { test as base, button, call, expect, runTurn, send } from "./support/fixtures.ts";
import { REPOSITORY } from "./support/porthole.ts";

const ROOT = process.env.PORTHOLE_GNOME_ROOT;
const MENU_ENTRY = "dev.porthole.Porthole.desktop";
/** At a scale of 1.5, that is 800×500 logical pixels. */
const MONITOR = "1200x750";

const test = base.extend<{ gnome: WaylandSession }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  gnome: async ({}, use) => {
    const gnome = new WaylandSession("GNOME", ROOT);
    const entry = fs.readFileSync(join(REPOSITORY, "packaging", MENU_ENTRY), "utf8");
    const menu = join(gnome.home, ".local/share/applications");
    fs.mkdirSync(menu, { recursive: true });
    fs.writeFileSync(join(menu, MENU_ENTRY), entry.replace(/^Exec=.*/m, "Exec=true"));
    try {
      await gnome.begin("--session", `"$TESTS/gnome-session" --virtual-monitor ${MONITOR}`);
      await scaleMonitor(gnome);
      await use(gnome);
    } finally {
      gnome.end();
    }
  },
});

test.skip(!ROOT, "PORTHOLE_GNOME_ROOT is not set");
test.setTimeout(400_000);

function callMethod(gnome: WaylandSession, name: string, rest: string): Promise<string> {
  const target = `--dest ${name} --object-path /${name.replaceAll(".", "/")}`;
  return gnome.run(`gdbus call --session ${target} --method ${name}.${rest}`);
}

async function scaleMonitor(gnome: WaylandSession): Promise<void> {
  const name = "org.gnome.Mutter.DisplayConfig";
  const serial = /uint32 (\d+)/.exec(await callMethod(gnome, name, "GetCurrentState"))?.[1];
  const layout = `[(0, 0, 1.5, 0, true, [('Meta-0', '${MONITOR}@60.000', {})])]`;
  await callMethod(gnome, name, `ApplyMonitorsConfig ${serial} 1 "${layout}" {}`);
}

/** Stores the user's answer to the dialog that asks for screenshots. */
async function answerForScreenshots(gnome: WaylandSession, answer: "yes" | "no"): Promise<void> {
  const entry = `screenshot true screenshot "''" "['${answer}']"`;
  await callMethod(gnome, "org.freedesktop.impl.portal.PermissionStore", `SetPermission ${entry}`);
}

function inShell(gnome: WaylandSession, script: string): Promise<string> {
  return callMethod(gnome, "org.gnome.Shell", `Eval "${script}"`);
}

async function expectInFront(gnome: WaylandSession, title: string): Promise<void> {
  await expect.poll(() => inShell(gnome, "global.display.focus_window?.title")).toContain(title);
}

function person(gnome: WaylandSession, steps: string): Promise<string> {
  return gnome.run(`python3 "$TESTS/person.py" ${steps}`);
}

test("on GNOME the agent asks, acts on a scaled monitor, and is stopped in each way", async ({
  page,
  porthole,
  model,
  gnome,
  openWindow,
}) => {
  // A headless seat has no devices until something sends input.
  gnome.start('python3 "$TESTS/person.py" Shift_L move stay');
  const recorder = gnome.start('python3 "$TESTS/recorder.py"');
  await inShell(gnome, "Main.overview.hide()");
  await expectInFront(gnome, "Recorder");
  porthole.configure({ permission: { computer: "allow" } });
  await openWindow(gnome.variables);
  const computer = (args: object) => call("computer", args);
  const banner = page.getByRole("alert").filter({ hasText: "The agent has your mouse" });

  await test.step("a refused dialog fails the call", async () => {
    await answerForScreenshots(gnome, "no");
    model.reply(computer({ action: "screenshot" }), { text: "No picture." });
    await runTurn(page, "Look", "No picture.");
    expect(model.messages().at(-1)).toContain("The user has to allow screenshots");
    await answerForScreenshots(gnome, "yes");

    model.reply(computer({ action: "key", key: "a" }), { text: "Refused." });
    const turn = runTurn(page, "Press a key", "Refused.");
    await expectInFront(gnome, "Add Keyboard Shortcuts");
    await person(gnome, "Alt_L+a");
    await expectInFront(gnome, "Remote Desktop");
    await person(gnome, "Alt_L+c");
    await turn;
    expect(model.messages().at(-1)).toContain("The user has to allow remote interaction");
  });

  await test.step("every action reaches another program", async () => {
    model.reply(
      computer({ action: "screenshot" }),
      computer({ action: "click", x: 150, y: 300 }),
      computer({ action: "click", x: 1050, y: 690, button: "right" }),
      computer({ action: "drag", x: 600, y: 300, toX: 1140, toY: 600 }),
      computer({ action: "scroll", direction: "up", amount: 1 }),
      computer({ action: "type", text: "T1\n" }),
      computer({ action: "key", key: "Ctrl+B" }),
      computer({ action: "type", text: "thé" }),
      { text: "Acted." },
    );
    await send(page, "Use the desktop");
    await expectInFront(gnome, "Remote Desktop");
    await person(gnome, "Alt_L+i Alt_L+s");
    recorder.output = "";
    await expect.poll(() => model.messages().at(-1), { timeout: 90_000 }).toContain("'é' is not");
    await expect(button(page, "Stop")).toBeHidden();
    const clicks = ["press 1 100,200", "release 1 100,200", "press 3 700,460", "release 3 700,460"];
    const keys = ["Shift_L", "T", "1", "Return", "Control_L", "b"].map((key) => `key ${key}`);
    const expected = [...clicks, "press 1 400,200", "release 1 760,400", "scroll -1.0", ...keys];
    expect(recorder.output.trim().split("\n")).toEqual(expected);
    const files = fs.readdirSync(gnome.home, { recursive: true, encoding: "utf8" });
    expect(files.filter((file) => file.endsWith(".png"))).toEqual([]);
  });

  for (const [way, stop] of Object.entries({
    "the stop key": () => person(gnome, "Control_L+Alt_L+s"),
    "the mouse": () => person(gnome, "move"),
    "the top bar": () => inShell(gnome, "Main.panel.statusArea.screenSharing._stopSharing()"),
  })) {
    await test.step(`${way} stops the turn, which began with no new dialog`, async () => {
      const requests = model.requests.length;
      model.reply(computer({ action: "type", text: "x".repeat(5000) }));
      recorder.output = "";
      await send(page, "Type a lot");
      await expect.poll(() => recorder.output.split("key x").length).toBeGreaterThan(100);
      await expect(banner).toContainText("Move the mouse, or press Ctrl+Alt+S, to stop it.");
      await expect(porthole.request("screen.list", {})).rejects.toThrow("Input is disabled");

      await stop();
      await expect(banner).toBeHidden();
      await expect(button(page, "Stop")).toBeHidden();
      expect(model.requests.length).toBe(requests + 1);
    });
  }
});
