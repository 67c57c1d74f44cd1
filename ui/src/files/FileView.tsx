import { Copy, Ellipsis, FilePen, MessageSquarePlus, Undo2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { request } from "../api/client";
import type { TextFormat } from "../api/protocol";
import { Button, IconButton, Loading, Menu, MenuItem } from "../components";
import { attach, focusComposer } from "../drafts/store";
import { openInEditor } from "../lib/editor";
import { showShortcut } from "../lib/keys";
import { runCommand, type Command } from "../shell/command";
import { showChat } from "../shell/layout";
import type { FileLocation } from "../shell/openFile";
import { SHORTCUTS } from "../shell/shortcuts";
import { useShownFileCommands } from "./commands";
import { ConflictDialog } from "./ConflictDialog";
import { DiscardDialog } from "./DiscardDialog";
import { Editor, type EditorHandle } from "./Editor";
import { FileNotices } from "./FileNotices";
import { NoText } from "./NoText";
import { closeFile, getUnsaved, keyOf, showFile, type FileRef } from "./store";
import { useEditedFile } from "./useEditedFile";

const ENCODINGS = { utf8: "", utf8_bom: "UTF-8 with BOM", utf16_le: "UTF-16", utf16_be: "UTF-16" };
const LINE_ENDINGS = { lf: "", crlf: "CRLF", cr: "CR" };

function formatLabel({ encoding, lineEnding }: TextFormat): string {
  return [ENCODINGS[encoding], LINE_ENDINGS[lineEnding]].filter(Boolean).join(" · ");
}

export interface FileViewProps {
  file: FileRef;
  /** The draft that takes attached lines. */
  draftKey: string;
  /** Whether that draft's chat works in another copy, where the relative path means another file. */
  isElsewhere: boolean;
  jump?: FileLocation;
  onJumped: () => void;
  onRetry: () => void;
}

/** The last line that was jumped to. */
function useWantedLine(jump: FileLocation | undefined) {
  const [line, setLine] = useState(jump?.line ?? undefined);
  if (jump?.line && jump.line !== line) setLine(jump.line);
  return line;
}

export function FileView({ file, draftKey, isElsewhere, jump, onJumped, onRetry }: FileViewProps) {
  const { scope, copy, path } = file;
  const line = useWantedLine(jump);
  const edited = useEditedFile(file, line);
  const { disk, unsaved, saving, conflict } = edited;
  const content = disk.onDisk?.content;
  const editor = useRef<EditorHandle>(null);
  const [isDiscarding, setDiscarding] = useState(false);

  // A symlink or an absolute path gives way to the file's own, so that no file has two tabs.
  const realPath = disk.onDisk?.path ?? path;
  useEffect(() => {
    if (realPath === file.path || getUnsaved(file)) return;
    showFile({ ...file, path: realPath });
    closeFile(file);
  }, [file, realPath]);

  const isOutside = path.startsWith("/");
  const fullPath = isOutside ? path : `${copy.root}/${path}`;
  const readOnly = !unsaved && content?.type === "read_only" ? content : undefined;
  const text = unsaved?.text ?? (content && "text" in content ? content.text : undefined);

  async function attachLines() {
    const lines = editor.current?.selectedLines();
    if (!lines) return;
    const excerpt = { ...lines, path: isElsewhere ? fullPath : path, isUnsaved: Boolean(unsaved) };
    const params = { ...scope, excerpt, unsavedText: unsaved?.text };
    attach(draftKey, await request("file.attachExcerpt", params));
    showChat();
    focusComposer();
  }
  const attachCommand: Command = {
    title: "Attach the selected lines to the message",
    shortcut: SHORTCUTS.attachLines,
    run: attachLines,
  };
  const editorCommand: Command = {
    title: "Open this file in your editor",
    run: () => openInEditor(scope.project, fullPath, editor.current?.cursorLine()),
  };
  const copyCommand: Command = {
    title: "Copy the file’s path",
    run: () => navigator.clipboard.writeText(path),
  };

  useEffect(() => {
    const commands = [
      { title: "Save the file", shortcut: SHORTCUTS.save, run: () => edited.save() },
      ...(text === undefined ? [] : [attachCommand]),
      ...(copy.location ? [] : [editorCommand]),
      copyCommand,
    ];
    useShownFileCommands.setState({ commands });
    return () => useShownFileCommands.setState({ commands: [] });
  });

  const firstLine = readOnly?.firstLine ?? 1;
  const editorId = `${keyOf(file)} ${readOnly?.reason} ${firstLine}`;
  const hasArrived = disk.line === line && realPath === path;
  return (
    <>
      <div className="file-bar row">
        <span className="mono truncate" title={fullPath}>
          {path}
        </span>
        <span className="muted small truncate grow">
          {isOutside && disk.onDisk && "Outside this folder "}
          {content?.type === "text" && formatLabel(content.format)}
        </span>
        {unsaved && (
          <Button
            small
            variant="primary"
            title={showShortcut(SHORTCUTS.save)}
            busy={saving.busy}
            onClick={() => edited.save()}
          >
            Save
          </Button>
        )}
        {text !== undefined && (
          <IconButton
            icon={MessageSquarePlus}
            label={attachCommand.title}
            title={`${attachCommand.title} (${showShortcut(SHORTCUTS.attachLines)})`}
            onClick={() => runCommand(attachCommand)}
          />
        )}
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label="Actions for the file" />}>
          {!copy.location && (
            <MenuItem icon={FilePen} onSelect={() => runCommand(editorCommand)}>
              Open in your editor
            </MenuItem>
          )}
          <MenuItem icon={Copy} onSelect={() => runCommand(copyCommand)}>
            Copy the path
          </MenuItem>
          <MenuItem icon={Undo2} disabled={!unsaved} onSelect={() => setDiscarding(true)}>
            Discard my edits…
          </MenuItem>
        </Menu>
      </div>
      <FileNotices
        file={edited}
        onRetry={() => {
          onRetry();
          disk.reload();
        }}
      />
      {text !== undefined && (
        <Editor
          key={editorId}
          id={editorId}
          ref={editor}
          path={path}
          text={text}
          isReadOnly={Boolean(readOnly)}
          isHighlighted={readOnly?.reason !== "long_lines" && readOnly?.reason !== "partial"}
          firstLine={firstLine}
          jump={hasArrived ? jump : undefined}
          onJumped={onJumped}
          onChange={edited.edit}
        />
      )}
      {text === undefined && disk.onDisk && (
        <NoText file={disk.onDisk} onCreate={() => edited.save({ text: "", version: null })} />
      )}
      {text === undefined && !disk.onDisk && !disk.failure && (
        <div className="empty-state">
          <Loading>Reading the file…</Loading>
        </div>
      )}
      {conflict && <ConflictDialog conflict={conflict} file={edited} />}
      {isDiscarding && (
        <DiscardDialog
          path={path}
          onDiscard={edited.discard}
          onClose={() => setDiscarding(false)}
        />
      )}
    </>
  );
}
