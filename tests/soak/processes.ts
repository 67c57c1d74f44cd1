import { readdirSync, readFileSync } from "node:fs";

export interface Process {
  id: number;
  parent: number;
  command: string;
  /** The fields of its `/proc/ID/status`. */
  status: Record<string, string>;
}

/** The living ones. `scripts/soak` sees to it that all belong to this run. */
export function processes(): Process[] {
  const ids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return ids.flatMap((id) => {
    try {
      const lines = readFileSync(`/proc/${id}/status`, "utf8").split("\n");
      const status = Object.fromEntries(lines.map((line) => line.split(/:\s+/)));
      const command = readFileSync(`/proc/${id}/cmdline`, "utf8").replaceAll("\0", " ");
      const found = { id: Number(id), parent: Number(status.PPid), command, status };
      return status.State.startsWith("Z") ? [] : [found];
    } catch {
      // It ended while it was being read.
      return [];
    }
  });
}
