import { X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { IconButton } from "../components";
import { baseName } from "../lib/words";
import { DiscardDialog } from "./DiscardDialog";
import { closeFile, keyOf, showFile, useUnsaved, type FileRef } from "./store";

interface FileTabProps {
  file: FileRef;
  label: string;
  isActive: boolean;
}

function FileTab({ file, label, isActive }: FileTabProps) {
  const isUnsaved = useUnsaved(({ files }) => keyOf(file) in files);
  const [isAsking, setAsking] = useState(false);
  const tab = useRef<HTMLLIElement>(null);

  useEffect(() => {
    if (isActive) tab.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isActive, isUnsaved]);

  return (
    <li className="file-tab" ref={tab}>
      <button
        type="button"
        title={file.path}
        aria-current={isActive}
        onClick={() => showFile(file)}
      >
        {label}
        {isUnsaved && <span className="file-unsaved" role="img" aria-label="unsaved" />}
      </button>
      <IconButton
        small
        icon={X}
        label={`Close ${label}`}
        onClick={() => (isUnsaved ? setAsking(true) : closeFile(file))}
      />
      {isAsking && (
        <DiscardDialog
          path={file.path}
          onDiscard={() => closeFile(file)}
          onClose={() => setAsking(false)}
        />
      )}
    </li>
  );
}

export function FileTabs({ files, active }: { files: FileRef[]; active?: string }) {
  /** Two files of one name are told apart by their folders. */
  function labelOf(path: string): string {
    const namesakes = files.filter((file) => baseName(file.path) === baseName(path));
    return namesakes.length > 1 ? path.split("/").slice(-2).join("/") : baseName(path);
  }
  return (
    <ul className="file-tabs grow" aria-label="Open files">
      {files.map((file) => (
        <FileTab
          key={file.path}
          file={file}
          label={labelOf(file.path)}
          isActive={file.path === active}
        />
      ))}
    </ul>
  );
}
