import { CircleX, Info, TriangleAlert } from "lucide-react";
import { use, useState } from "react";
import type { Attachment, ConsoleEntry } from "../../api/protocol";
import { Badge, Button, FileLinksContext } from "../../components";
import { placeLabel, shortPlaceLabel } from "../labels";

const ICONS = { info: Info, warning: TriangleAlert, error: CircleX };

interface ConsoleRowProps {
  entry: ConsoleEntry;
  project: string | undefined;
  onAttach: (attachment: Attachment) => void;
}

export function ConsoleRow({ entry, project, onAttach }: ConsoleRowProps) {
  const [isExpanded, setExpanded] = useState(false);
  const links = use(FileLinksContext);
  const { level, text, count, source } = entry;
  const Icon = ICONS[level];
  return (
    <li className={`drawer-row console-${level}`}>
      <Icon size={13} role="img" aria-label={level} />
      {count > 1 && <Badge>{count}</Badge>}
      <button
        type="button"
        className="console-text grow mono"
        aria-expanded={isExpanded}
        onClick={() => setExpanded(!isExpanded)}
      >
        {text}
      </button>
      {source && project && (
        <button
          type="button"
          className="console-source mono truncate"
          title={placeLabel(source)}
          onClick={() => links?.open({ path: source.path, line: source.line ?? undefined })}
        >
          {shortPlaceLabel(source)}
        </button>
      )}
      <Button small className="drawer-send" onClick={() => onAttach({ type: "console", entry })}>
        Send to agent
      </Button>
    </li>
  );
}
