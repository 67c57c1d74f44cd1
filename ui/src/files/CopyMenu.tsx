import { ChevronDown, Folder, GitBranch, Server } from "lucide-react";
import type { WorkingCopy } from "../api/protocol";
import { Menu, MenuItem } from "../components";
import { copyLabel, useProjectChoice } from "./workingCopy";

interface CopyMenuProps {
  copy: WorkingCopy;
  /** The shown chat, if there is one. */
  chat?: string;
  /** The copy that the shown chat works in. */
  chatsCopy?: WorkingCopy;
}

/** Says which copy is shown. Beside a chat with a worktree, it also offers the project's own. */
export function CopyMenu({ copy, chat, chatsCopy }: CopyMenuProps) {
  const Icon = copy.location ? Server : copy.isWorktree ? GitBranch : Folder;
  const isPlain = !copy.location && !copy.isWorktree;
  const look = {
    className: `badge badge-${isPlain ? "plain" : "accent"} file-copy`,
    title: copy.root,
  };
  const label = (
    <>
      <Icon size={12} />
      <span className="truncate">{copyLabel(copy)}</span>
    </>
  );
  if (!chatsCopy?.isWorktree) return <span {...look}>{label}</span>;

  const choose = (besideChat?: string) => useProjectChoice.setState({ besideChat });
  const trigger = (
    <button type="button" {...look}>
      {label}
      <ChevronDown size={12} />
    </button>
  );
  return (
    <Menu align="end" trigger={trigger}>
      <MenuItem checked={copy.isWorktree} detail="Where this chat works" onSelect={() => choose()}>
        {copyLabel(chatsCopy)}
      </MenuItem>
      <MenuItem
        checked={!copy.isWorktree}
        detail="Without this chat’s changes"
        onSelect={() => choose(chat)}
      >
        Project folder
      </MenuItem>
    </Menu>
  );
}
