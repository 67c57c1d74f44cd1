import { CircleAlert, CircleCheck, RotateCw } from "lucide-react";
import { Button, Message, Notice } from "../components";
import { useRequest } from "../lib/useRequest";
import { capitalise } from "../lib/words";
import { Section } from "./Section";

export function DoctorPage({ project }: { project?: string }) {
  const { reply: checks, failure, loading, reload } = useRequest("app.doctor", { project });
  const info = useRequest("app.info", {}).reply;
  return (
    <div className="stack roomy">
      <Section
        title="This machine"
        about="Anything missing disables only the feature that needs it."
      >
        {failure && <Notice tone="bad">{failure.message}</Notice>}
        {checks && (
          <ul className="card divided">
            {checks.map(({ name, ok, detail, remedy }, index) => (
              <li key={index} className="row">
                {ok ? (
                  <CircleCheck size={16} className="good" role="img" aria-label="Works" />
                ) : (
                  <CircleAlert size={16} className="bad" role="img" aria-label="Missing" />
                )}
                <span className="grow">
                  {capitalise(name)}
                  <span className="menu-detail">
                    <Message>{detail}</Message>
                  </span>
                  {remedy && (
                    <span className="small">
                      <Message>{remedy}</Message>
                    </span>
                  )}
                </span>
              </li>
            ))}
          </ul>
        )}
        <div>
          <Button small icon={RotateCw} busy={loading} onClick={reload}>
            {loading ? "Checking…" : "Check again"}
          </Button>
        </div>
      </Section>
      {info && (
        <Section title={`Porthole ${info.version}`}>
          <p className="settings-about muted small">
            Your config is <code>{info.configFile}</code>. Chats, checkpoints and the browser’s
            profile are in <code>{info.dataFolder}</code>.
          </p>
        </Section>
      )}
    </div>
  );
}
