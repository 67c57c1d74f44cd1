import { CircleAlert, CircleCheck, RotateCw } from "lucide-react";
import type { KeySource, Provider } from "../api/protocol";
import { Button, Loading, Message, Notice, reportError } from "../components";
import { count } from "../lib/words";
import { CHATGPT, ChatGptOffer, ManageUsageButton } from "./ChatGptOffer";
import { ConnectForm } from "./ConnectForm";
import { AdapterOffers } from "./guests";
import { OfflineOffer } from "./OfflineOffer";
import { disconnectProvider, findProviders, useModels } from "./store";

function describeKey(key: KeySource): string | undefined {
  switch (key.type) {
    case "none":
      return undefined;
    case "environment":
      return `API key from ${key.variable}`;
    case "config":
      return "API key from the config";
    case "keyring":
      return "API key in the keyring";
    case "file":
      return "API key in a private file";
    case "account":
      return key.email ? `Signed in as ${key.email}` : "Signed in";
    case "cloud":
      return `Signed in through ${key.name}`;
  }
}

function ProviderRow({
  provider: { id, name, baseUrl, key, state, models },
}: {
  provider: Provider;
}) {
  const failure = state.type === "failed" && state.message;
  const facts =
    id === "acp"
      ? models.map((model) => model.id)
      : [count(models.length, "model"), key.type !== "account" && baseUrl, describeKey(key)];
  return (
    <li className="row">
      {failure ? (
        <CircleAlert size={16} className="bad" role="img" aria-label="Failed" />
      ) : (
        <CircleCheck size={16} className="good" role="img" aria-label="Ready" />
      )}
      <span className="grow">
        {name}
        <span className="menu-detail">
          <Message>{failure || facts.filter(Boolean).join(" · ")}</Message>
        </span>
      </span>
      {key.type === "account" && (
        <>
          <ManageUsageButton />
          <Button small onClick={() => void disconnectProvider(id).catch(reportError)}>
            Sign out
          </Button>
        </>
      )}
      {(key.type === "keyring" || key.type === "file") && (
        <Button small onClick={() => void disconnectProvider(id).catch(reportError)}>
          Remove the API key
        </Button>
      )}
    </li>
  );
}

/** The providers that were found, and a form for one more. */
export function Providers() {
  const { providers, searching, problem } = useModels();
  if (!providers && !problem) return <Loading>Looking for local servers and API keys…</Loading>;
  const found = providers?.filter(({ state }) => state.type !== "not_set_up") ?? [];
  const absent =
    providers?.filter(({ local, state }) => local && state.type === "not_set_up") ?? [];
  const chatGpt = providers?.find(({ id }) => id === CHATGPT);

  return (
    <div className="stack">
      {problem && <Notice tone="bad">{problem.message}</Notice>}
      {found.length > 0 && (
        <ul className="card divided" aria-label="Providers">
          {found.map((provider) => (
            <ProviderRow key={provider.id} provider={provider} />
          ))}
        </ul>
      )}
      <div className="row">
        <p className="grow muted small">
          {found.length === 0 && !problem && "No model was found. "}
          {absent.length > 0 && `Not running: ${absent.map(({ name }) => name).join(", ")}.`}
        </p>
        <Button
          small
          variant="quiet"
          icon={RotateCw}
          busy={searching}
          onClick={() => void findProviders()}
        >
          Look again
        </Button>
      </div>
      {chatGpt && <ChatGptOffer provider={chatGpt} />}
      <AdapterOffers />
      <ConnectForm providers={providers ?? []} />
      <OfflineOffer />
    </div>
  );
}
