// What a program costs, together with the processes that it started.

import { readdirSync, readFileSync } from "node:fs";

function threads(pid: number): string[] {
  return readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}`);
}

/** A thread may end between the listing and the reading. */
function read(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

function family(pid: number): number[] {
  const children = threads(pid).flatMap((thread) => read(`${thread}/children`).match(/\d+/g) ?? []);
  return [pid, ...children.flatMap((child) => family(Number(child)))];
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/**
 * As proportional set size, which counts a library that they share once. `Pss_Anon` is the part
 * that no file backs, and that the kernel cannot drop.
 */
export function megabytes(pid: number, field: "Pss" | "Pss_Anon"): number {
  const kibibytes = (id: number) =>
    Number(new RegExp(`^${field}: +(\\d+)`, "m").exec(read(`/proc/${id}/smaps_rollup`))?.[1]);
  return (sum(family(pid).map(kibibytes)) * 1024) / 1e6;
}

/** Counted in hundredths of a second, for living threads and ended ones. */
export function processorMs(pid: number): number {
  const ticks = (id: number) => {
    const fields = read(`/proc/${id}/stat`).split(") ")[1]?.split(" ") ?? [];
    return Number(fields[11]) + Number(fields[12]);
  };
  return sum(family(pid).map(ticks)) * 10;
}
