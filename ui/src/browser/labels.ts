import type { SourcePlace } from "../api/protocol";

export function placeLabel({ path, line }: SourcePlace): string {
  return line === null ? `${path} (file only)` : `${path}:${line}`;
}

export function shortPlaceLabel({ path, line }: SourcePlace): string {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return line === null ? name : `${name}:${line}`;
}

export function isBlank(url: string): boolean {
  return url === "" || url === "about:blank";
}

/** An address as people say it: without the scheme, and without a lone slash at its end. */
export function addressLabel(url: string): string {
  if (isBlank(url)) return "";
  return url.replace(/^https?:\/\//, "").replace(/^([^/]+)\/$/, "$1");
}

/** Leaves out the origin where it is the page's own. */
export function requestLabel(url: string, pageUrl: string): string {
  const origin = /^https?:\/\/[^/]+(?=\/)/.exec(pageUrl)?.[0];
  return origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : addressLabel(url);
}
