import { create } from "zustand";
import { showTab } from "./layout";

export interface FileLocation {
  /** From the workspace's root, or absolute. */
  path: string;
  /** From 1. */
  line?: number | null;
  /** From 1. */
  column?: number | null;
  /** The last line of a range, which is then selected. */
  endLine?: number | null;
  /** The chat whose workspace has the file, which is then shown. `null` is the project's own folder. */
  session?: string | null;
}

/** The file that was asked for, until the Files tab has taken it. */
export const useFileRequest = create<{ location?: FileLocation }>(() => ({}));

/** Shows a file of the shown chat's workspace in the Files tab. */
export function openFile(location: FileLocation) {
  useFileRequest.setState({ location });
  showTab("files");
}
