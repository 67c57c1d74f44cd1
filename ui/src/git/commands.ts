import type { Command } from "../shell/command";
import { SHORTCUTS } from "../shell/shortcuts";
import { ask, showScope } from "./store";

export const GIT_COMMANDS: Command[] = [
  { title: "Git: commit…", shortcut: SHORTCUTS.commit, run: () => ask("commit") },
  { title: "Git: switch or make a branch…", shortcut: SHORTCUTS.branch, run: () => ask("branch") },
  { title: "Git: push", shortcut: SHORTCUTS.push, run: () => ask("push") },
  { title: "Git: pull", run: () => ask("pull") },
  { title: "Git: fetch", run: () => ask("fetch") },
  { title: "Git: pull request", shortcut: SHORTCUTS.pullRequest, run: () => ask("pull_request") },
  { title: "Review this turn", run: () => showScope("turn") },
  { title: "Review this chat", run: () => showScope("chat") },
  { title: "Review all that is uncommitted", run: () => showScope("uncommitted") },
  { title: "Review the branch", run: () => showScope("branch") },
];
