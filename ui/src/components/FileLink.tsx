import { createContext, use, useEffect, useState, type ReactNode } from "react";
import { mayBePath, parsePlace, splitAtPaths, type FilePlace } from "../lib/filePlace";

/** The workspace in which the names in some part of the window are meant. */
export interface FileLinks {
  /** The path of the file that a name means, or null where there is none. */
  resolve: (name: string) => Promise<string | null>;
  open: (place: FilePlace) => void;
}

export const FileLinksContext = createContext<FileLinks | undefined>(undefined);

/** Gives a function that opens the place, once it is known to be in a real file. */
export function useFileLink(place: FilePlace | undefined): (() => void) | undefined {
  const links = use(FileLinksContext);
  const [found, setFound] = useState<{ name: string; path: string | null }>();
  const name = place?.path;

  useEffect(() => {
    if (!name) return;
    let isCurrent = true;
    void links?.resolve(name).then((path) => isCurrent && setFound({ name, path }));
    return () => {
      isCurrent = false;
    };
  }, [links, name]);

  const path = found?.name === name ? found?.path : null;
  return path && links ? () => links.open({ ...place, path }) : undefined;
}

interface FileLinkProps {
  /** A path, with or without a line. */
  to: string;
  /** Says that it is a path, so that even a name such as `LICENSE` is looked for. */
  isPath?: boolean;
  children?: ReactNode;
  /** What is shown where there is no such file. It is the children by default. */
  fallback?: ReactNode;
}

export function FileLink({ to, isPath, children = to, fallback = children }: FileLinkProps) {
  const place = parsePlace(to);
  const open = useFileLink(isPath || mayBePath(place.path) ? place : undefined);
  if (!open) return fallback;
  // A button could not wrap with the text, and an address could take the window off its page.
  return (
    <span
      role="link"
      tabIndex={0}
      className="file-link"
      title={`Open ${to}`}
      onClick={open}
      onKeyDown={(event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        open();
      }}
    >
      {children}
    </span>
  );
}

const MAX_LINKS = 200;

/** Text in which each name of a real file is a link. */
export function LinkedText({ text }: { text: string }) {
  const parts = splitAtPaths(text);
  const linked = parts.slice(0, 2 * MAX_LINKS);
  return (
    <>
      {linked.map((part, index) => (index % 2 ? <FileLink key={index} to={part} /> : part))}
      {parts.slice(linked.length).join("")}
    </>
  );
}
