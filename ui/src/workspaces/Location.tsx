import { Laptop, Server } from "lucide-react";
import type { LinkState, Project } from "../api/protocol";
import { RetryButton, Notice } from "../components";
import type { BadgeTone } from "../components/Badge";
import { useRequest } from "../lib/useRequest";
import { refreshProject, useProjects } from "../projects/store";
import "./workspaces.css";

const LOOKS: Record<LinkState["type"], { tone: BadgeTone; words: string }> = {
  idle: { tone: "accent", words: "" },
  connected: { tone: "accent", words: "" },
  connecting: { tone: "accent", words: "connecting" },
  reconnecting: { tone: "accent", words: "reconnecting" },
  failed: { tone: "bad", words: "not connected" },
};

/** Null for this machine, and undefined while that is not known. */
export type Location = string | null | undefined;

/** Where a session's next turn runs. */
export function useLocation(project: Project, session: string | undefined): Location {
  const params = session && project.workspaces.length > 0 ? { session } : undefined;
  const { reply, loading } = useRequest("session.locate", params, project.location ?? "");
  if (!params) return project.location;
  return loading ? undefined : reply;
}

function useLink(location: Location): LinkState | undefined {
  return useProjects(({ links }) => links.find((link) => link.location === location)?.state);
}

export function LocationBadge({ location }: { location: Location }) {
  const { tone, words } = LOOKS[useLink(location)?.type ?? "idle"];
  if (location === undefined) return null;
  const Icon = location ? Server : Laptop;
  return (
    <span
      className={`badge location ${location ? `badge-${tone}` : ""}`}
      title={`Files and commands are on ${location ?? "this machine"}`}
    >
      <Icon size={12} />
      <span className="truncate">{location ?? "Local"}</span>
      {words && <span>· {words}</span>}
    </span>
  );
}

export function LinkNotice({ location }: { location: Location }) {
  const link = useLink(location);
  if (link?.type === "reconnecting") {
    return (
      <Notice title={`Reconnecting to ${location}`}>
        Remote work continues meanwhile, and nothing is lost or run twice.
      </Notice>
    );
  }
  if (link?.type !== "failed") return null;
  const again = <RetryButton onClick={() => void refreshProject()} />;
  return (
    <Notice tone="bad" title="Nothing runs until the workspace can be used" actions={again}>
      {link.message}
    </Notice>
  );
}
