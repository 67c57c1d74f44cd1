import { CircleX, FileText, Repeat, Sparkles, SquareTerminal, X } from "lucide-react";
import { useState } from "react";
import type { Attachment, SourcePlace } from "../api/protocol";
import { PickChip } from "../browser";
import { Chip, IconButton, Picture, SourceDialog } from "../components";
import { baseName, count } from "../lib/words";
import { ProofChip } from "../proofs/ProofChip";

interface ChipProps {
  project: string;
  onRemove?: () => void;
}

interface SourceChipProps extends ChipProps, Omit<Parameters<typeof Chip>[0], "onOpen"> {
  place: SourcePlace | null;
}

function SourceChip({ project, place, ...chip }: SourceChipProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Chip {...chip} onOpen={place ? () => setOpen(true) : undefined} />
      {open && place && (
        <SourceDialog project={project} place={place} onClose={() => setOpen(false)} />
      )}
    </>
  );
}

export function FileChip({ path, ...rest }: ChipProps & { path: string }) {
  const place = { path, line: null };
  return <SourceChip icon={FileText} label={baseName(path)} title={path} place={place} {...rest} />;
}

interface AttachmentChipsProps {
  project: string;
  attachments: Attachment[];
  /** With `onChange`, each attachment can be removed. */
  onChange?: (attachments: Attachment[]) => void;
}

export function AttachmentChips({ project, attachments, onChange }: AttachmentChipsProps) {
  return attachments.map((attachment, index) => (
    <AttachmentChip
      key={index}
      attachment={attachment}
      project={project}
      onChange={onChange && ((changed) => onChange(attachments.with(index, changed)))}
      onRemove={onChange && (() => onChange(attachments.toSpliced(index, 1)))}
    />
  ));
}

interface AttachmentChipProps extends ChipProps {
  attachment: Attachment;
  onChange?: (attachment: Attachment) => void;
}

function AttachmentChip({ attachment, onChange, ...rest }: AttachmentChipProps) {
  switch (attachment.type) {
    case "file":
      return <FileChip path={attachment.path} {...rest} />;
    case "pick":
      return (
        <PickChip
          pick={attachment.pick}
          onChange={onChange && ((pick) => onChange({ ...attachment, pick }))}
          {...rest}
        />
      );
    case "proof":
      return <ProofChip report={attachment.report} onRemove={rest.onRemove} />;
    case "instruction":
      return <Chip icon={Sparkles} label={attachment.name} title={attachment.text} />;
    case "hook_context": {
      const title = `${attachment.command}\n\n${attachment.text}`;
      if (attachment.failed) return <Chip icon={CircleX} label="A hook failed" title={title} />;
      return <Chip icon={Sparkles} label="From a hook" title={title} />;
    }
    case "loop": {
      const { name, status } = attachment.run;
      const label = status.type === "running" ? `Loop ${name}` : `Left the loop ${name}`;
      return <Chip icon={Repeat} label={label} />;
    }
    case "terminal": {
      const label = `Terminal, ${count(attachment.text.split("\n").length, "line")}`;
      return (
        <Chip
          icon={SquareTerminal}
          label={label}
          title={attachment.text}
          onRemove={rest.onRemove}
        />
      );
    }
    case "console": {
      const { text, source } = attachment.entry;
      return <SourceChip icon={CircleX} label={text} title={text} place={source} {...rest} />;
    }
    case "image":
      return (
        <span className="attached-image">
          <Picture image={attachment.image} alt="Attached picture" />
          {rest.onRemove && (
            <IconButton small icon={X} label="Remove the picture" onClick={rest.onRemove} />
          )}
        </span>
      );
  }
}
