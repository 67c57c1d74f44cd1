import { Binary, FileX } from "lucide-react";
import type { OpenedFile } from "../api/protocol";
import { Button, EmptyState } from "../components";
import { baseName, bytesLabel } from "../lib/words";

/** A picture, a binary file, or a file that is not there. */
export function NoText({ file, onCreate }: { file: OpenedFile; onCreate: () => void }) {
  const { path, size, content } = file;
  if (content.type === "picture") {
    const { mediaType, base64, width, height } = content;
    return (
      <figure className="file-picture">
        <img src={`data:${mediaType};base64,${base64}`} alt={baseName(path)} />
        <figcaption className="muted small">
          {width} × {height} · {bytesLabel(size)}
        </figcaption>
      </figure>
    );
  }
  if (content.type === "binary") {
    return (
      <EmptyState icon={Binary} title={`A binary file of ${bytesLabel(size)}`}>
        {content.cause ? `It cannot be shown: ${content.cause}.` : "It has no text to show."} Open
        it in a program for its kind, or ask the agent what it holds.
      </EmptyState>
    );
  }
  const create = <Button onClick={onCreate}>Create it</Button>;
  return (
    <EmptyState icon={FileX} title="There is no such file" actions={create}>
      {path} was moved or deleted, or is not in this copy of the project.
    </EmptyState>
  );
}
