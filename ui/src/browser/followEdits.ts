// Keeps a pick on its lines while their files are edited.

import { request } from "../api/client";
import type { ChainLink, Pick, SourcePlace } from "../api/protocol";
import { isSamePlace } from "./chain";

/** The line nearest to the old one that has its code. A line that was itself edited stays. */
export function placeAfterEdit({ place, code }: ChainLink, text: string): SourcePlace {
  const old = place.line;
  if (!code || !old) return place;
  const lines = text.split("\n");
  const alike = lines.flatMap((line, index) => (line.trim().startsWith(code) ? [index + 1] : []));
  const [nearest = old] = alike.sort((one, other) => Math.abs(one - old) - Math.abs(other - old));
  return { ...place, line: nearest };
}

/** Gives the same pick if none of its lines has moved. */
export async function followEdits(project: string, pick: Pick): Promise<Pick> {
  const chain = pick.chain ?? [];
  const placeNow = async (link: ChainLink) => {
    const reading = request("project.source", { project, path: link.place.path });
    return placeAfterEdit(link, await reading.catch(() => ""));
  };
  const places = await Promise.all(chain.map(placeNow));
  if (chain.every((link, index) => isSamePlace(link.place, places[index]))) return pick;
  const moved = (old: SourcePlace | null) =>
    places[chain.findIndex(({ place }) => isSamePlace(place, old))] ?? old;
  return {
    ...pick,
    source: moved(pick.source),
    chain: chain.map((link, index) => ({ ...link, place: places[index] ?? link.place })),
    components: pick.components.map((it) => ({ ...it, usedAt: moved(it.usedAt) })),
  };
}
