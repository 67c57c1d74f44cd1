import { MessageSquare, Play, Plug } from "lucide-react";
import type { Project } from "../api/protocol";
import { Button, EmptyState, reportError } from "../components";
import { useAction } from "../lib/useAction";
import { usableModels, useModels } from "../models/store";
import { startTour } from "../sessions/store";
import { showSettings } from "../shell/overlay";

export function NewChat({ project }: { project: Project }) {
  const foundNone = useModels(({ providers }) => providers && usableModels(providers).length === 0);
  const tour = useAction();

  if (project.model || project.broken || !foundNone) {
    return (
      <EmptyState icon={MessageSquare} title={`What should change in ${project.name}?`}>
        Describe it, or point at it with Pick in the browser. You can watch each step, and undo any
        turn.
      </EmptyState>
    );
  }
  const actions = (
    <>
      <Button variant="primary" onClick={() => showSettings("models")}>
        Connect a model
      </Button>
      <Button
        icon={Play}
        busy={tour.busy}
        onClick={() => tour.run(() => startTour().catch(reportError))}
      >
        Take the tour
      </Button>
    </>
  );
  return (
    <EmptyState icon={Plug} title="No model is connected" actions={actions}>
      The agent needs one to work. The browser, the dev server and the tour do not.
    </EmptyState>
  );
}
