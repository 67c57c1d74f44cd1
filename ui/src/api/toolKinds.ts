// Generated from the tools' specs. To refresh it:
// UPDATE_GENERATED=1 cargo test --workspace --test product references

export type ToolKind =
  | "agent"
  | "browser"
  | "channel"
  | "check"
  | "desktop"
  | "edit"
  | "git"
  | "guide"
  | "history"
  | "list"
  | "loop"
  | "other"
  | "plan"
  | "proof"
  | "question"
  | "read"
  | "script"
  | "search"
  | "terminal"
  | "think";

const KINDS = new Map<string, ToolKind>([
  ["read", "read"],
  ["write", "edit"],
  ["edit", "edit"],
  ["edit_lines", "edit"],
  ["apply_patch", "edit"],
  ["notebook_edit", "edit"],
  ["grep", "search"],
  ["glob", "search"],
  ["list", "list"],
  ["git_context", "git"],
  ["bash", "terminal"],
  ["job", "terminal"],
  ["check", "check"],
  ["todowrite", "plan"],
  ["todoread", "plan"],
  ["question", "question"],
  ["think", "think"],
  ["recall", "history"],
  ["task", "agent"],
  ["delegate", "agent"],
  ["skill", "guide"],
  ["pull_conventions", "guide"],
  ["plan_enter", "plan"],
  ["plan_exit", "plan"],
  ["loop_next", "loop"],
  ["loop_done", "loop"],
  ["script", "script"],
  ["browser", "browser"],
  ["proof", "proof"],
  ["diagnose", "proof"],
  ["insight", "channel"],
  ["channel", "channel"],
  ["handover", "terminal"],
  ["screenshot", "desktop"],
  ["computer", "desktop"],
]);

export function kindOf(tool: string): ToolKind {
  return KINDS.get(tool) ?? "other";
}
