import { useEffect, useState } from "react";
import { Boundary, onFirstUse } from "../components";
import { Divider } from "../shell/Divider";
import { DRAWER_ID } from "./actions";
import { DEFAULT_SHARE, followTerminals, useDrawer, useTerminals } from "./store";
import "./drawer.css";

const Terminals = onFirstUse(async () => (await import("./Terminals")).Terminals);

const RANGE = { min: 15, max: 85, step: 3, initial: DEFAULT_SHARE };

/** Once it has been seen it stays in the page, so that its terminals keep their place. */
export function TerminalDrawer({ project }: { project: string }) {
  const { isOpen, share } = useDrawer();
  const hasContent = useTerminals((it) => it.tabs.length > 0 || it.isOpening || !!it.failure);
  const isShown = isOpen && hasContent;
  const [wasShown, setWasShown] = useState(false);
  if (isShown && !wasShown) setWasShown(true);

  useEffect(() => followTerminals(project), [project]);

  if (!wasShown) return null;
  return (
    <>
      {isShown && (
        <Divider
          horizontal
          label="Height of the terminal"
          value={share}
          range={RANGE}
          valueAt={(y, height) => (100 * y) / height}
          onChange={(share) => useDrawer.setState({ share })}
        />
      )}
      <section
        id={DRAWER_ID}
        className="terminal-drawer"
        aria-label="Terminal"
        style={{ height: `${share}%` }}
        hidden={!isShown}
      >
        <Boundary>
          <Terminals />
        </Boundary>
      </section>
    </>
  );
}
