// Guests: other agents, which are chosen like a model.

import { Download } from "lucide-react";
import { useEffect, useState } from "react";
import { request } from "../api/client";
import type { MissingAdapter } from "../api/protocol";
import { Button, Notice, reportError } from "../components";
import { useAction } from "../lib/useAction";
import { findProviders, useModels } from "./store";

export function isGuest(model: string | null | undefined): boolean {
  return model?.startsWith("acp/") ?? false;
}

/** Reloads with each search for providers. */
export function useMissingAdapters(): MissingAdapter[] {
  const [missing, setMissing] = useState<MissingAdapter[]>([]);
  const providers = useModels((state) => state.providers);
  useEffect(() => void request("guest.missing", {}).then(setMissing, reportError), [providers]);
  return missing;
}

function AdapterOffer({ adapter }: { adapter: MissingAdapter }) {
  const { run, busy, failure } = useAction();
  const install = () => request("guest.install", { name: adapter.name }).then(findProviders);
  return (
    <>
      <div className="row">
        <p className="grow muted small">
          {adapter.title} is installed, and can work here with its own sign-in. It needs{" "}
          <code>{adapter.package}</code> from npm, a few hundred MB.
        </p>
        <Button small icon={Download} busy={busy} onClick={() => run(install)}>
          Install the {adapter.title} adapter
        </Button>
      </div>
      {failure && <Notice tone="bad">{failure.message}</Notice>}
    </>
  );
}

export function AdapterOffers() {
  return useMissingAdapters().map((it) => <AdapterOffer key={it.name} adapter={it} />);
}

/** What is different in a chat that a guest works. */
export function GuestLimits({ model }: { model: string }) {
  return (
    <details className="guest-limits muted small">
      <summary>{model} is another agent. What Porthole cannot do for it</summary>
      <ul>
        <li>
          Your rules and approvals judge only the calls that it asks about, and those of Porthole’s
          browser. The sandbox holds for all of them, and no approval widens it.
        </li>
        <li>Its commands can read its own sign-in, and get no secrets of .env files.</li>
        <li>Porthole cannot count its tokens or cost, compact its context, or run a loop in it.</li>
        <li>It has its own tools, skills and MCP servers in place of Porthole’s.</li>
        <li>After an undo of the conversation, it starts afresh from a shortened transcript.</li>
      </ul>
    </details>
  );
}
