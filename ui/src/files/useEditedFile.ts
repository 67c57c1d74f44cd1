import { useEffect, useRef, useState } from "react";
import { request } from "../api/client";
import type { SaveOutcome, TextFormat } from "../api/protocol";
import { announceDiskChange } from "../lib/diskChanged";
import { useAction } from "../lib/useAction";
import { getUnsaved, keyOf, setUnsaved, useUnsaved, type FileRef, type Unsaved } from "./store";
import { useFileOnDisk } from "./useFileOnDisk";

const MAX_BASE_LENGTH = 300_000;
const PLAIN: TextFormat = { encoding: "utf8", lineEnding: "lf" };

export type Conflict = Extract<SaveOutcome, { type: "conflict" }>;

function baseOf(text: string): string | undefined {
  return text.length <= MAX_BASE_LENGTH ? text : undefined;
}

/** A file on disk, the user's edits over it, and saving those. */
export function useEditedFile(file: FileRef, line: number | undefined) {
  const disk = useFileOnDisk(file, line);
  const unsaved = useUnsaved(({ files }): Unsaved | undefined => files[keyOf(file)]);
  const [conflict, setConflict] = useState<Conflict>();
  const saving = useAction();
  const lastSave = useRef<Promise<unknown>>(Promise.resolve());
  const { onDisk } = disk;
  const saved = onDisk?.content.type === "text" ? onDisk.content : undefined;

  const isSameAsDisk = unsaved !== undefined && unsaved.text === saved?.text;
  useEffect(() => {
    if (isSameAsDisk && !saving.busy) setUnsaved(file, undefined);
  }, [isSameAsDisk, saving.busy, file]);

  function edit(text: string) {
    const start = getUnsaved(file) ?? {
      version: onDisk?.version ?? null,
      base: saved && baseOf(saved.text),
      format: saved?.format,
    };
    setUnsaved(file, { ...start, ...file, text });
  }

  /** With `resolution`, the user has seen a conflict and chosen the text that replaces it. */
  async function write(resolution?: Pick<Unsaved, "text" | "version">) {
    const edited = getUnsaved(file);
    if (!edited && !resolution) return;
    const { text, version, base, format } = { text: "", version: null, ...edited, ...resolution };
    const { scope, copy, path } = file;
    const params = { ...scope, copy: copy.id, path, text, version, base, format };
    const outcome = await request("file.save", params);
    if (outcome.type === "conflict") return setConflict(outcome);

    const content = { type: "text", text, format: format ?? PLAIN } as const;
    disk.noteSaved({ path, size: text.length, version: outcome.version, content });
    // The file may be the project's config, or one that the chat has changed.
    announceDiskChange();
    const now = getUnsaved(file);
    if (!now || now.text === edited?.text) setUnsaved(file, undefined);
    // What was typed meanwhile lacks a merge's other side, so it keeps the version that it began at.
    else if (text === edited?.text) {
      setUnsaved(file, { ...now, version: outcome.version, base: baseOf(text) });
    }
  }

  /** A second save waits for the first, whose version it replaces. */
  function save(resolution?: Pick<Unsaved, "text" | "version">) {
    setConflict(undefined);
    const run = () => write(resolution);
    lastSave.current = lastSave.current.then(run, run);
    saving.run(() => lastSave.current);
  }

  function discard() {
    setConflict(undefined);
    saving.dismiss();
    setUnsaved(file, undefined);
    disk.reload();
  }

  const dismissConflict = () => setConflict(undefined);
  return { disk, unsaved, saving, conflict, edit, save, discard, dismissConflict };
}

export type EditedFile = ReturnType<typeof useEditedFile>;
