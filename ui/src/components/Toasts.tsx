import { createPortal } from "react-dom";
import { create } from "zustand";
import { toProblem } from "../lib/problem";
import { useOpenDialogs } from "./Dialog";
import { Notice } from "./Notice";

const SHOWN_MS = 12_000;

interface Toast {
  message: string;
  tone?: "bad";
}

const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

function dismiss(message: string) {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((it) => it.message !== message) }));
}

/** Shows a toast, for an action with no other place to show its result. */
export function report(message: string, tone?: Toast["tone"]) {
  dismiss(message);
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts, { message, tone }] }));
  setTimeout(() => dismiss(message), SHOWN_MS);
}

export function reportError(error: unknown) {
  report(toProblem(error).message, "bad");
}

export function Toasts() {
  const toasts = useToasts((state) => state.toasts);
  // All that is outside a modal dialog lies behind it, and cannot be reached.
  const dialog = useOpenDialogs((dialogs) => dialogs.at(-1));
  const list = (
    <div className="toasts stack">
      {toasts.map(({ message, tone }) => (
        <Notice key={message} tone={tone} onDismiss={() => dismiss(message)}>
          {message}
        </Notice>
      ))}
    </div>
  );
  return dialog ? createPortal(list, dialog) : list;
}
