import { useEffect, useEffectEvent, useState } from "react";
import { request } from "../api/client";
import type { OpenedFile } from "../api/protocol";
import { onDiskChange } from "../lib/diskChanged";
import { toProblem, type Problem } from "../lib/problem";
import { useChat } from "../transcript/store";
import type { FileRef } from "./store";

const POLL_MS = 2000;
/** Each look reads the file, so a large one is looked at less often. */
const BYTES_PER_EXTRA_MS = 200;
const MAX_POLL_MS = 30_000;

interface Known {
  onDisk?: OpenedFile;
  failure?: Problem;
  /** The line that was asked for. Of a huge file, only the part around it is given. */
  line?: number;
}

/** Follows a file. Editors and jobs write unannounced, so it is polled too. */
export function useFileOnDisk(file: FileRef, line: number | undefined) {
  const [known, setKnown] = useState<Known>({});
  const [reloads, setReloads] = useState(0);
  const filesVersion = useChat(({ transcript }) => transcript.filesVersion);

  const read = useEffectEvent(() => {
    const { scope, copy, path } = file;
    const version = known.onDisk?.version;
    return request("file.open", { ...scope, copy: copy.id, path, known: version, line });
  });

  const delay = useEffectEvent(() =>
    Math.min(POLL_MS + (known.onDisk?.size ?? 0) / BYTES_PER_EXTRA_MS, MAX_POLL_MS),
  );

  useEffect(() => {
    let isCurrent = true;
    let timer: ReturnType<typeof setTimeout>;
    async function look() {
      try {
        const changed = await read();
        if (isCurrent) setKnown(({ onDisk }) => ({ onDisk: changed ?? onDisk, line }));
      } catch (error) {
        if (isCurrent) setKnown((before) => ({ ...before, failure: toProblem(error) }));
      }
      if (isCurrent) wait();
    }
    function wait() {
      timer = setTimeout(() => (document.hidden ? wait() : void look()), delay());
    }
    void look();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [line, filesVersion, reloads]);

  const reload = () => setReloads((count) => count + 1);
  useEffect(() => onDiskChange(() => setReloads((count) => count + 1)), []);

  /** Takes what a save has written. The reload drops the reply to a look from before it. */
  function noteSaved(onDisk: OpenedFile) {
    setKnown({ onDisk, line });
    reload();
  }

  return { ...known, reload, noteSaved };
}
