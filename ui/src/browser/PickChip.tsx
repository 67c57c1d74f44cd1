import { MousePointerClick, SquareDashed } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import type { Pick } from "../api/protocol";
import { BlobImage, Chip, CodeView, Dialog, Notice } from "../components";
import { chainOf, isSamePlace } from "./chain";
import { ChainDialog } from "./ChainDialog";
import { sizeLabel } from "./devices";
import { followEdits } from "./followEdits";
import { placeLabel, shortPlaceLabel } from "./labels";

interface PickChipProps {
  pick: Pick;
  /** The project's path. */
  project: string;
  onChange?: (pick: Pick) => void;
  onRemove?: () => void;
}

function labelOf({ region, bounds, source, chain, role, text }: Pick): string {
  if (region) return `Region ${sizeLabel(bounds)}`;
  const isUnsure = chain?.[0]?.role.type === "candidate" && isSamePlace(chain[0].place, source);
  if (source) return `${shortPlaceLabel(source)}${isUnsure ? "?" : ""}`;
  return text ? `${role} “${text}”` : role;
}

const FOLLOW_MS = 2000;

/** Until a pick is sent, the user or the agent may edit its files. */
function useFollowedEdits({ pick, project, onChange }: PickChipProps) {
  const change = useEffectEvent((moved: Pick) => onChange?.(moved));
  const isDraft = onChange !== undefined;
  useEffect(() => {
    if (!isDraft) return;
    let isCurrent = true;
    const follow = async () => {
      const moved = document.hasFocus() ? await followEdits(project, pick) : pick;
      if (isCurrent && moved !== pick) change(moved);
    };
    const check = () => void follow();
    const timer = setInterval(check, FOLLOW_MS);
    addEventListener("focus", check);
    return () => {
      isCurrent = false;
      clearInterval(timer);
      removeEventListener("focus", check);
    };
  }, [pick, project, isDraft]);
}

/** Opens the source of what was picked, or where that is not known, what the page showed. */
export function PickChip({ pick, project, onChange, onRemove }: PickChipProps) {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  useFollowedEdits({ pick, project, onChange });
  const label = labelOf(pick);
  const place = pick.region ? null : pick.source;
  return (
    <>
      <Chip
        icon={pick.region ? SquareDashed : MousePointerClick}
        label={label}
        title={`${pick.selector}\n${pick.source ? placeLabel(pick.source) : "Source unknown"}`}
        onOpen={() => setOpen(true)}
        onRemove={onRemove}
      />
      {isOpen && place && (
        <ChainDialog
          project={project}
          chain={chainOf(pick)}
          source={place}
          onChoose={onChange && ((source) => onChange({ ...pick, source }))}
          onClose={close}
        />
      )}
      {isOpen && !place && (
        <Dialog wide title={label} onClose={close}>
          <div className="stack pick-details">
            {!pick.source && (
              <Notice>
                The source is unknown. Nothing in this project’s files fits the element, or the page
                is not a local one.
              </Notice>
            )}
            {pick.picture && <BlobImage image={pick.picture} alt="What was picked" />}
            <CodeView wrap code={pick.html} language="xml" />
          </div>
        </Dialog>
      )}
    </>
  );
}
