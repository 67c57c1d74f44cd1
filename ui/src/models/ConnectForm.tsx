import { useState, type FormEvent } from "react";
import { create } from "zustand";
import type { Provider, ProviderAccount } from "../api/protocol";
import { Button, Message, Notice } from "../components";
import { useAction } from "../lib/useAction";
import { ACCOUNT_FORMS } from "./accounts";
import { CHATGPT } from "./ChatGptOffer";
import { connectProvider } from "./store";

/** The choice of a server that Porthole does not know. No provider has an empty id. */
const OTHER = "";

const EMPTY = { name: "", baseUrl: "", key: "" };

interface Typed {
  chosen?: string;
  fields: typeof EMPTY;
  account: ProviderAccount;
}

/** It outlives the form, and stays in memory because it can hold an API key. */
const useTyped = create<Typed>(() => ({ fields: EMPTY, account: {} }));

/** `custom`, or the first of `custom-2` and so on that is not another server's. */
function nameFor(baseUrl: string, providers: Provider[]): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? "custom" : `custom-${number}`;
    if (!providers.some((other) => other.id === name && other.baseUrl !== baseUrl)) return name;
  }
}

export function ConnectForm({ providers }: { providers: Provider[] }) {
  const hosted = providers.filter(({ id, local }) => !local && id !== CHATGPT);
  const [suggested] = useState(hosted.find(({ state }) => state.type !== "ready")?.id ?? OTHER);
  const { chosen = suggested, fields, account } = useTyped();
  // The provider is kept with what was typed for it, since the suggestion can change.
  const change = (typed: Partial<Typed>) => useTyped.setState({ chosen, ...typed });
  const [wasRefused, setWasRefused] = useState(false);
  const { run, busy, failure, dismiss } = useAction();
  const isOther = chosen === OTHER;
  const [key, baseUrl] = [fields.key.trim(), fields.baseUrl.trim()];
  const usualName = nameFor(baseUrl, providers);
  const form = ACCOUNT_FORMS[chosen];
  const accountFields = form && (!form.rare || wasRefused) ? form.fields : [];
  const isComplete = isOther ? baseUrl : key || form?.withoutKey;

  const bind = (field: keyof typeof fields) => ({
    className: "input",
    spellCheck: false,
    autoComplete: "off",
    value: fields[field],
    onChange: ({ target }: { target: HTMLInputElement }) =>
      change({ fields: { ...fields, [field]: target.value } }),
  });

  function connect(event: FormEvent) {
    event.preventDefault();
    const server = isOther
      ? { id: fields.name.trim() || usualName, baseUrl }
      : { id: chosen, account };
    run(async () => {
      await connectProvider({ ...server, key: key || null }).catch((error: unknown) => {
        setWasRefused(true);
        throw error;
      });
      setWasRefused(false);
      change({ fields: EMPTY, account: {} });
    });
  }

  return (
    <form className="stack" aria-label="Connect a model" onSubmit={connect}>
      <div className="fields">
        <label className="field field-narrow">
          Provider
          <select
            className="input"
            value={chosen}
            onChange={({ target }) => {
              // A key that was meant for one provider must not go to another.
              change({ chosen: target.value, fields: { ...fields, key: "" }, account: {} });
              setWasRefused(false);
              dismiss();
            }}
          >
            {hosted.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
            <option value={OTHER}>Another server</option>
          </select>
        </label>
        {isOther && (
          <>
            <label className="field field-wide">
              Base URL
              <input {...bind("baseUrl")} placeholder="http://localhost:8000/v1" />
            </label>
            <label className="field field-narrow">
              Name
              <input {...bind("name")} placeholder={usualName} />
            </label>
          </>
        )}
        {accountFields.map(({ part, label, placeholder }) => (
          <label key={part} className="field field-narrow">
            {label}
            <input
              className="input"
              spellCheck={false}
              placeholder={placeholder}
              value={account[part] ?? ""}
              onChange={({ target }) => change({ account: { ...account, [part]: target.value } })}
            />
          </label>
        ))}
        {!form?.keyless && (
          <label className="field">
            API key
            <input
              {...bind("key")}
              type="password"
              placeholder={
                isOther ? "If it needs one" : form?.withoutKey ? "Optional" : "Paste it here"
              }
            />
          </label>
        )}
        <Button type="submit" busy={busy} disabled={!isComplete}>
          Test and connect
        </Button>
      </div>
      {failure && <Notice tone="bad">{failure.message}</Notice>}
      <p className="muted small">
        {!form?.keyless &&
          "A valid API key is saved in the system keyring, or else in a file that only you can read. "}
        {form?.withoutKey && <Message>{form.withoutKey}</Message>}
      </p>
    </form>
  );
}
