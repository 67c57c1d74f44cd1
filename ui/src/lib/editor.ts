import { request } from "../api/client";

/** Without a path, opens the project's folder. */
export async function openInEditor(project: string, path?: string, line?: number | null) {
  await request("editor.open", { project, path, line });
}
