import { Plus, SquareKanban } from "lucide-react";
import { useDeferredValue, useMemo, useRef, type KeyboardEvent } from "react";
import { Virtualizer } from "virtua";
import type { Board, Card, Column, Lane } from "../../api/protocol";
import { Button, EmptyState, IconButton, Notice } from "../../components";
import { useRequest } from "../../lib/useRequest";
import { moveCard } from "../actions";
import { neighbourOf, stepOf, toCells, type Cells, type Direction } from "../places";
import { useBoards } from "../store";
import { ask, focusCard, showSide, useView } from "../view";
import "./columns.css";
import { useDrag, useDragging } from "./drag";
import { DraggedTile, Tile } from "./Tile";

const DIRECTIONS: Partial<Record<string, Direction>> = {
  ArrowUp: "up",
  ArrowDown: "down",
  ArrowLeft: "left",
  ArrowRight: "right",
};

function Cell({ column, lane, cards }: { column: Column; lane?: Lane; cards: Card[] }) {
  const laneId = lane?.id ?? null;
  const focused = useView((view) => cards.findIndex(({ id }) => id === view.focused));
  const listening = useView((view) => cards.findIndex(({ id }) => id === view.listening));
  const kept = [...new Set([focused, listening])].filter((index) => index >= 0);
  const dropsAt = useDrag(({ drop }) => {
    if (drop?.column !== column.id || drop.lane !== laneId) return undefined;
    return drop.before === null ? "end" : "card";
  });
  return (
    <div
      className="cell"
      role="group"
      aria-label={lane ? `${column.name}, ${lane.name}` : column.name}
      data-column={column.id}
      data-lane={lane?.id}
      data-drop={dropsAt}
    >
      <Virtualizer data={cards} keepMounted={kept}>
        {(card) => <Tile key={card.id} card={card} />}
      </Virtualizer>
    </div>
  );
}

function Heading({ column: { id, name, role }, amount }: { column: Column; amount: number }) {
  return (
    <div className="column-heading row">
      <h2 className="truncate">{name}</h2>
      <span className="muted grow">{amount}</span>
      {(role === "backlog" || role === "running") && (
        <IconButton
          small
          icon={Plus}
          label={`Add a card to ${name}`}
          onClick={() => showSide({ type: "new", column: id })}
        />
      )}
    </div>
  );
}

function onCardKey(event: KeyboardEvent, board: Board, cells: Cells) {
  const { key, target, shiftKey, ctrlKey, metaKey, altKey } = event;
  const card = useBoards.getState().cards.get(useView.getState().focused ?? "");
  const isOnCard = target instanceof Element && target.matches(".tile-title");
  if (!card || !isOnCard || ctrlKey || metaKey || altKey) return;

  const direction = DIRECTIONS[key];
  if (direction && shiftKey) {
    // A key that is held would carry the card through every column.
    const isHeldAcross = event.repeat && (direction === "left" || direction === "right");
    const drop = !isHeldAcross && stepOf(board, cells, card, direction);
    const focusIfLost = () => document.activeElement === document.body && focusCard(card.id);
    if (drop) void moveCard(board, card, drop).then(focusIfLost);
    focusCard(card.id);
  } else if (direction) focusCard((neighbourOf(board, cells, card, direction) ?? card).id);
  else if (key === "e") showSide({ type: "edit", card: card.id });
  else if (key === "Delete") ask({ type: "delete", card: card.id });
  else return;
  event.preventDefault();
}

/** The board's cards that the search leaves. */
function useShownCards({ id, project }: Board) {
  const all = useBoards((state) => state.cards);
  const query = useDeferredValue(useView((view) => view.query.trim()));
  const { reply, failure } = useRequest(
    "card.search",
    query ? { project, query } : undefined,
    all.size,
  );
  const cards = useMemo(() => {
    const found = reply && new Set(reply);
    return [...all.values()].filter((card) => card.board === id && (found?.has(card.id) ?? true));
  }, [all, id, reply]);
  return { cards, query, failure };
}

function NoCards({ query }: { query: string }) {
  if (query) {
    const clear = <Button onClick={() => useView.setState({ query: "" })}>Show all cards</Button>;
    return <EmptyState icon={SquareKanban} title={`No card matches “${query}”`} actions={clear} />;
  }
  const write = <Button onClick={() => showSide({ type: "new" })}>Write the first card</Button>;
  return (
    <EmptyState icon={SquareKanban} title="No cards yet" actions={write}>
      Write a card for each change, and drag it to Running. Each gets an agent and a copy of the
      project of its own, and comes back for review with its evidence.
    </EmptyState>
  );
}

export function Grid({ board }: { board: Board }) {
  const { columns, lanes } = board;
  const { cards, query, failure } = useShownCards(board);
  const cells = useMemo(() => toCells(cards), [cards]);
  const scroller = useRef<HTMLDivElement>(null);
  const onPointerDown = useDragging(board, scroller);
  const amountIn = ({ id }: Column) => cards.filter(({ column }) => column === id).length;

  return (
    <div
      ref={scroller}
      className="grid"
      data-lanes={lanes.length > 0}
      onPointerDown={onPointerDown}
      onKeyDown={(event) => onCardKey(event, board, cells)}
    >
      {failure && <Notice tone="bad">{failure.message}</Notice>}
      <div className="grid-row grid-headings">
        {columns.map((column) => (
          <Heading key={column.id} column={column} amount={amountIn(column)} />
        ))}
      </div>
      {cards.length === 0 && <NoCards query={query} />}
      {cards.length > 0 &&
        [undefined, ...lanes].map((lane) => (
          <div key={lane?.id ?? ""} className="lane">
            {lane && <h3 className="lane-heading muted small">{lane.name}</h3>}
            <div className="grid-row">
              {columns.map((column) => (
                <Cell
                  key={column.id}
                  column={column}
                  lane={lane}
                  cards={cells({ column: column.id, lane: lane?.id ?? null })}
                />
              ))}
            </div>
          </div>
        ))}
      <DraggedTile />
    </div>
  );
}
