import { nextFrame } from "../api/client";
import type { FrameHeader } from "../api/protocol";

const LENGTH_BYTES = 4;
const RETRY_MS = 1000;

function splitFrame(frame: ArrayBuffer): { header: FrameHeader; jpeg: Blob } {
  const length = new DataView(frame).getUint32(0);
  const json = new TextDecoder().decode(new Uint8Array(frame, LENGTH_BYTES, length));
  const jpeg = new Blob([new Uint8Array(frame, LENGTH_BYTES + length)], { type: "image/jpeg" });
  return { header: JSON.parse(json) as FrameHeader, jpeg };
}

export async function paint(canvas: HTMLCanvasElement, jpeg: Blob) {
  const picture = await createImageBitmap(jpeg);
  // Setting a size clears the canvas and allocates it again, even when the size is the same.
  if (canvas.width !== picture.width) canvas.width = picture.width;
  if (canvas.height !== picture.height) canvas.height = picture.height;
  canvas.getContext("2d", { alpha: false })?.drawImage(picture, 0, 0);
  picture.close();
}

/** Paints the page until `signal` aborts. One frame is on its way while the last is decoded. */
export async function paintFrames(
  canvas: HTMLCanvasElement,
  onPainted: (header: FrameHeader) => void,
  signal: AbortSignal,
) {
  let newest = 0;
  let painting = Promise.resolve();
  while (!signal.aborted) {
    try {
      const [frame] = await Promise.all([nextFrame(newest, signal), painting]);
      const { header, jpeg } = splitFrame(frame);
      newest = header.number;
      painting = paint(canvas, jpeg).then(() => onPainted(header));
    } catch {
      // The window reports a lost connection. A restarted engine counts its frames from the start.
      newest = 0;
      painting = Promise.resolve();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
