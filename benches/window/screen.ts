// Tells from the pixels when a window is there, so that no program is asked, or changed, for it.

import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const ROW_STEP = 6;
const EDGE_CONTRAST = 60;
/** The caret blinks, and "2m" in the sidebar becomes "3m". */
const MATCHING_SHARE = 0.97;
const LOOK_EVERY_MS = 10;
const PATIENCE_MS = 60_000;

/** The brightness at the edges of letters and lines, by row and by byte within the row. */
export type Picture = Map<number, [offset: number, green: number][]>;

/** Xvfb's frame buffer, which is a file in the XWD format with four bytes to a pixel. */
export class Screen {
  private readonly file = openSync(join(process.env.SCREEN_FOLDER ?? "", "Xvfb_screen0"), "r");
  private readonly row: Buffer;
  private readonly start: number;
  private readonly height: number;

  constructor() {
    const header = Buffer.alloc(100);
    readSync(this.file, header, 0, header.length, 0);
    const [headerBytes, colours] = [header.readUInt32BE(0), header.readUInt32BE(76)];
    this.start = headerBytes + 12 * colours;
    this.height = header.readUInt32BE(20);
    this.row = Buffer.alloc(header.readUInt32BE(48));
  }

  photograph(): Picture {
    const picture: Picture = new Map();
    for (let y = 0; y < this.height; y += ROW_STEP) {
      const row = this.read(y);
      const edges: [number, number][] = [];
      // Within a stroke, and not at the window's frame, which is there long before the page.
      for (let offset = 13; offset < row.length - 12; offset += 4) {
        const green = row.readUInt8(offset);
        const differs = (by: number) =>
          Math.abs(green - row.readUInt8(offset + by)) > EDGE_CONTRAST;
        if (differs(-12) && differs(12) && green > 0) edges.push([offset, green]);
      }
      if (edges.length > 0) picture.set(y, edges);
    }
    return picture;
  }

  async waitFor(picture: Picture): Promise<void> {
    const deadline = performance.now() + PATIENCE_MS;
    while (!this.shows(picture)) {
      if (performance.now() > deadline) throw new Error("The window never looked as it did before");
      await sleep(LOOK_EVERY_MS);
    }
  }

  shows(picture: Picture): boolean {
    let allowedMisses = [...picture.values()].flat().length * (1 - MATCHING_SHARE);
    for (const [y, edges] of picture) {
      const row = this.read(y);
      allowedMisses -= edges.filter(([offset, green]) => row[offset] !== green).length;
      if (allowedMisses < 0) return false;
    }
    return true;
  }

  close(): void {
    closeSync(this.file);
  }

  private read(y: number): Buffer {
    readSync(this.file, this.row, 0, this.row.length, this.start + y * this.row.length);
    return this.row;
  }
}
