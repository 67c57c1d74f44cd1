import { History } from "lucide-react";
import { Button, IconButton, Menu, MenuItem } from "../components";
import { ignoreSecondClick } from "../lib/clicks";
import { dateAndTime } from "../lib/time";
import { edit } from "../git/staging";
import { undoRevert, useReverts, type Revert } from "./reverts";
import type { Review } from "./store";

/** The newest revert has a button of its own for this long. */
const RECENT_MS = 60_000;

function undo({ workspace, place }: Review, revert: Revert) {
  edit(() => undoRevert(workspace, place, revert));
}

export function RevertsMenu({ review }: { review: Review }) {
  const reverts = useReverts(review.workspace);
  if (reverts.length === 0) return null;
  return (
    <Menu align="end" trigger={<IconButton small icon={History} label="Undo a revert" />}>
      {reverts.map((revert) => (
        <MenuItem
          key={revert.at}
          detail={`Reverted ${dateAndTime(revert.at)}`}
          onSelect={() => undo(review, revert)}
        >
          Bring back {revert.subject}
        </MenuItem>
      ))}
    </Menu>
  );
}

function isRecent({ at }: Revert): boolean {
  return Date.now() - at < RECENT_MS;
}

export function LastRevert({ review }: { review: Review }) {
  const last = useReverts(review.workspace).find(isRecent);
  if (!last) return null;
  return (
    <div className="row">
      <span role="status" className="grow truncate small" title={last.subject}>
        Reverted {last.subject}
      </span>
      <Button small onClickCapture={ignoreSecondClick} onClick={() => undo(review, last)}>
        Undo the revert
      </Button>
    </div>
  );
}
