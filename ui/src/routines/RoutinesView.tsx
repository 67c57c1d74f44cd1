import { CalendarClock, Plus } from "lucide-react";
import { useState } from "react";
import { hasNativePicker as isDesktop, request } from "../api/client";
import type { Project } from "../api/protocol";
import { Button, CheckField, EmptyState, Loading, reportError } from "../components";
import { useRequest } from "../lib/useRequest";
import { useTopic } from "../lib/useTopic";
import { Page } from "../shell/Page";
import { ProblemNotice } from "../shell/ProblemNotice";
import { RoutineDialog } from "./RoutineDialog";
import { RoutineItem } from "./RoutineItem";

function TraySwitch() {
  const { reply, reload } = useRequest("app.info", {});
  return (
    <CheckField
      label="When the window is closed, keep running in the tray (where the desktop has one)"
      checked={reply?.tray ?? false}
      onChange={(tray) => void request("settings.defaults", { tray }).then(reload, reportError)}
    />
  );
}

export function RoutinesView({ project }: { project: Project }) {
  const { update, problem } = useTopic("routines", project.path, "routines");
  const [isAdding, setAdding] = useState(false);
  const controls = (
    <>
      <span className="muted small truncate grow">Routines run while Porthole runs</span>
      <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
        New routine
      </Button>
    </>
  );
  return (
    <Page title="Routines" controls={controls} footer={isDesktop && <TraySwitch />}>
      {problem && <ProblemNotice problem={problem} />}
      {!update && !problem && <Loading>Reading the routines…</Loading>}
      {update?.routines.length === 0 && (
        <EmptyState icon={CalendarClock} title="No routines yet">
          A routine runs a prompt, a loop or a card on a schedule. Its approval requests wait in
          your inbox.
        </EmptyState>
      )}
      {update?.routines.map((summary) => (
        <RoutineItem key={summary.routine.name} project={project} summary={summary} />
      ))}
      {isAdding && <RoutineDialog project={project} onClose={() => setAdding(false)} />}
    </Page>
  );
}
