// The user's own set-up for other agents.

import { create } from "zustand";
import { request } from "../api/client";
import type { Import } from "../api/protocol";
import { refreshProject } from "./store";

export const useImports = create<{ imports?: Import[] }>(() => ({}));

export async function loadImports(): Promise<void> {
  useImports.setState({ imports: await request("import.list", {}) });
}

export async function setImports(choices: { id: string; isUsed: boolean }[]): Promise<void> {
  for (const choice of choices) await request("import.set", choice);
  await Promise.all([loadImports(), refreshProject()]);
}

export function describeImport({ folder, contents }: Import): string {
  return `${contents.join(", ") || "Nothing that Porthole can read"}, in ${folder}`;
}
