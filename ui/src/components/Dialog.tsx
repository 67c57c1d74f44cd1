import clsx from "clsx";
import { X } from "lucide-react";
import { useLayoutEffect, useRef, type MouseEvent, type ReactNode } from "react";
import { create } from "zustand";
import { IconButton } from "./Button";
import { FileLinksContext } from "./FileLink";

interface DialogProps {
  title: string;
  onClose: () => void;
  wide?: boolean;
  /** Leaves out the heading and the padding. */
  bare?: boolean;
  footer?: ReactNode;
  children: ReactNode;
}

/** The topmost is the last. */
export const useOpenDialogs = create<HTMLDialogElement[]>(() => []);

/** A modal that is open while it is mounted. The element with `data-autofocus` gets the focus. */
export function Dialog({ title, onClose, wide, bare, footer, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const hasHadFirstClick = useRef(false);

  // The second half of the double click that opened the dialog must not answer or close it.
  function ignoreOpeningClick(event: MouseEvent) {
    if (event.detail === 1) hasHadFirstClick.current = true;
    if (event.detail <= 1 || hasHadFirstClick.current) return;
    event.preventDefault();
    event.stopPropagation();
  }

  useLayoutEffect(() => {
    const dialog = ref.current;
    if (!dialog) return;
    dialog.showModal();
    dialog.querySelector<HTMLElement>("[data-autofocus]")?.focus();
    useOpenDialogs.setState((open) => [...open, dialog], true);
    return () => {
      useOpenDialogs.setState((open) => open.filter((other) => other !== dialog), true);
      // Closing it, and not only removing it, gives the focus back to where it was.
      dialog.close();
    };
  }, []);

  return (
    <dialog
      ref={ref}
      className={clsx("dialog", wide && "dialog-wide")}
      aria-label={title}
      onCancel={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onClose();
      }}
      onMouseDownCapture={ignoreOpeningClick}
      onClickCapture={ignoreOpeningClick}
      onMouseDown={(event) => {
        const isOnBackdrop = event.target === event.currentTarget;
        if (isOnBackdrop) onClose();
      }}
    >
      {!bare && (
        <div className="dialog-header row">
          <h2 className="grow truncate">{title}</h2>
          <IconButton icon={X} label="Close" onClick={onClose} />
        </div>
      )}
      {/* A file would open behind the dialog, so names in it are no links. */}
      <FileLinksContext value={undefined}>
        {bare ? children : <div className="dialog-body">{children}</div>}
      </FileLinksContext>
      {footer && <div className="dialog-footer row">{footer}</div>}
    </dialog>
  );
}
