import { MousePointerClick } from "lucide-react";
import { useState, type FormEvent, type KeyboardEvent } from "react";
import { request } from "../../api/client";
import type { Board, Card, Project } from "../../api/protocol";
import { Button, Spinner } from "../../components";
import { AttachmentChips } from "../../composer/Attachments";
import { AttachButton, useFileInput } from "../../composer/FileInput";
import { useAction } from "../../lib/useAction";
import { Markdown } from "../../markdown/Markdown";
import { ProveButton } from "../../proofs/ProveButton";
import { ProblemNotice } from "../../shell/ProblemNotice";
import { SidePanel } from "../SidePanel";
import { isBusy, nameOf } from "../status";
import { useBoards } from "../store";
import { closeSide, focusCard, openCard, useView } from "../view";
import { attachToForm, dropForm, editForm, fieldsOf, formKeyOf, useForm, wordsOf } from "./form";
import { Settings, type FormProps } from "./Settings";

function Body({ form, edit }: Omit<FormProps, "project">) {
  const [previewing, setPreviewing] = useState(false);
  return (
    <div className="field">
      <div className="row">
        <span className="grow">What to do, in Markdown</span>
        <Button small variant="quiet" onClick={() => setPreviewing(!previewing)}>
          {previewing ? "Write" : "Preview"}
        </Button>
      </div>
      {previewing ? (
        <div className="card-preview">
          <Markdown text={form.body} />
        </div>
      ) : (
        <textarea
          className="input"
          rows={6}
          aria-label="What to do"
          value={form.body}
          onChange={({ target }) => edit({ body: target.value })}
        />
      )}
    </div>
  );
}

function Dependencies({ form, edit }: Omit<FormProps, "project">) {
  const cards = useBoards((state) => state.cards);
  const numbers = wordsOf(form.after).map((word) => Number(word.replace("#", "")));
  const named = [...cards.values()].filter(({ number }) => numbers.includes(number));
  return (
    <>
      <label className="field">
        Depends on
        <input
          className="input"
          placeholder="#3, #5"
          value={form.after}
          onChange={({ target }) => edit({ after: target.value })}
        />
      </label>
      {named.map((card) => (
        <p key={card.id} className="muted small truncate">
          {nameOf(card)}
        </p>
      ))}
    </>
  );
}

function Attachments({ project, form: { attachments }, edit }: FormProps) {
  if (attachments.length === 0) return null;
  return (
    <div className="attachments">
      <AttachmentChips
        attachments={attachments}
        project={project.path}
        onChange={(attachments) => edit({ attachments })}
      />
      <ProveButton
        project={project.path}
        attachments={attachments}
        onAttach={(proof) => edit({ attachments: [...attachments, proof] })}
      />
    </div>
  );
}

function submitOnShortcut(event: KeyboardEvent<HTMLFormElement>) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

interface CardEditorProps {
  project: Project;
  board: Board;
  /** Absent for a new card, which goes to `columnId` or else to the backlog. */
  card?: Card;
  columnId?: string;
}

export function CardEditor({ project, board, card, columnId }: CardEditorProps) {
  const key = formKeyOf(project.path, card?.id);
  const form = useForm(key, card);
  const props: FormProps = { project, form, edit: (change) => editForm(key, change) };
  const saving = useAction();
  const attaching = useFileInput((attachment) => attachToForm(key, attachment));
  const column =
    board.columns.find(({ id }) => id === columnId) ??
    board.columns.find(({ role }) => role === "backlog");
  const addLabel = column?.role === "running" ? "Add and start" : "Add the card";

  function leave() {
    dropForm(key);
    if (card) openCard(card);
    else closeSide();
  }

  async function save() {
    const fields = fieldsOf(form, card);
    const { id } = card
      ? await request("card.update", { card: card.id, fields })
      : await request("card.add", { project: project.path, column: column?.id, fields });
    leave();
    focusCard(id);
  }

  function onSubmit(event: FormEvent) {
    event.preventDefault();
    if (!saving.busy && !attaching.busy) saving.run(save);
  }

  return (
    <SidePanel title={card ? "Edit the card" : "New card"} reference={card && `#${card.number}`}>
      <form
        className="work card-form"
        onSubmit={onSubmit}
        onKeyDown={submitOnShortcut}
        {...attaching.handlers}
      >
        <div className="panel-body stack">
          <label className="field">
            Title
            <input
              className="input"
              autoFocus
              value={form.title}
              onChange={({ target }) => props.edit({ title: target.value })}
            />
          </label>
          <Body {...props} />
          <Attachments {...props} />
          <div className="row">
            <Button
              small
              icon={MousePointerClick}
              onClick={() => useView.setState({ browsing: true })}
            >
              Pick in the page
            </Button>
            <AttachButton onFiles={attaching.add} />
            {attaching.busy && <Spinner />}
          </div>
          {attaching.failure && (
            <ProblemNotice problem={attaching.failure} onDismiss={attaching.dismiss} />
          )}
          <label className="field">
            Labels
            <input
              className="input"
              placeholder="checkout, bug"
              value={form.labels}
              onChange={({ target }) => props.edit({ labels: target.value })}
            />
          </label>
          <Dependencies {...props} />
          <Settings {...props} />
        </div>
        <div className="side-footer stack">
          {card?.role === "running" && isBusy(card) && (
            <p className="muted small">
              The card is running. A change to its task or its limits interrupts its agent, which
              then resumes with it.
            </p>
          )}
          {saving.failure && <ProblemNotice title="Not saved" problem={saving.failure} />}
          <div className="row">
            <Button type="submit" variant="primary" busy={saving.busy} disabled={attaching.busy}>
              {card ? "Save" : addLabel}
            </Button>
            <Button variant="quiet" onClick={leave}>
              {card ? "Discard the edits" : "Discard"}
            </Button>
          </div>
        </div>
      </form>
    </SidePanel>
  );
}
