import { MousePointer2 } from "lucide-react";
import { useEffect, useState } from "react";
import { subscribe } from "../api/client";
import type { DesktopHold } from "../api/protocol";
import "./desktop.css";

export function DesktopBanner() {
  const [hold, setHold] = useState<DesktopHold | null>(null);
  useEffect(() => {
    return subscribe({ type: "desktop" }, (update) => {
      if (update.type === "desktop") setHold(update.hold);
    });
  }, []);
  if (!hold) return null;
  return (
    <div className="desktop-banner row" role="alert">
      <MousePointer2 size={16} />
      <strong>The agent has your mouse and keyboard.</strong>
      {hold.howToStop}
    </div>
  );
}
