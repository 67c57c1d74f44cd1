// A long chat shows its end first. The rest is fetched behind it.

import { request } from "../api/client";
import type { Record as LogRecord } from "../api/protocol";

/** A page is small enough to be read between two frames. */
const PAGE_RECORDS = 250;

/** The `seq` from which the records follow each other without a gap. */
export function completeFrom(records: LogRecord[]): number {
  const first = records.findLast(({ seq }, index) => records[index - 1]?.seq !== seq - 1);
  return first?.seq ?? 1;
}

export async function recordsBefore(session: string, end: number, signal: AbortSignal) {
  const records: LogRecord[] = [];
  for (let first = 1; first < end && !signal.aborted; first += PAGE_RECORDS) {
    const last = Math.min(first + PAGE_RECORDS, end) - 1;
    records.push(...(await request("session.page", { session, first, last })));
  }
  return records;
}
