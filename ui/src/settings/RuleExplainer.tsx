import { create } from "zustand";
import type { Action } from "../api/protocol";
import { Message, Notice } from "../components";
import { useRequest } from "../lib/useRequest";
import { ActionBadge, CodeField, KeyField } from "./ruleParts";
import { Section } from "./Section";

const VERDICTS: Record<Action, string> = {
  allow: "It runs without approval.",
  ask: "You are asked first.",
  deny: "It is denied.",
};

/** It outlives the page, and stays in memory because a command can hold a secret. */
const useQuestion = create(() => ({ key: "bash", subject: "" }));

/** `version` changes whenever the rules do. */
export function RuleExplainer({ project, version }: { project: string; version: string }) {
  const { key, subject } = useQuestion();
  const isComplete = key.trim() && subject.trim();
  const params = isComplete ? { project, key: key.trim(), subject, choices: {} } : undefined;
  const { reply, failure } = useRequest("rules.explain", params, version);

  return (
    <Section
      title="Which rule decides?"
      about="Nothing is run. Of a command’s parts, the strictest answer wins."
    >
      <div className="fields">
        <KeyField value={key} onChange={(key) => useQuestion.setState({ key })} />
        <CodeField
          label="Command, path or origin"
          placeholder="npm test && git push"
          value={subject}
          onChange={(subject) => useQuestion.setState({ subject })}
        />
      </div>
      {failure && <Notice tone="bad">{failure.message}</Notice>}
      {reply && (
        <ul className="card divided">
          <li className="row">
            <strong role="status">{VERDICTS[reply.action]}</strong>
          </li>
          {reply.findings.map(({ action, subject, reason }, index) => (
            <li key={index} className="row">
              <ActionBadge action={action} />
              <span className="grow">
                <code>{subject}</code>
                <span className="menu-detail">
                  <Message>{reason}</Message>
                </span>
              </span>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
