import { useState } from "react";
import { request } from "../api/client";
import type { DiskPart } from "../api/protocol";
import { Button, Confirm, Loading, Notice } from "../components";
import { useRequest } from "../lib/useRequest";
import { bytesLabel } from "../lib/words";
import { Section } from "./Section";

interface Wording {
  name: string;
  about: string;
  /** What a clean-up deletes. A part without this text cannot be cleaned up. */
  loss?: string;
}

const PARTS: Record<DiskPart, Wording> = {
  chats: {
    name: "Chats and boards",
    about: "With their pictures. Delete a chat from its menu in the sidebar.",
  },
  outputs: {
    name: "Long outputs",
    about: "Tool outputs that were truncated for the model.",
    loss: "The chats keep the part that the model saw. The rest can no longer be read.",
  },
  checkpoints: {
    name: "Checkpoints",
    about: "The versions of files that undo needs. They are deleted automatically after 30 days.",
    loss: "What the agent has done so far can no longer be undone, or shown under Changes. Dev servers and background commands stop, and all terminals close.",
  },
  worktrees: {
    name: "Worktrees",
    about: "Work that is not merged yet. Each is removed when its card is merged or discarded.",
    loss: "Only the packages that are kept for new cards are deleted. No worktree changes.",
  },
  browser: {
    name: "The browser’s profile",
    about: "Sign-ins, and cached pages.",
    loss: "Only the cached pages are deleted. You stay signed in.",
  },
  downloads: {
    name: "Downloads",
    about: "Files from the browser, and exported chats.",
    loss: "Every file in Porthole’s downloads folder is deleted. Move those that you need first.",
  },
  examples: {
    name: "Copies of the example",
    about: "Each tour makes one. Those that you have closed can be deleted.",
    loss: "The copies that you have closed are deleted, with any changes in them.",
  },
  logs: { name: "Logs", about: "One file a day, of which the newest 7 are kept." },
};

export function DiskPage() {
  const { reply: uses, failure, reload } = useRequest("disk.measure", {});
  const [cleaning, setCleaning] = useState<DiskPart>();
  if (failure) return <Notice tone="bad">{failure.message}</Notice>;
  if (!uses) return <Loading>Measuring…</Loading>;
  const total = uses.reduce((sum, { bytes }) => sum + bytes, 0);

  return (
    <Section
      title={`Porthole keeps ${bytesLabel(total)}`}
      about="Downloaded models are not counted: they are in the Hugging Face cache, which other programs share."
    >
      <ul className="card divided">
        {uses.map(({ part, folder, bytes, spareBytes }) => (
          <li key={part} className="row">
            <span className="grow" title={folder}>
              {PARTS[part].name}
              <span className="menu-detail">{PARTS[part].about}</span>
            </span>
            {spareBytes > 0 && (
              <Button
                small
                aria-label={`Free ${bytesLabel(spareBytes)}: ${PARTS[part].name}`}
                onClick={() => setCleaning(part)}
              >
                Free {bytesLabel(spareBytes)}
              </Button>
            )}
            <span className="disk-size">{bytesLabel(bytes)}</span>
          </li>
        ))}
      </ul>
      {cleaning && (
        <Confirm
          title={`Clean up ${PARTS[cleaning].name.toLowerCase()}?`}
          verb="Delete"
          action={() => request("disk.clean", { part: cleaning }).finally(reload)}
          onClose={() => setCleaning(undefined)}
        >
          {PARTS[cleaning].loss}
        </Confirm>
      )}
    </Section>
  );
}
