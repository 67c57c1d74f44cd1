import type { ChainLink, LinkRole, SourcePlace } from "../api/protocol";

export function isSamePlace(a: SourcePlace | null | undefined, b: SourcePlace | null | undefined) {
  return a?.path === b?.path && a?.line === b?.line;
}

/** The picks that older versions stored have a source and no chain. */
export function chainOf(pick: { source: SourcePlace | null; chain?: ChainLink[] }): ChainLink[] {
  if (pick.chain) return pick.chain;
  return pick.source ? [{ place: pick.source, role: { type: "source" } }] : [];
}

export function roleLabel(role: LinkRole): string {
  switch (role.type) {
    case "source":
      return "Source";
    case "candidate":
      return "Candidate";
    case "wrapper":
      return role.uses > 1 ? `${role.name}, used in ${role.uses} places` : `Inside ${role.name}`;
    case "text":
      return "Text";
    case "usage":
      return `Uses ${role.name}`;
  }
}
