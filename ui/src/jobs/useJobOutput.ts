import { useEffect, useRef, useState } from "react";
import { request } from "../api/client";
import { toProblem, type Problem } from "../lib/problem";
import type { JobScope } from "./workspace";

const POLL_MS = 500;
const MAX_CHARACTERS = 100_000;

interface Output {
  text: string;
  /** The start of the output was dropped. */
  cut: boolean;
  problem?: Problem;
}

/** The end of a job's output, read for as long as the job runs. */
export function useJobOutput(
  { project, session }: JobScope,
  job: string,
  running: boolean,
): Output {
  const [output, setOutput] = useState<Output>({ text: "", cut: false });
  const from = useRef(0);

  useEffect(() => {
    let isWanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;

    async function read() {
      const { text, next, dropped } = await request("job.output", {
        project,
        session,
        job,
        from: from.current,
      });
      if (!isWanted) return;
      const hasGrown = next > from.current;
      from.current = next;
      if (hasGrown) {
        setOutput((before) => {
          const all = before.text + text;
          const cut = before.cut || dropped > 0 || all.length > MAX_CHARACTERS;
          return { text: all.slice(-MAX_CHARACTERS), cut };
        });
      }
      if (running || hasGrown) timer = setTimeout(poll, POLL_MS);
    }

    function poll() {
      read().catch((error: unknown) => {
        if (isWanted) setOutput((before) => ({ ...before, problem: toProblem(error) }));
      });
    }

    poll();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [project, session, job, running]);

  return output;
}
