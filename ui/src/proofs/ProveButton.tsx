import { ShieldCheck } from "lucide-react";
import { useState } from "react";
import { createPortal } from "react-dom";
import { request } from "../api/client";
import type { Attachment, Recording } from "../api/protocol";
import { Button, reportError } from "../components";
import { WhyButton } from "./causes/WhyButton";
import { RecordDialog } from "./RecordDialog";

interface ProveButtonProps {
  project: string;
  attachments: Attachment[];
  onAttach: (attachment: Attachment) => void;
}

/** Offers to make a proof of the newest pick, until that has one. */
export function ProveButton({ project, attachments, onAttach }: ProveButtonProps) {
  const [recorded, setRecorded] = useState<Recording>();
  const picked = attachments.findLast((attachment) => attachment.type === "pick");
  const newest = attachments.findLast(({ type }) => type === "pick" || type === "proof");
  if (!picked) return null;
  const { url, selector } = picked.pick;
  return (
    <>
      {newest === picked && !picked.pick.region && (
        <Button
          small
          variant="quiet"
          icon={ShieldCheck}
          title="Make a proof, which the work has to pass"
          onClick={() =>
            void request("proof.recording", { url, selector }).then(setRecorded, reportError)
          }
        >
          Say what it should be
        </Button>
      )}
      {newest === picked && !picked.pick.region && (
        <WhyButton project={project} pick={picked.pick} />
      )}
      {recorded &&
        createPortal(
          <RecordDialog
            project={project}
            pick={picked.pick}
            recorded={recorded}
            onProved={(report) => onAttach({ type: "proof", report })}
            onClose={() => setRecorded(undefined)}
          />,
          document.body,
        )}
    </>
  );
}
