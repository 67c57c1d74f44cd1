import type { FormEvent } from "react";
import { request } from "../api/client";
import type { Action, RuleBook, RuleSource, SetRule } from "../api/protocol";
import { Button, DeleteButton, Notice } from "../components";
import { useAction } from "../lib/useAction";
import { baseName } from "../lib/words";
import { createPersistedStore } from "../shell/persisted";
import { ActionBadge, CodeField, KeyField } from "./ruleParts";
import { Section } from "./Section";

const LAYERS = { built_in: "Built in", user: "Yours", project: "The project’s" };

const useNewRule = createPersistedStore<{ key: string; pattern: string; action: Action }>(
  "newRule",
  { key: "bash", pattern: "", action: "allow" },
);

function describeSource({ layer, file, line, agent, tightenOnly }: RuleSource): string {
  const facts = [
    LAYERS[layer],
    file && (line ? `${baseName(file)}:${line}` : baseName(file)),
    agent && `for the ${agent} agent`,
    tightenOnly && "can only tighten until trusted",
  ];
  return facts.filter(Boolean).join(" · ");
}

export function RuleList({ book, onChange }: { book: RuleBook; onChange: () => void }) {
  const { key, pattern, action } = useNewRule();
  const setPattern = (pattern: string) => useNewRule.setState({ pattern });
  const { run, busy, failure } = useAction();
  const setRule = (rule: SetRule) => request("rules.set", rule).then(onChange);

  function add(event: FormEvent) {
    event.preventDefault();
    const rule = { key: key.trim(), pattern: pattern.trim(), action };
    run(() => setRule(rule).then(() => setPattern("")));
  }

  const about = (
    <>
      They come after the preset, and the last that matches wins. Yours are in{" "}
      <code>{book.userFile}</code>.
    </>
  );
  return (
    <Section title="Rules" about={about}>
      {book.rules.length > 0 && (
        <ul className="card divided">
          {book.rules.map(({ key, pattern, action, source }, index) => (
            <li key={index} className="row">
              <ActionBadge action={action} />
              <code className="grow">
                <span className="muted">{key}</span> {pattern}
              </code>
              <span className="rule-source muted small" title={source.file ?? undefined}>
                {describeSource(source)}
              </span>
              {source.file === book.userFile && !source.agent && (
                <DeleteButton
                  small
                  label={`Remove the rule ${key} ${pattern}`}
                  onClick={() => run(() => setRule({ key, pattern }))}
                />
              )}
            </li>
          ))}
        </ul>
      )}
      <form className="fields" aria-label="New rule" onSubmit={add}>
        <KeyField value={key} onChange={(key) => useNewRule.setState({ key })} />
        <CodeField label="Pattern" placeholder="git push *" value={pattern} onChange={setPattern} />
        <label className="field rule-answer">
          Answer
          <select
            className="input"
            value={action}
            onChange={({ target }) => useNewRule.setState({ action: target.value as Action })}
          >
            <option>allow</option>
            <option>ask</option>
            <option>deny</option>
          </select>
        </label>
        <Button type="submit" busy={busy} disabled={!key.trim() || !pattern.trim()}>
          Add the rule
        </Button>
      </form>
      {failure && <Notice tone="bad">{failure.message}</Notice>}
    </Section>
  );
}
