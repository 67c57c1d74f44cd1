import { Brain } from "lucide-react";
import { memo } from "react";
import type { Project } from "../../api/protocol";
import { Markdown } from "../../markdown/Markdown";
import type { Row } from "../../transcript/rows";
import { CallRow, LookupsRow } from "./CallRow";
import { RuleRow, ShrunkRow } from "./ContextRows";
import { EndRow } from "./EndRow";
import { ExpandableLine } from "./ExpandableLine";
import { GateRow } from "./GateRow";
import { PromptRow } from "./PromptRow";
import { ProofsRow } from "./ProofsRow";
import "./rows.css";
import { SideEffectsRow } from "./SideEffectsRow";
import { RestoredRow, UndoneRow } from "./UndoRows";

export const RowView = memo(function RowView({ project, row }: { project: Project; row: Row }) {
  switch (row.type) {
    case "prompt":
      return <PromptRow project={project.path} prompt={row.prompt} turn={row.turn} />;
    case "text":
      return <Markdown text={row.text} />;
    case "reasoning":
      return (
        <ExpandableLine
          id={row.key}
          icon={Brain}
          busy={row.streaming}
          verb={row.streaming ? "Thinking" : "Thought"}
          openAtFirst={row.streaming}
        >
          <div className="reasoning">
            <Markdown text={row.text} />
          </div>
        </ExpandableLine>
      );
    case "cut_short":
      return <p className="muted small">The reply reached the model’s output limit here.</p>;
    case "notice":
      return <p className="muted small">{row.text}</p>;
    case "shrunk":
      return <ShrunkRow row={row} />;
    case "rule_broken":
      return <RuleRow row={row} />;
    case "call":
      return <CallRow call={row.call} />;
    case "lookups":
      return <LookupsRow id={row.key} calls={row.calls} />;
    case "gate":
      return <GateRow id={row.key} gate={row.gate} />;
    case "proofs":
      return <ProofsRow id={row.key} proving={row.proving} />;
    case "side_effects":
      return <SideEffectsRow project={project} row={row} />;
    case "end":
      return <EndRow project={project} row={row} />;
    case "undone":
      return <UndoneRow project={project.path} row={row} />;
    case "restored":
      return <RestoredRow project={project.path} row={row} />;
  }
});
