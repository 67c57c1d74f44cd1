import { useEffect } from "react";
import { Loading, Notice, reportError } from "../components";
import { ImportChoice } from "../projects/ImportChoice";
import { loadImports, setImports, useImports } from "../projects/imports";
import { Section } from "./Section";

const ABOUT =
  "Porthole can read your own set-up for other agents, where it is. Your Porthole config takes " +
  "precedence. Claude Code’s deny and ask rules hold either way.";

export function ImportPage() {
  const imports = useImports((state) => state.imports);
  useEffect(() => void loadImports().catch(reportError), []);
  return (
    <Section title="From other agents" about={ABOUT}>
      {!imports && <Loading>Looking for them…</Loading>}
      {imports?.length === 0 && (
        <p className="muted">
          There is nothing in ~/.claude, ~/.codex, ~/.agents or ~/.config/opencode.
        </p>
      )}
      {imports?.map((setup) => (
        <div key={setup.id} className="stack">
          <ImportChoice
            setup={setup}
            checked={setup.isUsed === true}
            onChange={(isUsed) => void setImports([{ id: setup.id, isUsed }]).catch(reportError)}
          />
          {setup.warnings.length > 0 && <Notice>{setup.warnings.join("\n")}</Notice>}
        </div>
      ))}
    </Section>
  );
}
