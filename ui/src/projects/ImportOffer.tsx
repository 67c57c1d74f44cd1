import { Import as ImportIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { Button, Notice, reportError } from "../components";
import { ImportChoice } from "./ImportChoice";
import { loadImports, setImports, useImports } from "./imports";

/** Asks once whether to use what the user has set up for other agents. */
export function ImportOffer() {
  const imports = useImports((state) => state.imports);
  const [declined, setDeclined] = useState<string[]>([]);
  const isLoaded = imports !== undefined;
  useEffect(() => {
    // A broken config has a notice of its own.
    if (!isLoaded) loadImports().catch(() => undefined);
  }, [isLoaded]);

  const offered = (imports ?? []).filter((it) => it.isUsed === null && it.contents.length > 0);
  if (offered.length === 0) return null;
  const answer = (isYes: boolean) => {
    const choices = offered.map(({ id }) => ({ id, isUsed: isYes && !declined.includes(id) }));
    setImports(choices).catch(reportError);
  };
  const actions = (
    <>
      <Button small disabled={declined.length === offered.length} onClick={() => answer(true)}>
        Use them
      </Button>
      <Button small variant="quiet" onClick={() => answer(false)}>
        No, thanks
      </Button>
    </>
  );
  return (
    <Notice icon={ImportIcon} title="Use what you have set up for other agents?" actions={actions}>
      Porthole reads these where they are, and changes nothing in them. Their MCP servers and hooks
      will run. You can change your mind in Settings, under Import.
      {offered.map((setup) => (
        <ImportChoice
          key={setup.id}
          setup={setup}
          checked={!declined.includes(setup.id)}
          onChange={(checked) =>
            setDeclined(
              checked ? declined.filter((id) => id !== setup.id) : [...declined, setup.id],
            )
          }
        />
      ))}
    </Notice>
  );
}
