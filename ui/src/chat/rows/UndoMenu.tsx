import type { ReactElement } from "react";
import type { UndoScope } from "../../api/protocol";
import { Menu, MenuItem, MenuSeparator, reportError } from "../../components";
import { forkSession } from "../../sessions/store";
import { undoTurn } from "../../transcript/actions";
import { useChat } from "../../transcript/store";
import type { Turn } from "../../transcript/transcript";

const SCOPES: { scope: UndoScope; name: string; detail: string }[] = [
  { scope: "both", name: "Files and conversation", detail: "Your own edits are kept." },
  { scope: "files", name: "Files only", detail: "The conversation stays as it is." },
  { scope: "conversation", name: "Conversation only", detail: "The files stay as they are." },
];

/** Undoes a turn and all later turns. The menu is hidden while a turn runs. */
export function UndoMenu({ turn, trigger }: { turn: Turn; trigger: ReactElement }) {
  const session = useChat((chat) => !chat.transcript.running && !chat.readOnly && chat.session);
  if (!session) return null;
  return (
    <Menu align="end" trigger={trigger}>
      {SCOPES.map(({ scope, name, detail }) => (
        <MenuItem
          key={scope}
          detail={detail}
          onSelect={() => void undoTurn(session, turn, scope).catch(reportError)}
        >
          {name}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem
        detail="A copy of the chat up to here. Nothing is undone."
        onSelect={() => void forkSession(session, turn).catch(reportError)}
      >
        Fork instead
      </MenuItem>
    </Menu>
  );
}
