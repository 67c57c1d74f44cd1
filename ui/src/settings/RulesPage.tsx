import { request } from "../api/client";
import type { Preset, Project, Remembered } from "../api/protocol";
import { Button, Loading, Notice } from "../components";
import { useAction } from "../lib/useAction";
import { useRequest } from "../lib/useRequest";
import { capitalise } from "../lib/words";
import { PRESETS } from "../models/presets";
import { TrustedSettings, TrustRequest } from "../projects/ProjectNotices";
import { trustProject } from "../projects/store";
import { RuleExplainer } from "./RuleExplainer";
import { RuleList } from "./RuleList";
import { Section } from "./Section";
import { useDefaults } from "./useDefaults";

function DefaultPreset({ inProject }: { inProject: Preset }) {
  const { defaults, change, failure } = useDefaults(inProject);
  const current = defaults?.preset ?? inProject;
  return (
    <Section
      title="Preset"
      about="What new chats may do without approval, unless a project sets its own."
    >
      <div className="presets">
        {PRESETS.map(({ id, detail }) => (
          <label key={id} className="option">
            <input
              type="radio"
              name="preset"
              checked={id === current}
              onChange={() => change({ preset: id })}
            />
            <span>
              {capitalise(id)}
              <span className="menu-detail">{detail}</span>
            </span>
          </label>
        ))}
      </div>
      {inProject !== current && (
        <Notice>{`In this project new chats start with ${capitalise(inProject)}, since its own config wins.`}</Notice>
      )}
      {failure && <Notice tone="bad">{failure.message}</Notice>}
    </Section>
  );
}

interface RememberedAnswersProps {
  project: string;
  answers: Remembered[];
  onChange: () => void;
}

function RememberedAnswers({ project, answers, onChange }: RememberedAnswersProps) {
  const { run, failure } = useAction();
  const forget = (remembered: Remembered) =>
    run(() => request("rules.forget", { project, remembered }).then(onChange));
  const about =
    answers.length > 0
      ? "Where you chose “Always” in this project. They never override a deny."
      : "None yet. Choosing “Always” in an approval adds one.";
  return (
    <Section title="Remembered answers" about={about}>
      {answers.length > 0 && (
        <ul className="card divided">
          {answers.map((answer, index) => (
            <li key={index} className="row">
              <code className="grow">
                <span className="muted">{answer.key}</span> {answer.pattern}
              </code>
              <Button small aria-label={`Forget ${answer.pattern}`} onClick={() => forget(answer)}>
                Forget
              </Button>
            </li>
          ))}
        </ul>
      )}
      {failure && <Notice tone="bad">{failure.message}</Notice>}
    </Section>
  );
}

function ProjectTrust({ project: { path, trust } }: { project: Project }) {
  const { run, failure } = useAction();
  if (trust.type === "not_needed") return null;
  if (trust.type === "untrusted") return <TrustRequest path={path} {...trust} />;
  return (
    <Section
      title="Trust"
      about="You trust these settings of the project. If they change, you are asked again."
    >
      <TrustedSettings settings={trust.settings} />
      <div>
        <Button small onClick={() => run(() => trustProject(path))}>
          Revoke trust
        </Button>
      </div>
      {failure && <Notice tone="bad">{failure.message}</Notice>}
    </Section>
  );
}

export function RulesPage({ project }: { project: Project }) {
  const { path, preset, trust } = project;
  const {
    reply: book,
    failure,
    reload,
  } = useRequest("rules.list", { project: path }, `${preset} ${trust.type}`);
  if (failure) return <Notice tone="bad">{failure.message}</Notice>;
  if (!book) return <Loading>Reading the rules…</Loading>;
  return (
    <div className="stack roomy">
      <RuleExplainer project={path} version={JSON.stringify(book)} />
      <DefaultPreset inProject={book.preset} />
      <RuleList book={book} onChange={reload} />
      <RememberedAnswers project={path} answers={book.remembered} onChange={reload} />
      <ProjectTrust project={project} />
    </div>
  );
}
