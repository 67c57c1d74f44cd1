import { useEffect, useState, type PointerEvent } from "react";
import { sendInput } from "../browser/commands";
import {
  distance,
  placedAt,
  pointOnPage,
  wheelCommand,
  type Point,
  type Projection,
} from "../browser/geometry";
import { activeTab } from "../browser/model";
import { PickLayer } from "../browser/page/PickLayer";
import { useBrowser } from "../browser/store";
import { addStroke } from "./drawing";
import { selectPick, type Scope } from "./selection";
import { hasContent, toggleDesign, useDesign, useDesignView } from "./store";
import { Strokes } from "./Strokes";

/** A stroke keeps a point for each this many pixels. */
const POINT_SPACING = 3;
const PIN_SIZE = 20;

interface LayerProps {
  scope: Scope;
  page: Projection;
}

function closeDrawing() {
  useDesignView.setState({ openDrawing: undefined });
}

/** Escape leaves the selected item first, and then Design. */
function stepBack() {
  if (useDesignView.getState().selected) useDesignView.setState({ selected: undefined });
  else toggleDesign();
}

function DrawLayer({ scope, page }: LayerProps) {
  const [stroke, setStroke] = useState<Point[]>();
  const openDrawing = useDesignView((view) => view.openDrawing);
  const open = useDesign(scope.key).items.find(({ id }) => id === openDrawing);
  const url = useBrowser((browser) => activeTab(browser)?.url);
  // The strokes lie on the picture that was taken with them, and not on a page that has moved.
  useEffect(() => closeDrawing, [url, page.width, page.height]);

  function pointOf(event: PointerEvent): Point {
    const { x, y } = pointOnPage(event, page);
    return { x: Math.round(x), y: Math.round(y) };
  }

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setStroke([pointOf(event)]);
  }

  function onPointerMove(event: PointerEvent) {
    const [last, point] = [stroke?.at(-1), pointOf(event)];
    if (stroke && last && distance(last, point) >= POINT_SPACING) setStroke([...stroke, point]);
  }

  function onPointerUp(event: PointerEvent) {
    if (stroke) addStroke(scope, [...stroke, pointOf(event)], page);
    setStroke(undefined);
  }

  const finished = open?.type === "drawing" ? open.strokes : [];
  return (
    <div
      className="page-layer design-draw"
      {...{ onPointerDown, onPointerMove, onPointerUp }}
      onPointerCancel={() => setStroke(undefined)}
      onWheel={(event) => {
        closeDrawing();
        sendInput(wheelCommand(event, page));
      }}
    >
      <Strokes strokes={stroke ? [...finished, stroke] : finished} size={page} />
    </div>
  );
}

function Pins({ scope, page }: LayerProps) {
  const { shown, selected } = useDesignView();
  const numbered = useDesign(scope.key).items.filter(hasContent);
  const ring = shown?.[selected ?? ""]?.bounds;
  return (
    <div className="page-layer design-pins" aria-hidden>
      {ring && <div className="design-ring" style={placedAt(ring, page)} />}
      {numbered.map(({ id }, index) => {
        const bounds = shown?.[id]?.bounds;
        if (!bounds || bounds.y + bounds.height < 0) return null;
        const [left, top] = [bounds.x, bounds.y].map((it) =>
          Math.max(it * page.zoom - PIN_SIZE + 4, 0),
        );
        return (
          <span key={id} className="design-number" style={{ left, top }}>
            {index + 1}
          </span>
        );
      })}
    </div>
  );
}

/** Takes the page's input while the preview is on, so that no recorded step rests on it. */
export function DesignLayer({ scope, page }: LayerProps) {
  const tool = useDesignView((view) => view.tool);
  const isSending = useDesignView((view) => view.progress !== undefined);
  if (isSending) return <div className="page-layer" />;
  if (tool === "browse") return null;
  return (
    <>
      {tool === "draw" ? (
        <DrawLayer scope={scope} page={page} />
      ) : (
        <PickLayer
          page={page}
          owner={{ take: (pick) => selectPick(scope, pick), leave: stepBack }}
        />
      )}
      <Pins scope={scope} page={page} />
    </>
  );
}
