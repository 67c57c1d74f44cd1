import { Cloud, GitBranch as BranchIcon, Plus } from "lucide-react";
import { useState } from "react";
import type { GitBranch, GitPlace } from "../api/protocol";
import { Dialog, Listbox, Loading, Notice, useListbox } from "../components";
import { useRequest } from "../lib/useRequest";

const MAX_LISTED = 100;

export type BranchChoice = GitBranch & { isNew?: boolean };

interface BranchDialogProps {
  title: string;
  place: GitPlace;
  /** It is left out of the list. */
  current: string | null;
  /** Offers a new branch, and no remote one that has a local one already. */
  isForSwitching?: boolean;
  onChoose: (branch: BranchChoice) => void;
  onClose: () => void;
}

export function BranchDialog(props: BranchDialogProps) {
  const { title, place, current, isForSwitching, onChoose, onClose } = props;
  const { reply, failure } = useRequest("git.branches", { place });
  const [query, setQuery] = useState("");
  const typed = query.trim().replaceAll(/\s+/g, "-");
  const branches = reply ?? [];
  const local = new Set(branches.filter(({ isRemote }) => !isRemote).map(({ name }) => name));
  const localName = ({ name, isRemote }: GitBranch) =>
    isRemote ? name.replace(/^[^/]*\//, "") : name;
  const isExact = (branch: GitBranch) => localName(branch) === typed;

  const choices: BranchChoice[] = branches
    .filter(({ name }) => name !== current && name.toLowerCase().includes(typed.toLowerCase()))
    .filter((branch) => !(isForSwitching && branch.isRemote && local.has(localName(branch))))
    .toSorted((a, b) => Number(isExact(b)) - Number(isExact(a)))
    .slice(0, MAX_LISTED);
  if (isForSwitching && reply && typed !== "" && !branches.some(isExact)) {
    choices.push({ name: typed, isRemote: false, isNew: true, subject: "Your changes come along" });
  }
  const list = useListbox(choices, query, (branch) => {
    onClose();
    onChoose(branch);
  });

  return (
    <Dialog title={title} onClose={onClose}>
      <div className="stack">
        <input
          className="input"
          role="combobox"
          aria-label="Branch"
          aria-expanded={choices.length > 0}
          placeholder={isForSwitching ? "Find a branch, or name a new one" : "Find a branch"}
          spellCheck={false}
          data-autofocus
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          // Tab only leaves the field: a choice here changes the files.
          onKeyDown={(event) => event.key !== "Tab" && list.onKeyDown(event)}
          {...list.fieldProps}
        />
        {failure && <Notice tone="bad">{failure.message}</Notice>}
        {!reply && !failure && <Loading>Listing the branches…</Loading>}
        {reply && choices.length === 0 && (
          <p className="muted small">There is no other branch{typed && " of that name"}.</p>
        )}
        <Listbox state={list} label="Branches" className="branch-list">
          {({ name, isRemote, isNew, subject }) => {
            const Icon = isNew ? Plus : isRemote ? Cloud : BranchIcon;
            return (
              <>
                <Icon size={15} className="muted" />
                <span className="grow truncate">
                  {isNew ? `Make the branch ${name}` : name}
                  <span className="menu-detail truncate">{subject}</span>
                </span>
              </>
            );
          }}
        </Listbox>
      </div>
    </Dialog>
  );
}
