import { Confirm } from "../components";
import { closeOverlay } from "../shell/overlay";
import { closeProject } from "./store";

export function CloseDialog({ path, programs }: { path: string; programs: string[] }) {
  return (
    <Confirm
      title="Close the project?"
      verb="Stop and close"
      action={() => closeProject(path)}
      onClose={closeOverlay}
    >
      Its terminals close too, which stops {programs.join(", ")}.
    </Confirm>
  );
}
