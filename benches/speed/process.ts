import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const TIMEOUT_MS = 600_000;

export interface Running {
  pid: number;
  started: number;
  /** Gives what it printed. Any exit code but 0 is an error. */
  output: Promise<string>;
}

export function start(program: string, args: string[], options: SpawnOptions = {}): Running {
  const stdio = ["ignore", "pipe", "pipe"] as const;
  const child = spawn(program, args, { ...options, stdio: [...stdio], timeout: TIMEOUT_MS });
  // The program has just replaced Node's fork, whose cost is not the program's.
  const started = performance.now();
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  const output = ended.then(([out, errors]) => {
    if (child.exitCode === 0) return out;
    throw new Error(`${program} ${args[0]} failed:\n${(out + errors).slice(-1000)}`);
  });
  return { pid: child.pid ?? 0, started, output };
}

export async function timed({ started, output }: Running): Promise<number> {
  await output;
  return performance.now() - started;
}

/** The proportional set size in MB, in which a shared page counts by its share. */
export function memoryOf(pid: number): number {
  const kilobytes = /^Pss: +(\d+)/m.exec(readIfAlive(`/proc/${pid}/smaps_rollup`))?.[1];
  return Number(kilobytes ?? 0) / 1024;
}

export function memoryWithChildren(pid: number): number {
  return childrenOf(pid).reduce((sum, child) => sum + memoryWithChildren(child), memoryOf(pid));
}

function childrenOf(parent: number): number[] {
  const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  return pids.filter((pid) => readIfAlive(`/proc/${pid}/status`).includes(`\nPPid:\t${parent}\n`));
}

function readIfAlive(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}
