import type { AttemptChoice, Card, Project } from "../../api/protocol";

export function letterOf({ attempt }: Card): string {
  return attempt?.letter.toUpperCase() ?? "";
}

/** Who makes an attempt: its model, and its agent where that is not the usual one. */
export function workerOf({ agent, model }: AttemptChoice, project: Project): string {
  const modelName = model ?? project.model ?? "The default model";
  return agent && agent !== project.agent ? `${modelName} as ${agent}` : modelName;
}
