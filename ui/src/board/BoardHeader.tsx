import { ChevronDown, Columns3, FlaskConical, Plus, Search } from "lucide-react";
import type { KeyboardEvent } from "react";
import type { Board } from "../api/protocol";
import { Button, Menu, MenuItem, MenuSeparator } from "../components";
import { count } from "../lib/words";
import { ShowSidebarButton } from "../shell/ShowSidebarButton";
import { rehearse } from "./Rehearsal";
import { isBusy, isInReview } from "./status";
import { useBoards } from "./store";
import { ask, selectBoard, showSide, useView } from "./view";

const SEARCH_ID = "board-search";

export function focusSearch() {
  document.getElementById(SEARCH_ID)?.focus();
}

function BoardMenu({ board }: { board: Board }) {
  const boards = useBoards((state) => state.boards);
  const trigger = (
    <button type="button" className="picker" aria-label={`Board: ${board.name}`}>
      <span className="truncate">{board.name}</span>
      <ChevronDown size={12} />
    </button>
  );
  return (
    <Menu trigger={trigger}>
      {boards?.map(({ id, name, project }) => (
        <MenuItem key={id} checked={id === board.id} onSelect={() => selectBoard(project, id)}>
          {name}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem icon={Columns3} onSelect={() => ask({ type: "edit_board" })}>
        Board settings…
      </MenuItem>
      <MenuItem icon={Plus} onSelect={() => ask({ type: "new_board" })}>
        New board…
      </MenuItem>
    </Menu>
  );
}

function SearchField() {
  const query = useView((view) => view.query);
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "ArrowDown") document.querySelector<HTMLElement>(".tile-title")?.focus();
    else if (event.key === "Escape" && query) useView.setState({ query: "" });
    else return;
    event.preventDefault();
  }
  return (
    <label className="board-search">
      <Search size={14} />
      <input
        id={SEARCH_ID}
        className="input"
        aria-label="Search the cards"
        placeholder="Filter"
        value={query}
        onChange={({ target }) => useView.setState({ query: target.value })}
        onKeyDown={onKeyDown}
      />
    </label>
  );
}

export function BoardHeader({ board }: { board: Board }) {
  const parallel = useBoards((state) => state.parallel);
  const busy = useBoards(
    ({ cards, attempts }) => [...cards.values(), ...attempts.values()].filter(isBusy).length,
  );
  const canRehearse = useBoards(({ cards }) => [...cards.values()].some(isInReview));
  return (
    <header className="bar board-bar row">
      <ShowSidebarButton />
      <h1>Board</h1>
      <BoardMenu board={board} />
      <span className="muted small truncate grow">
        {busy} of {count(parallel, "agent")} busy
      </span>
      <SearchField />
      {canRehearse && (
        <Button
          icon={FlaskConical}
          title="Try the cards in review together, before any is merged"
          onClick={() => rehearse(board.project)}
        >
          <span className="board-bar-label">Rehearse</span>
        </Button>
      )}
      <Button variant="primary" icon={Plus} onClick={() => showSide({ type: "new" })}>
        <span className="board-bar-label">New card</span>
      </Button>
    </header>
  );
}
