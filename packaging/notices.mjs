// Prints the licences of the crates and npm packages that Porthole is built from, each text once.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** @typedef {{ name: string, version: string, license: string, path: string }} Package */

/** @type {(program: string, words: string) => unknown} */
const ask = (program, words) =>
  JSON.parse(execFileSync(program, words.split(" "), { encoding: "utf8", maxBuffer: Infinity }));

/** @returns {Package[]} */
function crates() {
  const words = "metadata --locked --format-version 1 --filter-platform host-tuple";
  const { packages } =
    /** @type {{ packages: (Package & { source: string | null, manifest_path: string })[] }} */ (
      ask("cargo", words)
    );
  const foreign = packages.filter(({ source }) => source);
  return foreign.map((crate) => ({ ...crate, path: dirname(crate.manifest_path) }));
}

/** @type {(folder: string) => string[]} */
function licenceTexts(folder) {
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  const licences = files.filter(({ name }) => /^((un)?licen[cs]e|copying|notice)/i.test(name));
  return licences.map(({ name }) => readFileSync(join(folder, name), "utf8").trim());
}

const npmPackages = /** @type {Package[]} */ (ask("npm", "query .prod:not(:root)"));
/** @type {Map<string, string[]>} */
const users = new Map();
for (const { name, version, license, path } of [...crates(), ...npmPackages]) {
  const texts = licenceTexts(path);
  for (const text of texts.length > 0 ? texts : ["These name a licence, and bring no text of it."]) {
    users.set(text, [...(users.get(text) ?? []), `${name} ${version} (${license})`]);
  }
}
console.log("The source of each is at crates.io or npmjs.com, under its name.\n");
for (const [text, names] of users) console.log(`== ${names.join("\n== ")}\n\n${text}\n`);
