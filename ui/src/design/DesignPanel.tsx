import { ArrowUp, Hand, MousePointer2, Pencil, SquareKanban, Trash2, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Project } from "../api/protocol";
import { shortPlaceLabel } from "../browser/labels";
import { useWindowIsShown } from "../browser/screen";
import { useBrowser } from "../browser/store";
import {
  Button,
  Confirm,
  DeleteButton,
  IconButton,
  Notice,
  reportError,
  Spinner,
} from "../components";
import { count } from "../lib/words";
import { useTarget } from "../transcript/target";
import { divertSpeech } from "../voice";
import "./design.css";
import { Inspector } from "./Inspector";
import { usePreview } from "./preview";
import { selectItem, type Scope } from "./selection";
import { cancelSending, discard, sendAsCards, sendAsPrompt } from "./sending";
import { takeSpokenNote } from "./speech";
import {
  chooseTool,
  hasContent,
  toggleDesign,
  updateDesign,
  updateItem,
  useDesign,
  useDesignView,
  type Item,
} from "./store";
import { labelOf, summaryOf } from "./wording";

const TOOLS = [
  {
    tool: "select",
    icon: MousePointer2,
    label: "Select",
    hint: "Click an element to adjust it, or to pin a note to it.",
  },
  { tool: "draw", icon: Pencil, label: "Draw", hint: "Draw on the page, and say what it means." },
  {
    tool: "browse",
    icon: Hand,
    label: "Use the page",
    hint: "The page is as the code gives it, without your adjustments.",
  },
] as const;

function ItemRow({ scope, item, number }: { scope: Scope; item: Item; number: number }) {
  const isSelected = useDesignView(({ selected }) => selected === item.id);
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isSelected) row.current?.scrollIntoView({ block: "start" });
  }, [isSelected]);
  const source = item.type === "pin" && item.pick.source;
  const toggle = () =>
    isSelected ? useDesignView.setState({ selected: undefined }) : selectItem(scope, item.id);
  return (
    <li ref={row} className="design-item">
      <div className="row">
        <button
          type="button"
          className="design-item-name row grow"
          aria-expanded={isSelected}
          onClick={toggle}
        >
          {number > 0 && <span className="design-number">{number}</span>}
          <span className="grow">
            <span className="truncate">{labelOf(item)}</span>
            <span className="truncate small muted">
              {isSelected && source ? shortPlaceLabel(source) : summaryOf(item)}
            </span>
          </span>
        </button>
        <DeleteButton
          small
          label={`Remove ${labelOf(item)}`}
          onClick={() => void discard(scope, ({ id }) => id === item.id).catch(reportError)}
        />
      </div>
      {isSelected && <Inspector designKey={scope.key} item={item} />}
    </li>
  );
}

function SendFailure({ scope, onRetry }: { scope: Scope; onRetry: () => void }) {
  const failure = useDesignView((view) => view.failure);
  const unproved = useDesign(scope.key).items.find(({ id }) => id === failure?.unproved);
  if (!failure) return null;
  const skipProof = unproved && (
    <Button
      small
      onClick={() => {
        updateItem(scope.key, unproved.id, { skipsProof: true });
        onRetry();
      }}
    >
      Send without this proof
    </Button>
  );
  const cause = unproved ? `No replay saw ${labelOf(unproved)} as you did. ` : "";
  return (
    <Notice
      tone="bad"
      title="Not sent"
      actions={skipProof}
      onDismiss={() => useDesignView.setState({ failure: undefined })}
    >
      {cause + failure.message}
    </Notice>
  );
}

function Footer({ project, scope }: DesignPanelProps) {
  const target = useTarget(project);
  const { items, message } = useDesign(scope.key);
  const progress = useDesignView((view) => view.progress);
  const [asCards, setAsCards] = useState(false);
  const amount = items.filter(hasContent).length;

  function send(cards: boolean) {
    setAsCards(cards);
    void (cards ? sendAsCards(scope) : sendAsPrompt(scope, target));
  }

  if (progress) {
    return (
      <footer className="design-footer row" role="status">
        <Spinner />
        <span className="grow small">{progress}</span>
        <Button small onClick={cancelSending}>
          Cancel
        </Button>
      </footer>
    );
  }
  if (amount === 0 && !message) return null;
  return (
    <footer className="design-footer stack">
      <SendFailure scope={scope} onRetry={() => send(asCards)} />
      <div className="row wrap">
        <input
          className="input design-message"
          aria-label="About all of it"
          placeholder="Anything else?"
          value={message}
          onChange={({ target }) => updateDesign(scope.key, { message: target.value })}
        />
        <Button icon={SquareKanban} disabled={amount === 0} onClick={() => send(true)}>
          Make {count(amount, "card")}
        </Button>
        <Button
          variant="primary"
          icon={ArrowUp}
          disabled={amount === 0}
          onClick={() => send(false)}
        >
          Send
        </Button>
      </div>
    </footer>
  );
}

function DiscardButton({ scope }: { scope: Scope }) {
  const [isAsking, setAsking] = useState(false);
  const discardAll = async () => {
    await discard(scope, () => true);
    updateDesign(scope.key, { message: "" });
  };
  return (
    <>
      <IconButton icon={Trash2} label="Discard all" onClick={() => setAsking(true)} />
      {isAsking && (
        <Confirm
          title="Discard all?"
          verb="Discard"
          action={discardAll}
          onClose={() => setAsking(false)}
        >
          Your adjustments, notes and drawings go. No file changes.
        </Confirm>
      )}
    </>
  );
}

interface DesignPanelProps {
  project: Project;
  scope: Scope;
}

export function DesignPanel({ project, scope }: DesignPanelProps) {
  const { key } = scope;
  const { items, message } = useDesign(key);
  const tool = useDesignView((view) => view.tool);
  const selected = useDesignView((view) => view.selected);
  const isSending = useDesignView((view) => view.progress !== undefined);
  const agentIsLooking = useBrowser(({ state }) => state?.control.type === "agent");
  // A real window takes clicks that the panel does not see.
  const isInPanel = useBrowser(({ state }) => !state?.realWindow);
  usePreview(key, useWindowIsShown() && isInPanel && tool !== "browse" && !isSending);
  useEffect(() => divertSpeech((words) => takeSpokenNote(key, words)), [key]);

  const numbered = items.filter(hasContent);
  const listed = items.filter((item) => hasContent(item) || item.id === selected);
  const hint =
    (listed.length === 0 || tool === "browse") && TOOLS.find((it) => it.tool === tool)?.hint;
  const remark = agentIsLooking ? "The agent is using the page, and sees no adjustments." : hint;
  return (
    <section className="design-panel" aria-label="Design">
      <header className="design-tools row" inert={isSending}>
        {TOOLS.map(({ icon, label, tool: own }) => (
          <IconButton
            key={own}
            {...{ icon, label }}
            aria-pressed={own === tool}
            onClick={() => chooseTool(own)}
          />
        ))}
        <span className="grow small muted truncate">
          {TOOLS.find((it) => it.tool === tool)?.label}
        </span>
        {(numbered.length > 0 || message) && <DiscardButton scope={scope} />}
        <IconButton icon={X} label="Close Design" onClick={toggleDesign} />
      </header>
      <div className="design-body" inert={isSending}>
        {remark && <p className="design-hint small muted">{remark}</p>}
        <ul>
          {listed.map((item) => (
            <ItemRow key={item.id} scope={scope} item={item} number={numbered.indexOf(item) + 1} />
          ))}
        </ul>
      </div>
      <Footer project={project} scope={scope} />
    </section>
  );
}
