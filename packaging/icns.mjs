// Prints the icons as a macOS .icns file, which is a list of tagged PNGs.

import { readFileSync } from "node:fs";

const SIZES = { ic11: 32, ic07: 128, ic09: 512, ic14: 512 };
const HEADER_BYTES = 8;

/**
 * @param {string} tag
 * @param {Buffer} body
 */
function tagged(tag, body) {
  const header = Buffer.alloc(HEADER_BYTES);
  header.write(tag, "ascii");
  header.writeUInt32BE(HEADER_BYTES + body.length, tag.length);
  return Buffer.concat([header, body]);
}

const icons = Object.entries(SIZES).map(([tag, size]) =>
  tagged(tag, readFileSync(`icons/${size}x${size}.png`)),
);
process.stdout.write(tagged("icns", Buffer.concat(icons)));
