import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Answer } from "../api/protocol";
import "./asks.css";

/** What each kind of ask gets from its card. */ import type { Unsent } from "./unsent";

export interface Answering {
  /** `onAnswered` is called once the engine has taken the answer. */
  answer: (answer: Answer, onAnswered?: () => void) => void;
  busy: boolean;
  unsent: Unsent;
  setUnsent: (change: Unsent) => void;
}

interface AskFrameProps {
  icon: LucideIcon;
  title: string;
  badge?: ReactNode;
  children: ReactNode;
}

/** The frame is announced to screen readers, but never takes the focus: the user may be typing. */
export function AskFrame({ icon: Icon, title, badge, children }: AskFrameProps) {
  return (
    <div className="ask stack" role="group" aria-label={title}>
      <div className="ask-title row">
        <Icon size={16} />
        <strong className="grow" role="status">
          {title}
        </strong>
        {badge}
      </div>
      {children}
    </div>
  );
}
