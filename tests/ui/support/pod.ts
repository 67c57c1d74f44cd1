import fs from "node:fs";
import { join } from "node:path";
import type { Porthole } from "./porthole.ts";

/** A pod, through a stand-in for kubectl that runs its command on this machine. */
export function pod(porthole: Porthole, name: string) {
  const [program, down, pid] = ["kubectl", "down", "pid"].map((file) =>
    join(porthole.root, `${name}-${file}`),
  );
  const script = `#!/bin/sh
    if [ -e '${down}' ]; then echo 'Error from server (NotFound): pods "${name}" not found' >&2; exit 1; fi
    while [ "$1" != -- ]; do shift; done; shift; echo $$ >'${pid}'; exec "$@"`;
  fs.writeFileSync(program, script, { mode: 0o755 });
  const data = join(porthole.root, name);
  return {
    settings: { type: "kubernetes", pod: name, program, data, environment: { POD: name } },
    goDown: () => fs.writeFileSync(down, ""),
    cut: () => process.kill(Number(fs.readFileSync(pid, "utf8"))),
    comeUp: () => fs.rmSync(down),
  };
}
