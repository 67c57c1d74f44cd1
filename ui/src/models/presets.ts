import type { Preset } from "../api/protocol";

export const PRESETS: { id: Preset; detail: string }[] = [
  { id: "ask", detail: "Asks before everything, even reading." },
  { id: "auto-read", detail: "Reads freely. Asks to edit or run commands." },
  {
    id: "auto-edit",

    detail: "Edits and runs sandboxed commands. Asks for new hosts and for risky commands.",
  },
  {
    id: "auto-all",

    detail: "Asks only where a rule says so, for protected files, and to leave the sandbox.",
  },
];
