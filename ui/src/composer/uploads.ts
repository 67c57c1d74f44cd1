import { request } from "../api/client";
import type { Attachment } from "../api/protocol";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp", "image/gif"];
const MAX_MEGABYTES = 20;

function toBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^data:[^,]*,?/, ""));
    reader.onerror = () =>
      reject(new Error(`${file.name} could not be read. If it is a folder, attach its files.`));
    reader.readAsDataURL(file);
  });
}

export async function toAttachment(file: File): Promise<Attachment> {
  const { name, size } = file;
  if (size > MAX_MEGABYTES * 2 ** 20) {
    throw new Error(
      `${name} is over ${MAX_MEGABYTES} MB. Attach a smaller file, or put it in the project and tell the agent its path.`,
    );
  }
  return request("file.attachUpload", { name, base64: await toBase64(file) });
}

/** WebKitGTK leaves pictures out of a paste event, but lets its handler read the clipboard. */
export async function readClipboardImages(): Promise<File[]> {
  const files: File[] = [];
  for (const item of await navigator.clipboard.read()) {
    const type = item.types.find((type) => IMAGE_TYPES.includes(type));
    if (type) files.push(new File([await item.getType(type)], "The picture", { type }));
  }
  return files;
}
