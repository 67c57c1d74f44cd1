import { ArrowDown, ArrowUp } from "lucide-react";
import { useState, type FormEvent, type ReactNode } from "react";
import { create } from "zustand";
import { request } from "../api/client";
import type { Board, BoardEdit, ColumnRole } from "../api/protocol";
import { Button, Confirm, Dialog, DeleteButton, IconButton, Notice } from "../components";
import { isSubmit } from "../lib/keys";
import { useAction } from "../lib/useAction";
import { BoardWorkspaces } from "../workspaces/BoardWorkspaces";
import { selectBoard } from "./view";

const ROLES: Record<ColumnRole, string> = {
  backlog: "Backlog",
  running: "Running",
  review: "Review",
  done: "Merged",
};

interface AddFormProps {
  label: string;
  add: (name: string) => Promise<unknown>;
  children?: ReactNode;
}

/** By the field's label. A name outlives its dialog. */
const useNames = create<Record<string, string>>(() => ({}));

function AddForm({ label, add, children }: AddFormProps) {
  const name = useNames((names) => names[label] ?? "");
  const setName = (name: string) => useNames.setState({ [label]: name });
  const { run, busy, failure } = useAction();
  function submit(event: FormEvent) {
    event.preventDefault();
    run(() => add(name).then(() => setName("")));
  }
  return (
    <>
      <form className="row" onSubmit={submit}>
        <input
          className="input grow"
          aria-label={label}
          placeholder={label}
          data-autofocus
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        {children}
        <Button type="submit" busy={busy} disabled={!name.trim()}>
          Add
        </Button>
      </form>
      {failure && <Notice tone="bad">{failure.message}</Notice>}
    </>
  );
}

export function NewBoard({ project, onClose }: { project: string; onClose: () => void }) {
  async function add(name: string) {
    selectBoard(project, (await request("board.add", { project, name })).id);
    onClose();
  }
  return (
    <Dialog title="New board" onClose={onClose}>
      <div className="stack">
        <AddForm label="The board’s name" add={add} />
      </div>
    </Dialog>
  );
}

/** A field that saves on blur, or on Enter. */
function NameField({ name, onRename }: { name: string; onRename: (name: string) => void }) {
  return (
    <input
      key={name}
      className="input grow"
      aria-label={`Name of ${name}`}
      defaultValue={name}
      onBlur={({ target }) => target.value !== name && onRename(target.value)}
      onKeyDown={(event) => isSubmit(event) && event.currentTarget.blur()}
    />
  );
}

interface EditableListProps {
  parts: { id: string; name: string; role?: ColumnRole }[];
  onRename: (id: string, name: string) => void;
  onMove: (id: string, before: string | null) => void;
  onDelete: (id: string) => void;
}

/** A board's columns, or its lanes. */
function EditableList({ parts, onRename, onMove, onDelete }: EditableListProps) {
  const idAt = (index: number) => parts[index]?.id ?? null;
  return parts.map(({ id, name, role }, index) => (
    <div key={id} className="row">
      <NameField name={name} onRename={(to) => onRename(id, to)} />
      {role && <span className="column-role muted small">{ROLES[role]}</span>}
      <IconButton
        small
        icon={ArrowUp}
        label={`Move ${name} earlier`}
        disabled={index === 0}
        onClick={() => onMove(id, idAt(index - 1))}
      />
      <IconButton
        small
        icon={ArrowDown}
        label={`Move ${name} later`}
        disabled={index === parts.length - 1}
        onClick={() => onMove(id, idAt(index + 2))}
      />
      <DeleteButton small label={`Delete ${name}`} onClick={() => onDelete(id)} />
    </div>
  ));
}

function AddColumn({ board }: { board: Board }) {
  const [role, setRole] = useState<ColumnRole>("backlog");
  function add(name: string) {
    const lastOfItsKind = board.columns.findLastIndex((column) => column.role === role);
    const before = board.columns[lastOfItsKind + 1]?.id ?? null;
    const edit: BoardEdit = { type: "add_column", name, role, before };
    return request("board.edit", { board: board.id, edit });
  }
  return (
    <AddForm label="A new column" add={add}>
      <select
        className="input"
        aria-label="What the column does"
        value={role}
        onChange={({ target }) => setRole(target.value as ColumnRole)}
      >
        {Object.entries(ROLES).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
    </AddForm>
  );
}

export function BoardSettings({ board, onClose }: { board: Board; onClose: () => void }) {
  const { run, failure } = useAction();
  const send = (edit: BoardEdit) => request("board.edit", { board: board.id, edit });
  const edit = (change: BoardEdit) => run(() => send(change));
  const [deleting, setDeleting] = useState(false);
  if (deleting) {
    return (
      <Confirm
        title="Delete this board?"
        verb="Delete"
        action={() => request("board.delete", { board: board.id }).then(onClose)}
        onClose={() => setDeleting(false)}
      >
        <strong>{board.name}</strong> is permanently deleted, with its merged cards.
      </Confirm>
    );
  }
  const footer = (
    <>
      <Button variant="danger" onClick={() => setDeleting(true)}>
        Delete the board…
      </Button>
      <Button onClick={onClose}>Done</Button>
    </>
  );

  return (
    <Dialog title="Board settings" onClose={onClose} footer={footer}>
      <div className="stack">
        {failure && <Notice tone="bad">{failure.message}</Notice>}
        <h3>Board</h3>
        <div className="row">
          <NameField name={board.name} onRename={(name) => edit({ type: "rename", name })} />
        </div>
        <h3>Columns</h3>
        <EditableList
          parts={board.columns}
          onRename={(column, name) => edit({ type: "rename_column", column, name })}
          onMove={(column, before) => edit({ type: "move_column", column, before })}
          onDelete={(column) => edit({ type: "delete_column", column })}
        />
        <AddColumn board={board} />
        <h3>Lanes</h3>
        <EditableList
          parts={board.lanes}
          onRename={(lane, name) => edit({ type: "rename_lane", lane, name })}
          onMove={(lane, before) => edit({ type: "move_lane", lane, before })}
          onDelete={(lane) => edit({ type: "delete_lane", lane })}
        />
        <AddForm
          label="A new lane"
          add={(name) => send({ type: "add_lane", name, before: null })}
        />
        <p className="muted small">Deleting a column or a lane moves its cards, and loses none.</p>
        <BoardWorkspaces
          board={board}
          onChange={(workspaces) => edit({ type: "spread", workspaces })}
        />
      </div>
    </Dialog>
  );
}
