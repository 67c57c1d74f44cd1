import type { ReactNode } from "react";
import { Button, Notice } from "../../components";
import { useAction } from "../../lib/useAction";
import { dropSearch, type NamedProof } from "./store";

/** What a search is doing, and a way to stop it. */
export function Progress({ proof, children }: { proof: NamedProof; children: ReactNode }) {
  const { run, busy, failure } = useAction();
  return (
    <>
      <div className="row">
        <div className="muted grow">{children}</div>
        <Button small busy={busy} onClick={() => run(() => dropSearch(proof))}>
          Stop
        </Button>
      </div>
      {failure && <Notice tone="bad">{failure.message}</Notice>}
    </>
  );
}
