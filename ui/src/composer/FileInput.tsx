import { Paperclip } from "lucide-react";
import { useRef, type ClipboardEvent, type DragEvent } from "react";
import type { Attachment, Image } from "../api/protocol";
import { IconButton } from "../components";
import { toProblem } from "../lib/problem";
import { useAction } from "../lib/useAction";
import { readClipboardImages, toAttachment } from "./uploads";

export function AttachButton({ onFiles }: { onFiles: (files: File[]) => void }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton
        icon={Paperclip}
        label="Attach a picture, PDF or text file"
        onClick={() => input.current?.click()}
      />
      <input
        ref={input}
        type="file"
        hidden
        multiple
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}

/** Takes files that are chosen, or pasted or dropped on the element that has its handlers. */
export function useFileInput(onAttach: (attachment: Attachment) => void) {
  const { run, ...state } = useAction();

  function add(files: File[] | Promise<File[]>) {
    run(async () => {
      // One file that cannot be attached does not keep the others out.
      const failures: string[] = [];
      for (const file of await files) {
        await toAttachment(file).then(onAttach, (error) => failures.push(toProblem(error).message));
      }
      if (failures.length > 0) throw new Error(failures.join("\n"));
    });
  }

  function addStored(image: Promise<Image>) {
    run(async () => onAttach({ type: "image", image: await image }));
  }

  function onPaste(event: ClipboardEvent) {
    const { files, types } = event.clipboardData;
    // A copy from a spreadsheet holds both text and a picture of it. One from a file manager holds
    // files, and their names as text.
    const hasDocuments = [...files].some(({ type }) => !type.startsWith("image/"));
    if (types.includes("text/plain") && !hasDocuments) return;
    event.preventDefault();
    add(files.length > 0 ? [...files] : readClipboardImages());
  }

  function onDrop(event: DragEvent) {
    if (event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    add([...event.dataTransfer.files]);
  }

  return { ...state, add, addStored, handlers: { onPaste, onDrop } };
}
