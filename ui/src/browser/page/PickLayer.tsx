import clsx from "clsx";
import { useEffect, useRef, useState, type KeyboardEvent, type PointerEvent } from "react";
import type { PageRect, Pick, PickCommand, PickTarget } from "../../api/protocol";
import { chainOf, isSamePlace, roleLabel } from "../chain";
import { sendInput } from "../commands";
import { sizeLabel } from "../devices";
import {
  distance,
  placedAt,
  placedBeside,
  pointOnPage,
  rectBetween,
  wheelCommand,
  type Point,
  type Projection,
} from "../geometry";
import { placeLabel, shortPlaceLabel } from "../labels";
import { sendPick, stopPicking, takePick, usePicking } from "../picking";
import { useUpdate } from "../store";
import { useBorrowedFocus } from "./useBorrowedFocus";

/** Pointer movement below this many pixels counts as jitter. */
const JITTER_PX = 5;
const SCROLL_SETTLE_MS = 150;
const LABEL_WIDTH = 360;
const LABEL_LINE = 19;
const LABEL_PADDING = 12;
/** The label shows this many links of a chain, unless the user has stepped further. */
const SHOWN_LINKS = 3;

const STEPS: Record<string, PickCommand | undefined> = {
  ArrowUp: { type: "parent" },
  ArrowDown: { type: "child" },
  ArrowLeft: { type: "previous_sibling" },
  ArrowRight: { type: "next_sibling" },
};

interface PickLayerProps {
  page: Projection;
  /** A feature that keeps the layer up, takes its picks, and marks them itself. */
  owner?: { take: (pick: Pick) => void; leave: () => void };
}

/** Lies over the page while the user picks, so that the page gets none of the clicks. */
export function PickLayer({ page, owner }: PickLayerProps) {
  const layer = useBorrowedFocus<HTMLDivElement>();
  const [target, setTarget] = useState<PickTarget | null>(null);
  const [taken, setTaken] = useState<PageRect[]>([]);
  const [drag, setDrag] = useState<{ from: Point; region?: PageRect }>();
  const pointer = usePointerHover();
  const [link, setLink] = useState(0);
  // The highlight would cover what the user is adjusting beside the page.
  const [isHidden, setHidden] = useState(false);
  const chain = target ? chainOf(target) : [];
  useUpdate("pick", ({ update }) => {
    if (update.type !== "highlighted") return;
    if (!isSamePlace(update.target?.source, target?.source)) setLink(0);
    setTarget(update.target);
  });

  function take(addMore: boolean, region?: PageRect) {
    takePick(region, link > 0 && !region ? chain[link]?.place : undefined, owner?.take);
    if (owner) return setHidden(true);
    const bounds = region ?? target?.bounds;
    if (!addMore && !usePicking.getState().isContinuous) stopPicking();
    else if (bounds) setTaken([...taken, bounds]);
  }

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const from = pointOnPage(event, page);
    pointer.moveTo(from);
    setDrag({ from });
  }

  function onPointerMove(event: PointerEvent) {
    const point = pointOnPage(event, page);
    setHidden(false);
    if (!drag) return pointer.moveTo(point);
    const isRegion = distance(drag.from, point) * page.zoom > JITTER_PX;
    setDrag({ from: drag.from, region: isRegion ? rectBetween(drag.from, point) : undefined });
  }

  function onPointerUp(event: PointerEvent) {
    if (!drag) return;
    setDrag(undefined);
    take(event.shiftKey, drag.region);
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = STEPS[event.key];
    setHidden(false);
    // With no mouse over the page, the first key begins in its middle.
    if (step && !target) pointer.moveTo({ x: page.width / 2, y: page.height / 2 });
    else if (step) pointer.stepAway(step);
    else if (event.key === "Tab" && chain.length > 1)
      setLink((link + (event.shiftKey ? chain.length - 1 : 1)) % chain.length);
    else if (event.key === "Escape") (owner?.leave ?? stopPicking)();
    else if (event.key === "Enter" && target) take(event.shiftKey);
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={layer}
      className="page-layer pick-layer"
      role="application"
      aria-label="Pick an element"
      tabIndex={0}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onPointerUp={onPointerUp}
      onPointerCancel={() => setDrag(undefined)}
      onPointerLeave={() => setHidden(owner !== undefined)}
      onKeyDown={onKeyDown}
      onWheel={(event) => {
        sendInput(wheelCommand(event, page));
        setTarget(null);
        setTaken([]);
        pointer.scrollAt(pointOnPage(event, page));
      }}
    >
      {taken.map((bounds, index) => (
        <div key={index} className="page-ring page-ring-filled" style={placedAt(bounds, page)} />
      ))}
      {drag?.region && <div className="pick-region" style={placedAt(drag.region, page)} />}
      {!drag?.region && !isHidden && target && (
        <TargetMark target={target} link={link} page={page} />
      )}
      {!owner && (
        <p className="browser-float pick-hint">
          <span>Click, or drag a region</span>
          <span>
            <kbd>↑↓</kbd> parent, child
          </span>
          <span>
            <kbd>Tab</kbd> next place
          </span>
          <span>
            <kbd>Shift</kbd> adds more
          </span>
          <span>
            <kbd>Esc</kbd> leaves
          </span>
        </p>
      )}
    </div>
  );
}

/** Keeps the highlight under the pointer, except that jitter does not undo the arrow keys. */
function usePointerHover() {
  const hovered = useRef<Point>(undefined);
  const steppedAway = useRef(false);
  const scrollTimer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(scrollTimer.current), []);

  function hover(point: Point) {
    hovered.current = point;
    steppedAway.current = false;
    sendPick({ type: "hover", ...point });
  }

  return {
    moveTo(point: Point) {
      const isTremor = hovered.current && distance(hovered.current, point) < JITTER_PX;
      if (!(steppedAway.current && isTremor)) hover(point);
    },
    stepAway(step: PickCommand) {
      steppedAway.current = true;
      sendPick(step);
    },
    scrollAt(point: Point) {
      clearTimeout(scrollTimer.current);
      scrollTimer.current = setTimeout(() => hover(point), SCROLL_SETTLE_MS);
    },
  };
}

interface TargetMarkProps {
  target: PickTarget;
  /** The index of the chain's link that a pick would take. */
  link: number;
  page: Projection;
}

function TargetMark({ target, link, page }: TargetMarkProps) {
  const { bounds, component, element } = target;
  const chain = chainOf(target);
  const shown = chain.slice(0, Math.max(SHOWN_LINKS, link + 1));
  const more = chain.length - shown.length;
  const lines = 1 + Math.max(shown.length, 1) + Math.min(more, 1);
  const size = { width: LABEL_WIDTH, height: lines * LABEL_LINE + LABEL_PADDING };
  return (
    <>
      <div className="page-ring" style={placedAt(bounds, page)} />
      <div className="page-label" role="status" style={placedBeside(bounds, size, page)}>
        <div className="truncate">
          {component && <span className="page-label-name">{`<${component}> `}</span>}
          {element} <span className="page-label-quiet">{sizeLabel(bounds)}</span>
        </div>
        {chain.length === 0 && <div className="page-label-quiet">Source unknown</div>}
        {shown.map(({ place, role }, index) => (
          <div
            key={index}
            className={clsx("page-label-place", index !== link && "page-label-quiet")}
            aria-current={index === link || undefined}
          >
            {index === link ? placeLabel(place) : shortPlaceLabel(place)}
            {role.type !== "source" && (
              <span className="page-label-quiet"> · {roleLabel(role)}</span>
            )}
          </div>
        ))}
        {more > 0 && <div className="page-label-quiet">and {more} more</div>}
      </div>
    </>
  );
}
