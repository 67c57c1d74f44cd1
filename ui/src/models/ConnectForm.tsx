import { useState, type FormEvent } from "react";
import type { Provider, ProviderAccount } from "../api/protocol";
import { Button, Message, Notice } from "../components";
import { useAction } from "../lib/useAction";
import { ACCOUNT_FORMS } from "./accounts";
import { CHATGPT } from "./ChatGptOffer";
import { connectProvider } from "./store";

/** The choice of a server that Porthole does not know. No provider has an empty id. */
const OTHER = "";

/** `custom`, or the first of `custom-2` and so on that is not another server's. */
function nameFor(baseUrl: string, providers: Provider[]): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? "custom" : `custom-${number}`;
    if (!providers.some((other) => other.id === name && other.baseUrl !== baseUrl)) return name;
  }
}

export function ConnectForm({ providers }: { providers: Provider[] }) {
  const hosted = providers.filter(({ id, local }) => !local && id !== CHATGPT);
  const [chosen, setChosen] = useState(
    hosted.find(({ state }) => state.type !== "ready")?.id ?? OTHER,
  );
  const [fields, setFields] = useState({ name: "", baseUrl: "", key: "" });
  const [account, setAccount] = useState<ProviderAccount>({});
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
      setFields({ ...fields, [field]: target.value }),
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
      setAccount({});
      setFields({ name: "", baseUrl: "", key: "" });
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
              setChosen(target.value);
              // A key that was meant for one provider must not go to another.
              setFields({ ...fields, key: "" });
              setAccount({});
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
              onChange={({ target }) => setAccount({ ...account, [part]: target.value })}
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
