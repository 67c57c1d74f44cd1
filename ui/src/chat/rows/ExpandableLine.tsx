import { ChevronRight, FileCode, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Note } from "../../api/protocol";
import { IconButton, Spinner, useFileLink } from "../../components";
import { useToggle } from "../../transcript/store";

const NOTE_CLASSES = { plain: "muted", good: "good", bad: "bad" };

interface ExpandableLineProps {
  id: string;
  icon: LucideIcon;
  busy?: boolean;
  verb: string;
  subject?: string;
  /** The path of the file that the line is about. */
  file?: string;
  note?: Note | null;
  openAtFirst?: boolean;
  children: ReactNode;
}

/** One line in plain words that opens to its detail. */
export function ExpandableLine(props: ExpandableLineProps) {
  const { id, icon: Icon, busy, verb, subject, file, note, openAtFirst, children } = props;
  const [open, toggle] = useToggle(id, openAtFirst);
  const openFile = useFileLink(file ? { path: file } : undefined);
  return (
    <>
      <div className="row">
        <button type="button" className="quiet-line row" aria-expanded={open} onClick={toggle}>
          {busy ? <Spinner size={15} /> : <Icon size={15} className="muted" />}
          <span className="quiet-verb truncate">{verb}</span>{" "}
          {subject && <span className="truncate mono muted">{subject}</span>}
          <ChevronRight size={13} className="quiet-chevron muted" />{" "}
          {note && (
            <span className={`quiet-note truncate ${NOTE_CLASSES[note.tone]}`}>{note.text}</span>
          )}
        </button>
        {openFile && <IconButton small icon={FileCode} label={`Open ${file}`} onClick={openFile} />}
      </div>
      {open && <div className="quiet-detail stack">{children}</div>}
    </>
  );
}
