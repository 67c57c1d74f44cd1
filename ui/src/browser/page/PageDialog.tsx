import { FolderOpen } from "lucide-react";
import { use, useEffect, useRef, useState, type ReactNode } from "react";
import type { ChosenFile, PagePrompt } from "../../api/protocol";
import { Button, Notice, TextField } from "../../components";
import { useAction } from "../../lib/useAction";
import { bytesLabel } from "../../lib/words";
import { useBrowser } from "../store";
import { PageTarget, type Target } from "./target";

const MOST_UPLOAD_BYTES = 20_000_000;

export function PageDialog() {
  return <PromptSheet prompt={useBrowser(({ state }) => state?.prompt)} />;
}

/** What the page asks outside its pixels: an alert, a confirmation, a text, files or a login. */
export function PromptSheet({ prompt }: { prompt?: PagePrompt | null }) {
  if (prompt?.type === "dialog") return <ScriptDialog key={prompt.message} {...prompt} />;
  if (prompt?.type === "files") return <FileChooser multiple={prompt.multiple} />;
  if (prompt?.type === "sign_in") return <SignIn key={prompt.origin} {...prompt} />;
  return null;
}

interface SheetProps {
  title: string;
  onAccept: () => void;
  onCancel: () => void;
  children: ReactNode;
}

function Sheet({ title, onAccept, onCancel, children }: SheetProps) {
  const form = useRef<HTMLFormElement>(null);

  // The agent's clicks open dialogs too, and must not take the keyboard from someone in the chat.
  useEffect(() => {
    const focused = document.activeElement;
    if (!(focused instanceof HTMLElement) || !focused.closest(".browser-panel, .card-page")) return;
    const first = form.current?.querySelector<HTMLElement>(".input, [type=submit]");
    first?.focus();
    if (first instanceof HTMLInputElement) first.select();
    return () => focused.focus({ preventScroll: true });
  }, []);

  return (
    <div className="page-layer page-backdrop">
      <form
        ref={form}
        className="card stack page-sheet"
        role="alertdialog"
        aria-label={title}
        onSubmit={(event) => {
          event.preventDefault();
          onAccept();
        }}
        onKeyDown={(event) => {
          if (event.key !== "Escape") return;
          event.preventDefault();
          onCancel();
        }}
      >
        <h2>{title}</h2>
        {children}
      </form>
    </div>
  );
}

function ScriptDialog({ kind, message, defaultValue }: Extract<PagePrompt, { type: "dialog" }>) {
  const { send } = use(PageTarget);
  const [text, setText] = useState(defaultValue);
  const answer = (accept: boolean) =>
    send({ type: "answer_dialog", accept, value: kind === "prompt" ? text : null });
  const isLeaving = kind === "beforeunload";
  return (
    <Sheet
      title={isLeaving ? "Leave this page?" : "The page says"}
      onAccept={() => answer(true)}
      onCancel={() => answer(false)}
    >
      <p className="page-sheet-message">{isLeaving ? "Your changes may be lost." : message}</p>
      {kind === "prompt" && (
        <input
          className="input"
          aria-label="Your answer"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      )}
      <div className="row page-sheet-actions">
        {kind !== "alert" && <Button onClick={() => answer(false)}>Cancel</Button>}
        <Button type="submit" variant="primary">
          {isLeaving ? "Leave" : "OK"}
        </Button>
      </div>
    </Sheet>
  );
}

/** The form closes while the server checks a login, and opens anew if it is refused. */
let lastUsername = "";

function SignIn({ origin, wasRefused }: Extract<PagePrompt, { type: "sign_in" }>) {
  const { send } = use(PageTarget);
  const [username, setUsername] = useState(wasRefused ? lastUsername : "");
  useEffect(() => {
    lastUsername = username;
  }, [username]);
  const [password, setPassword] = useState("");
  const cancel = () => send({ type: "answer_sign_in", login: null });
  return (
    <Sheet
      title="Sign in"
      onAccept={() => send({ type: "answer_sign_in", login: { username, password } })}
      onCancel={cancel}
    >
      <p className="page-sheet-message">
        {origin} asks for a user name and a password. The password is hidden from the agent.
      </p>
      {wasRefused && <Notice tone="bad">The server refused that login. Try again.</Notice>}
      <TextField label="User name" value={username} onChange={setUsername} />
      <label className="field">
        Password
        <input
          className="input"
          type="password"
          autoComplete="off"
          value={password}
          onChange={(event) => setPassword(event.target.value)}
        />
      </label>
      <div className="row page-sheet-actions">
        <Button onClick={cancel}>Cancel</Button>
        <Button type="submit" variant="primary">
          Sign in
        </Button>
      </div>
    </Sheet>
  );
}

function encoded(file: File): Promise<ChosenFile> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose another file.`));
    reader.onload = () => {
      const [, base64 = ""] = (reader.result as string).split(",");
      resolve({ name: file.name, base64 });
    };
    reader.readAsDataURL(file);
  });
}

async function upload({ enqueue }: Target, files: File[]) {
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  if (bytes > MOST_UPLOAD_BYTES) {
    throw new Error(
      `That is ${bytesLabel(bytes)}, and the panel takes ${bytesLabel(MOST_UPLOAD_BYTES)} at ` +
        "once. For more, use “Open in a real window”.",
    );
  }
  await enqueue({ type: "answer_files", files: await Promise.all(files.map(encoded)) });
}

function FileChooser({ multiple }: { multiple: boolean }) {
  const input = useRef<HTMLInputElement>(null);
  const { run, busy, failure } = useAction();
  const browser = use(PageTarget);
  const cancel = () => void upload(browser, []);
  return (
    <Sheet
      title={multiple ? "The page asks for files" : "The page asks for a file"}
      onAccept={() => input.current?.click()}
      onCancel={cancel}
    >
      <input
        ref={input}
        hidden
        type="file"
        multiple={multiple}
        onChange={({ target }) => run(() => upload(browser, [...(target.files ?? [])]))}
      />
      {failure && <Notice tone="bad">{failure.message}</Notice>}
      <div className="row page-sheet-actions">
        <Button onClick={cancel}>Cancel</Button>
        <Button type="submit" variant="primary" icon={FolderOpen} busy={busy}>
          Choose…
        </Button>
      </div>
    </Sheet>
  );
}
