import { onFirstUse } from "../components";
import { GoToFile } from "../files/GoToFile";
import { InboxDialog } from "../inbox/InboxDialog";
import { KeysDialog } from "../palette/KeysDialog";
import { Palette } from "../palette/Palette";
import { CloseDialog } from "../projects/CloseDialog";
import { FolderDialog } from "../projects/FolderDialog";
import { DeleteDialog, RenameDialog } from "../sessions/SessionDialogs";
import { useOverlay } from "../shell/overlay";

const SettingsDialog = onFirstUse(
  async () => (await import("../settings/SettingsDialog")).SettingsDialog,
);

export function Overlays() {
  const overlay = useOverlay((state) => state.overlay);
  switch (overlay?.type) {
    case undefined:
      return null;
    case "palette":
      return <Palette initialQuery={overlay.query} />;
    case "inbox":
      return <InboxDialog />;
    case "files":
      return <GoToFile />;
    case "keys":
      return <KeysDialog />;
    case "folders":
      return <FolderDialog missing={overlay.missing} />;
    case "close_project":
      return <CloseDialog path={overlay.path} programs={overlay.programs} />;
    case "settings":
      return <SettingsDialog page={overlay.page} />;
    case "rename":
      return <RenameDialog session={overlay.session} />;
    case "delete":
      return <DeleteDialog session={overlay.session} />;
  }
}
