import { FoldVertical, Hand } from "lucide-react";
import { count } from "../../lib/words";
import { Markdown } from "../../markdown/Markdown";
import type { Entry } from "../../transcript/transcript";
import { QuietLine } from "./QuietLine";

type EntryOf<Type> = Extract<Entry, { type: Type }>;

export function ShrunkRow({ row: { key, summary, freed } }: { row: EntryOf<"shrunk"> }) {
  return (
    <QuietLine
      id={key}
      icon={FoldVertical}
      verb={summary === undefined ? "Removed old outputs" : "Summarised earlier steps"}
      note={{ tone: "plain", text: `${count(freed, "token")} freed` }}
    >
      <p className="muted small">
        This made room in the model’s context. It keeps your messages, and can search the rest.
      </p>
      {summary && <Markdown text={summary} />}
    </QuietLine>
  );
}

export function RuleRow({ row: { key, rule, found, guidance } }: { row: EntryOf<"rule_broken"> }) {
  return (
    <QuietLine id={key} icon={Hand} verb="Stopped a reply that broke the rule" subject={rule}>
      <p className="small">
        It held <code>{found}</code>. The model was told: {guidance}
      </p>
    </QuietLine>
  );
}
