// A headless Wayland desktop on a D-Bus session of its own.

import { expect } from "@playwright/test";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export interface Program {
  /** All that it has printed. */
  output: string;
}

export class WaylandSession {
  readonly folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "porthole-wayland-")));
  readonly home = join(this.folder, "home");
  /** What a program needs in order to join the session. */
  readonly variables: Record<string, string>;
  private readonly wrapper: string[] = [];
  private readonly running: ChildProcess[] = [];

  /** The desktop's programs are those under `root`, which may hold another release of Debian. */
  constructor(desktop: string, root = "/") {
    const runtime = join(this.folder, "run");
    for (const folder of [runtime, this.home]) fs.mkdirSync(folder, { mode: 0o700 });
    const bus = `unix:path=${runtime}/bus`;
    this.variables = {
      DBUS_SESSION_BUS_ADDRESS: bus,
      DBUS_SYSTEM_BUS_ADDRESS: bus,
      DISPLAY: "",
      WAYLAND_DISPLAY: "wayland-1",
      XDG_CURRENT_DESKTOP: desktop,
      XDG_RUNTIME_DIR: runtime,
      XDG_SESSION_TYPE: "wayland",
    };
    fs.cpSync(import.meta.dirname, join(this.folder, "tests"), { recursive: true });
    if (root !== "/") {
      const system = "--dev /dev --proc /proc --tmpfs /run --tmpfs /tmp --unshare-net".split(" ");
      const own = ["--bind", this.folder, this.folder];
      this.wrapper = ["bwrap", "--ro-bind", root, "/", ...system, ...own];
    }
  }

  /** Starts a shell line, which runs until the session ends. `$TESTS` is a copy of this folder. */
  start(line: string): Program {
    const [program, args] = this.command(line);
    const child = spawn(program, args, { env: this.environment(), detached: true });
    this.running.push(child);
    const started = { output: "" };
    child.stdout.on("data", (data: Buffer) => (started.output += data.toString()));
    child.stderr.pipe(fs.createWriteStream(join(this.folder, "log"), { flags: "a" }));
    return started;
  }

  async run(line: string): Promise<string> {
    const [program, args] = this.command(line);
    const options = { env: this.environment(), timeout: 60_000 };
    return (await promisify(execFile)(program, args, options)).stdout;
  }

  /** Starts the bus with these options, and then a script that prints "ready". */
  async begin(busOptions: string, script: string): Promise<void> {
    const address = '--address="$DBUS_SESSION_BUS_ADDRESS" --print-address';
    const bus = this.start(`dbus-daemon --nofork ${address} ${busOptions}`);
    await expect.poll(() => bus.output).toContain("unix:");
    const desktop = this.start(script);
    await expect.poll(() => desktop.output, { timeout: 90_000 }).toContain("ready");
  }

  end(): void {
    for (const { pid } of this.running) {
      try {
        if (pid) process.kill(-pid, "SIGKILL");
      } catch {
        // Its process group has ended already.
      }
    }
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
  }

  private command(line: string): [string, string[]] {
    const [program = "sh", ...args] = [...this.wrapper, "sh", "-c", line];
    return [program, args];
  }

  private environment(): NodeJS.ProcessEnv {
    return {
      ...this.variables,
      GSK_RENDERER: "cairo",
      HOME: this.home,
      LANG: "C.UTF-8",
      NO_AT_BRIDGE: "1",
      PATH: "/usr/bin:/bin:/usr/libexec",
      TESTS: join(this.folder, "tests"),
    };
  }
}
