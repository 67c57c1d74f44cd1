import clsx from "clsx";
import { Hand } from "lucide-react";
import { Button, Spinner } from "../components";
import { handBack, takeOver } from "./control";
import { usePicking } from "./picking";
import { useBrowser } from "./store";

/** Shows who controls the page. It lies in a bar that is always there, so it neither covers nor resizes the page. */
export function ControlBar() {
  const control = useBrowser(({ state }) => state?.control);
  const isPicking = usePicking(({ active }) => active);
  if (isPicking || !control || control.type === "shared") return null;

  if (control.type === "agent") {
    return (
      <div className="browser-control" role="status">
        <Spinner />
        <span className="truncate" title={control.doing}>
          {control.doing}
        </span>
        <Button small onClick={takeOver}>
          Take over
        </Button>
      </div>
    );
  }
  const { reason, agentWaiting } = control;
  const standing = agentWaiting ? "The agent is waiting for the browser" : "You have the browser";
  return (
    <div
      className={clsx("browser-control", agentWaiting && "browser-control-waiting")}
      role="status"
    >
      <Hand size={14} />
      <span className="truncate" title={reason ?? standing}>
        {reason ?? standing}
      </span>
      <Button small variant={agentWaiting ? "primary" : "plain"} onClick={handBack}>
        Hand back
      </Button>
    </div>
  );
}
