import type { ReactNode } from "react";
import { Button, Notice } from "../components";
import type { Problem } from "../lib/problem";
import { showSettings, type SettingsPage } from "./overlay";

const MODEL_SETTINGS = { page: "models", label: "Model settings" } as const;
const DOCTOR = { page: "doctor", label: "Run the doctor" } as const;

const NEXT_STEPS: Partial<Record<Problem["code"], { page: SettingsPage; label: string }>> = {
  no_model: { page: "models", label: "Connect a model" },
  auth: MODEL_SETTINGS,
  unreachable: MODEL_SETTINGS,
  guest: MODEL_SETTINGS,
  no_browser: DOCTOR,
  storage: DOCTOR,
};

interface ProblemNoticeProps {
  title?: string;
  problem: Problem;
  actions?: ReactNode;
  onDismiss?: () => void;
}

/** A failure, with a button for the page on which it can be fixed. */
export function ProblemNotice({ problem, actions, ...rest }: ProblemNoticeProps) {
  const next = NEXT_STEPS[problem.code];
  const withNextStep = next && (
    <>
      {actions}
      <Button small onClick={() => showSettings(next.page)}>
        {next.label}
      </Button>
    </>
  );
  return (
    <Notice tone="bad" actions={withNextStep ?? actions} {...rest}>
      {problem.message}
    </Notice>
  );
}
