import type { DiffLine } from "../api/protocol";

export function signOf(line: DiffLine): "+" | "-" | " " {
  if (line.old === null) return "+";
  return line.new === null ? "-" : " ";
}
