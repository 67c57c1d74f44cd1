// The open files of each working copy, and the text that is not saved yet.

import type { TextFormat, WorkingCopy } from "../api/protocol";
import { createPersistedStore, withEntry } from "../shell/persisted";
import type { Scope } from "./workingCopy";

const MAX_TABS = 8;
const MAX_RECENT = 20;
const MAX_COPIES = 30;

/** One file in one copy of the project. */
export interface FileRef {
  scope: Scope;
  copy: WorkingCopy;
  path: string;
}

export function keyOf({ copy, path }: Pick<FileRef, "copy" | "path">): string {
  return JSON.stringify([copy.id, path]);
}

export interface Unsaved extends FileRef {
  text: string;
  /** The version on disk from which the edits began. */
  version: string | null;
  /** The text of that version. It is left out of a large file, to spare the storage. */
  base?: string;
  format?: TextFormat;
}

export const useUnsaved = createPersistedStore<{ files: Record<string, Unsaved> }>("unsaved", {
  files: {},
});

export function getUnsaved(file: FileRef): Unsaved | undefined {
  return useUnsaved.getState().files[keyOf(file)];
}

export function setUnsaved(file: FileRef, unsaved: Unsaved | undefined) {
  useUnsaved.setState(({ files }) => ({ files: withEntry(files, keyOf(file), unsaved) }));
}

interface Tabs {
  paths: string[];
  /** Without one, the folders are shown. */
  active?: string;
}

const NO_TABS: Tabs = { paths: [] };

interface OpenFiles {
  byCopy: Record<string, Tabs>;
  /** By project, the newest first. */
  recent: Record<string, string[]>;
}

const useOpenFiles = createPersistedStore<OpenFiles>("files", { byCopy: {}, recent: {} });

export function useTabs(copy: WorkingCopy): Tabs {
  return useOpenFiles(({ byCopy }) => byCopy[copy.id] ?? NO_TABS);
}

export function recentFiles(project: string): string[] {
  return useOpenFiles.getState().recent[project] ?? [];
}

function updateTabs(copy: WorkingCopy, change: (tabs: Tabs) => Tabs) {
  useOpenFiles.setState(({ byCopy }) => {
    const all = withEntry(byCopy, copy.id, change(byCopy[copy.id] ?? NO_TABS));
    return { byCopy: Object.fromEntries(Object.entries(all).slice(-MAX_COPIES)) };
  });
}

/** Where there are too many tabs, the oldest that has no unsaved text makes room. */
export function showFile(file: FileRef) {
  const { scope, copy, path } = file;
  updateTabs(copy, ({ paths }) => {
    if (paths.includes(path)) return { paths, active: path };
    const isFull = paths.length >= MAX_TABS;
    const spare = isFull && paths.find((other) => !getUnsaved({ ...file, path: other }));
    return { paths: [...paths.filter((other) => other !== spare), path], active: path };
  });
  const newest = [...new Set([path, ...recentFiles(scope.project)])].slice(0, MAX_RECENT);
  useOpenFiles.setState(({ recent }) => ({ recent: withEntry(recent, scope.project, newest) }));
}

export function showFolders(copy: WorkingCopy) {
  updateTabs(copy, ({ paths }) => ({ paths }));
}

export function closeFile(file: FileRef) {
  setUnsaved(file, undefined);
  updateTabs(file.copy, ({ paths, active }) => {
    const rest = paths.filter((path) => path !== file.path);
    const neighbour = rest[paths.indexOf(file.path)] ?? rest.at(-1);
    return { paths: rest, active: active === file.path ? neighbour : active };
  });
}
