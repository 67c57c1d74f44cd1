import { useState, type SyntheticEvent } from "react";
import type { ChangedRegion, Image, PageRect } from "../api/protocol";
import { BlobImage, Dialog } from "../components";
import { closeUp, over, USUAL_SIZE } from "./geometry";
import "./proofs.css";
import { placeOf, RegionDialog, type Work } from "./RegionDialog";

export interface Side {
  name: string;
  image?: Image | null;
  /** What is said under the picture. */
  note?: string;
  target?: PageRect | null;
  failed?: boolean;
  regions?: ChangedRegion[];
}

interface FrameProps {
  side: Side & { image: Image };
  work?: Work;
  /** What a close-up shows. Without it, the frame holds all of the picture. */
  parts?: PageRect[];
  onZoom?: () => void;
}

function Frame({
  side: { name, image, target, failed, regions = [] },
  work,
  parts,
  onZoom,
}: FrameProps) {
  const [opened, setOpened] = useState<ChangedRegion>();
  const [size, setSize] = useState(USUAL_SIZE);
  const whole = { aspectRatio: size.width / size.height, maxWidth: size.width };
  const alt = `The page ${name.toLowerCase()}`;
  const picture = <BlobImage image={image} alt={alt} />;
  const labelOf = ({ element, source }: ChangedRegion) =>
    `Changed: ${element}${source ? ` at ${placeOf(source)}` : ""}`;

  function measure({ target }: SyntheticEvent) {
    if (!(target instanceof HTMLImageElement)) return;
    setSize({ width: target.naturalWidth, height: target.naturalHeight });
  }

  return (
    <div className="frame" style={parts ? undefined : whole}>
      <div className="frame-page" style={parts && closeUp(parts, size)} onLoadCapture={measure}>
        {onZoom ? (
          <button type="button" className="frame-zoom" aria-label={alt} onClick={onZoom}>
            {picture}
          </button>
        ) : (
          picture
        )}
        {target && regions.length === 0 && (
          <span className="frame-target" data-failed={failed} style={over(target, size)} />
        )}
        {regions.map((region, index) => (
          <button
            key={index}
            type="button"
            className="frame-region"
            style={over(region.bounds, size)}
            aria-label={labelOf(region)}
            title={labelOf(region)}
            disabled={!work}
            onClick={() => setOpened(region)}
          />
        ))}
      </div>
      {opened && work && (
        <RegionDialog region={opened} work={work} onClose={() => setOpened(undefined)} />
      )}
    </div>
  );
}

function Figure({ side, work, parts }: { side: Side; work?: Work; parts: PageRect[] }) {
  const [isZoomed, setZoomed] = useState(false);
  const { name, image, note, failed } = side;
  return (
    <figure>
      <figcaption className="muted small">{name}</figcaption>
      {image && (
        <Frame side={{ ...side, image }} work={work} parts={parts} onZoom={() => setZoomed(true)} />
      )}
      {(note ?? !image) && (
        <p className={failed ? "bad small" : "muted small"}>{note ?? "No screenshot was taken."}</p>
      )}
      {isZoomed && image && (
        <Dialog wide title={`The page ${name.toLowerCase()}`} onClose={() => setZoomed(false)}>
          <Frame side={{ ...side, image }} work={work} />
        </Dialog>
      )}
    </figure>
  );
}

/** Pictures of a page side by side. With `work`, a changed region opens what changed it. */
export function Comparison({ sides, work }: { sides: Side[]; work?: Work }) {
  const parts = sides.flatMap(({ target, regions = [] }) =>
    [target ?? [], ...regions.map(({ bounds }) => bounds)].flat(),
  );
  return (
    <div className="comparison">
      {sides.map((side) => (
        <Figure key={side.name} side={side} work={work} parts={parts} />
      ))}
    </div>
  );
}
