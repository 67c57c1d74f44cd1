import { useState } from "react";
import type { ChainLink, SourcePlace } from "../api/protocol";
import { Button, SourceDialog } from "../components";
import { isSamePlace, roleLabel } from "./chain";
import { placeLabel } from "./labels";

interface ChainDialogProps {
  /** The project's path. */
  project: string;
  chain: ChainLink[];
  source: SourcePlace;
  /** With `onChoose`, the user can make another place the source. */
  onChoose?: (source: SourcePlace) => void;
  onClose: () => void;
}

/** Shows a pick's source, and lets the user step through the other places of its chain. */
export function ChainDialog({ project, chain, source, onChoose, onClose }: ChainDialogProps) {
  const [shown, setShown] = useState(source);
  const choose = onChoose && !isSamePlace(shown, source) && (
    <Button onClick={() => onChoose(shown)}>Point the agent here</Button>
  );
  const isUnsure = chain[0]?.role.type === "candidate";
  const isChosen = !isSamePlace(chain[0]?.place, source);
  function labelOf({ place, role }: ChainLink): string {
    if (isChosen && isSamePlace(place, source)) return `${roleLabel(role)} · your choice`;
    return isChosen && role.type === "source" ? "Text and props" : roleLabel(role);
  }
  return (
    <SourceDialog project={project} place={shown} actions={choose} onClose={onClose}>
      {(chain.length > 1 || isUnsure) && (
        <div className="pick-chain" role="group" aria-label="Places behind this element">
          {chain.map(({ place, role }, index) => (
            <button
              key={index}
              type="button"
              className="pick-link"
              aria-pressed={isSamePlace(place, shown)}
              onClick={() => setShown(place)}
            >
              <span className="pick-link-place truncate">{placeLabel(place)}</span>
              <span className="pick-link-role">{labelOf({ place, role })}</span>
            </button>
          ))}
        </div>
      )}
    </SourceDialog>
  );
}
