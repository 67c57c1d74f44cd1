import {
  CircleX,
  FileText,
  FileWarning,
  Quote,
  Repeat,
  Sparkles,
  SquareTerminal,
  TextQuote,
  X,
} from "lucide-react";
import { use, useState } from "react";
import type { AttachedDocument, Attachment, Excerpt } from "../api/protocol";
import { PickChip } from "../browser";
import {
  Chip,
  CodeView,
  Dialog,
  FileLinksContext,
  IconButton,
  Notice,
  Picture,
} from "../components";
import type { FilePlace } from "../lib/filePlace";
import { baseName, count } from "../lib/words";
import { ProofChip } from "../proofs/ProofChip";

const EXCERPT_PREVIEW_LETTERS = 600;

interface ChipProps {
  onRemove?: () => void;
}

interface SourceChipProps extends Omit<Parameters<typeof Chip>[0], "onOpen"> {
  place?: FilePlace;
}

function SourceChip({ place, ...chip }: SourceChipProps) {
  const links = use(FileLinksContext);
  return <Chip {...chip} onOpen={place && links && (() => links.open(place))} />;
}

export function FileChip({ path, onRemove }: ChipProps & { path: string }) {
  const label = baseName(path);
  return (
    <SourceChip icon={FileText} label={label} title={path} place={{ path }} onRemove={onRemove} />
  );
}

function ExcerptChip({ excerpt, onRemove }: ChipProps & { excerpt: Excerpt }) {
  const { path, firstLine, lastLine, text } = excerpt;
  const lines = firstLine === lastLine ? firstLine : `${firstLine}-${lastLine}`;
  const more = text.length > EXCERPT_PREVIEW_LETTERS ? "…" : "";
  return (
    <SourceChip
      icon={TextQuote}
      label={`${baseName(path)}:${lines}`}
      title={`${path}\n\n${text.slice(0, EXCERPT_PREVIEW_LETTERS)}${more}`}
      place={{ path, line: firstLine, endLine: lastLine }}
      onRemove={onRemove}
    />
  );
}

/** Opens the text that the model gets. */
function DocumentChip({ document, onRemove }: ChipProps & { document: AttachedDocument }) {
  const { name, text, omitted } = document;
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Chip
        icon={omitted ? FileWarning : FileText}
        label={omitted ? `${name} (in part)` : name}
        title={omitted ?? name}
        onOpen={() => setOpen(true)}
        onRemove={onRemove}
      />
      {isOpen && (
        <Dialog wide title={name} onClose={() => setOpen(false)}>
          <div className="stack">
            {omitted && <Notice>{omitted}</Notice>}
            <CodeView code={text} />
          </div>
        </Dialog>
      )}
    </>
  );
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
  project: string;
  attachment: Attachment;
  onChange?: (attachment: Attachment) => void;
}

function AttachmentChip({ project, attachment, onChange, ...rest }: AttachmentChipProps) {
  switch (attachment.type) {
    case "file":
      return <FileChip path={attachment.path} {...rest} />;
    case "excerpt":
      return <ExcerptChip excerpt={attachment.excerpt} {...rest} />;
    case "document":
      return <DocumentChip document={attachment.document} {...rest} />;
    case "pick":
      return (
        <PickChip
          project={project}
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
    case "quote":
      return (
        <Chip
          icon={Quote}
          label={attachment.source}
          title={attachment.text}
          onRemove={rest.onRemove}
        />
      );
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
      const place = source ? { path: source.path, line: source.line ?? undefined } : undefined;
      return <SourceChip icon={CircleX} label={text} title={text} place={place} {...rest} />;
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
