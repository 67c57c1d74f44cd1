import { useEffect, useState } from "react";
import type { PageRect, TabId } from "../../api/protocol";
import { placedAt, placedBeside, type Projection } from "../geometry";
import { useUpdate } from "../store";

const SHOWN_MS = 1400;
const LABEL_SIZE = { width: 200, height: 28 };

/** Outlines what the agent acts on, for long enough to be seen. */
export function AgentHighlight({ tab, page }: { tab: TabId; page: Projection }) {
  const [target, setTarget] = useState<{ rect: PageRect; label: string }>();
  useUpdate("highlight", (update) => update.tab === tab && setTarget(update));
  useUpdate("cleared", (update) => update.tab === tab && setTarget(undefined));

  useEffect(() => {
    const timer = setTimeout(() => setTarget(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [target]);

  if (!target) return null;
  return (
    <>
      <div className="page-ring" style={placedAt(target.rect, page)} />
      <div className="page-label truncate" style={placedBeside(target.rect, LABEL_SIZE, page)}>
        {target.label}
      </div>
    </>
  );
}
