import { execFile } from "node:child_process";
import { expect, test } from "../../tests/ui/support/fixtures.ts";
import { PROGRAM } from "../../tests/ui/support/porthole.ts";
import type { ProofReport } from "../../ui/src/api/protocol.ts";
import { PASSWORD, startSite } from "./server.ts";

const ROUNDS = 20;
/** No two replays meet the same timing. */
const LONGEST_DELAY_MS = 250;

function replayAll(base: string, env: NodeJS.ProcessEnv): Promise<ProofReport[]> {
  const args = ["proof", "run", "--json", "--base", base];
  return new Promise((resolve) => {
    // Two proofs are meant to fail, so the exit code is not 0.
    execFile(PROGRAM, args, { cwd: import.meta.dirname, env }, (_, output) =>
      resolve(JSON.parse(output) as ProofReport[]),
    );
  });
}

test(`each proof ends the same way ${ROUNDS} times`, async ({ porthole }) => {
  const { base, stop } = await startSite(LONGEST_DELAY_MS);
  const counts: Record<string, number> = {};
  const flakes: string[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const reports = await replayAll(base, porthole.environment({ PROOF_PASSWORD: PASSWORD }));
    expect(reports).toHaveLength(10);
    for (const { name, last } of reports) {
      const outcome = `${name}: ${last?.ending} ${last?.message}`;
      counts[outcome] = (counts[outcome] ?? 0) + 1;
      if (last?.ending !== (name.startsWith("fails") ? "failed" : "passed")) flakes.push(outcome);
    }
  }
  stop();
  console.table(counts);
  expect(flakes).toEqual([]);
});
