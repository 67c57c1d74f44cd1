import { FoldVertical, Hand } from "lucide-react";
import { count } from "../../lib/words";
import { Markdown } from "../../markdown/Markdown";
import type { Entry } from "../../transcript/transcript";
import { ExpandableLine } from "./ExpandableLine";

type EntryOf<Type> = Extract<Entry, { type: Type }>;

export function ShrunkRow({ row }: { row: EntryOf<"shrunk"> }) {
  const { key, summary, freed, onlyImages } = row;
  const pruned = onlyImages ? "Pruned old images" : "Pruned old tool outputs";
  return (
    <ExpandableLine
      id={key}
      icon={FoldVertical}
      verb={summary === undefined ? pruned : "Compacted the context"}
      note={{ tone: "plain", text: `${count(freed, "token")} freed` }}
    >
      <p className="muted small">
        {onlyImages
          ? "The provider takes only so many images in one request. The model keeps the newest."
          : "Compaction freed space in the context window. The model keeps your messages, and can search the rest."}
      </p>
      {summary && <Markdown text={summary} />}
    </ExpandableLine>
  );
}

export function RuleRow({ row: { key, rule, found, guidance } }: { row: EntryOf<"rule_broken"> }) {
  return (
    <ExpandableLine id={key} icon={Hand} verb="Stopped a reply that broke the rule" subject={rule}>
      <p className="small">
        It matched <code>{found}</code>. The model was told: {guidance}
      </p>
    </ExpandableLine>
  );
}
