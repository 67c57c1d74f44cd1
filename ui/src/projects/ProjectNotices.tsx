import { ShieldAlert } from "lucide-react";
import { useState } from "react";
import type { Project } from "../api/protocol";
import { Button, Notice, reportError } from "../components";
import { ImportOffer } from "./ImportOffer";
import { closeProject, locateProject, refreshProject, trustProject, useProjects } from "./store";

interface TrustRequestProps {
  path: string;
  settings: string[];
  fingerprint: string;
  onLater?: () => void;
}

export function TrustRequest({ path, settings, fingerprint, onLater }: TrustRequestProps) {
  function trust() {
    trustProject(path, fingerprint).catch((error: unknown) => {
      reportError(error);
      // The settings may have changed since they were shown.
      void refreshProject();
    });
  }
  const actions = (
    <>
      <Button small onClick={trust}>
        Trust these settings
      </Button>
      {onLater && (
        <Button small variant="quiet" onClick={onLater}>
          Not now
        </Button>
      )}
    </>
  );
  return (
    <Notice tone="waiting" icon={ShieldAlert} title="Do you trust this project?" actions={actions}>
      Its files ask for the following, which stays off until you do.
      <TrustedSettings settings={settings} />
    </Notice>
  );
}

export function TrustedSettings({ settings }: { settings: string[] }) {
  return (
    <ul className="trust-settings mono">
      {settings.map((setting, index) => (
        <li key={index}>{setting}</li>
      ))}
    </ul>
  );
}

function CheckAgain() {
  return (
    <Button small onClick={() => void refreshProject()}>
      Check again
    </Button>
  );
}

/** What stands in the project's way: a folder that is gone, a broken config, settings to trust. */
export function ProjectNotices({ project }: { project: Project }) {
  const { path, broken, trust } = project;
  const problem = useProjects((state) => state.problem);
  const [dismissed, setDismissed] = useState<string[]>([]);
  const warnings = project.warnings.filter((warning) => !dismissed.includes(warning));

  if (problem) {
    const isGone = problem.code === "folder_gone";
    const title = isGone ? "The project’s folder no longer exists" : undefined;
    const actions = (
      <>
        {isGone && (
          <Button small onClick={() => void locateProject(path).catch(reportError)}>
            Locate…
          </Button>
        )}
        <CheckAgain />
        <Button small onClick={() => void closeProject(path).catch(reportError)}>
          Close the project
        </Button>
      </>
    );
    return (
      <Notice tone="bad" title={title} actions={actions}>
        {problem.message}
      </Notice>
    );
  }
  return (
    <>
      {broken && (
        <Notice tone="bad" title="A config file has an error" actions={<CheckAgain />}>
          {broken.message}
        </Notice>
      )}
      {trust.type === "untrusted" && !dismissed.includes(trust.fingerprint) && (
        <TrustRequest
          path={path}
          {...trust}
          onLater={() => setDismissed([...dismissed, trust.fingerprint])}
        />
      )}
      <ImportOffer />
      {warnings.length > 0 && (
        <Notice onDismiss={() => setDismissed([...dismissed, ...warnings])}>
          {warnings.join("\n")}
        </Notice>
      )}
    </>
  );
}
