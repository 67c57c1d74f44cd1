import { request } from "../api/client";
import type { Image } from "../api/protocol";
import { rectBetween, type Point, type Size } from "../browser/geometry";
import { activeTab } from "../browser/model";
import { useBrowser } from "../browser/store";
import { reportError } from "../components";
import { selectItem, type Scope } from "./selection";
import { addItem, getItem, newId, updateItem, useDesignView, type Drawing } from "./store";

/** The ink is seen on any page, since each line lies on a wider white one. */
export const PENS = [
  { color: "#ffffff", width: 6 },
  { color: "#e5202e", width: 3 },
];

let capturing: Promise<unknown> = Promise.resolve();

export function drawingsCaptured(): Promise<unknown> {
  return capturing;
}

export function pathOf(strokes: Point[][]): string {
  const lineOf = (stroke: Point[]) => `M${stroke.map(({ x, y }) => `${x} ${y}`).join("L")}l0 0`;
  return strokes.map(lineOf).join("");
}

/** The first picture stays, since the page may move before a later one is taken. */
async function capture(key: string, id: string, strokes: Point[][]) {
  const points = strokes.flat();
  const corner = (choose: (...values: number[]) => number) =>
    points.reduce((one, other) => ({ x: choose(one.x, other.x), y: choose(one.y, other.y) }));
  const bounds = rectBetween(corner(Math.min), corner(Math.max));
  const { picture, region } = await request("design.backdrop", { bounds });
  const drawing = getItem(key, id);
  if (drawing?.type !== "drawing") return;
  updateItem(key, id, { picture: drawing.picture ?? picture, region: region ?? undefined });
}

/** Adds a stroke to the open drawing, or begins one. */
export function addStroke(scope: Scope, stroke: Point[], { width, height }: Size) {
  const open = getItem(scope.key, useDesignView.getState().openDrawing);
  const id = open?.id ?? newId();
  const strokes = [...(open?.type === "drawing" ? open.strokes : []), stroke];
  if (open) updateItem(scope.key, id, { strokes });
  else {
    const url = activeTab(useBrowser.getState())?.url ?? "";
    addItem(scope.key, { type: "drawing", id, note: "", url, size: { width, height }, strokes });
  }
  useDesignView.setState({ openDrawing: id });
  selectItem(scope, id);
  capturing = capturing.then(() => capture(scope.key, id, strokes)).catch(reportError);
}

/** Stores the page's picture with the strokes on it. Without a picture, they are on white. */
export async function renderDrawing({ picture, size, strokes }: Drawing): Promise<Image> {
  const canvas = Object.assign(document.createElement("canvas"), size);
  const context = canvas.getContext("2d");
  if (!context) throw new Error("The drawing could not be made into a picture. Send it again.");
  context.fillStyle = "white";
  context.fillRect(0, 0, size.width, size.height);
  if (picture) {
    const page = document.createElement("img");
    page.src = `data:${picture.mediaType};base64,${await request("blob.get", { blob: picture.blob })}`;
    await page.decode();
    context.drawImage(page, 0, 0, size.width, size.height);
  }
  Object.assign(context, { lineCap: "round", lineJoin: "round" });
  for (const { color, width } of PENS) {
    Object.assign(context, { strokeStyle: color, lineWidth: width });
    context.stroke(new Path2D(pathOf(strokes)));
  }
  const [, base64 = ""] = canvas.toDataURL("image/jpeg", 0.9).split(",");
  return request("blob.put", { base64 });
}
