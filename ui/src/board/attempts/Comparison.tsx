import * as Tabs from "@radix-ui/react-tabs";
import { ArrowLeft, MessageSquare } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Card, Project } from "../../api/protocol";
import { AskCard } from "../../asks/AskCard";
import type { PageScale } from "../../browser/page/CardPage";
import { Button, CheckField, IconButton } from "../../components";
import { ProblemNotice } from "../../shell/ProblemNotice";
import { ShowSidebarButton } from "../../shell/ShowSidebarButton";
import { CardLocation } from "../../workspaces/CardLocation";
import { dismissFailure, useCardAction } from "../actions";
import { useAskOf } from "../columns/TileAsk";
import { CardMenu, useEvidenceCheck } from "../review/CardPanel";
import { ChangesTab } from "../review/ChangesTab";
import { EvidenceTab } from "../review/EvidenceTab";
import { FailureNotice } from "../review/FailureNotice";
import { Footer } from "../review/Footer";
import { isStuck, nameOf } from "../status";
import { StatusLine } from "../StatusLine";
import { useAttemptsOf } from "../store";
import { cardOf, closeComparison, openCard, useView } from "../view";
import { AttemptPage } from "./AttemptPage";
import "./comparison.css";
import { Facts } from "./Facts";
import { describeCost, spendingsOf } from "./spending";
import { letterOf, workerOf } from "./worker";

const SHORT_COMMIT = 7;
const ASPECTS = ["Pages", "Changes", "Evidence"] as const;

type Aspect = (typeof ASPECTS)[number];

/** What holds the attempt up. Its open panel shows that itself. */
function Obstacles({ attempt }: { attempt: Card }) {
  const ask = useAskOf(attempt);
  const { failure } = useCardAction(attempt);
  const isOpen = useView(({ side }) => cardOf(side) === attempt.id);
  if (isOpen || !(ask ?? failure ?? isStuck(attempt))) return null;
  return (
    <div className="attempt-obstacles stack" tabIndex={0}>
      {ask && <AskCard key={ask.id} item={ask} />}
      <FailureNotice card={attempt} />
      {failure && <ProblemNotice problem={failure} onDismiss={() => dismissFailure(attempt)} />}
    </div>
  );
}

interface AttemptProps {
  project: Project;
  attempt: Card;
  children: ReactNode;
}

function Attempt({ project, attempt, children }: AttemptProps) {
  const isOpen = useView(({ side }) => cardOf(side) === attempt.id);
  const worker = workerOf(attempt.choices, project);
  const { type } = attempt.run.status;
  useEvidenceCheck(attempt);
  const chat = <Button onClick={() => openCard(attempt, "chat")}>Chat</Button>;
  return (
    <section className="attempt" aria-label={`Attempt ${letterOf(attempt)}`}>
      <div className="attempt-head row">
        <span className="attempt-letter">{letterOf(attempt)}</span>
        <h2 className="truncate grow" title={worker}>
          {worker}
        </h2>
        <CardLocation card={attempt} />
        <CardMenu card={attempt} />
      </div>
      <div className="attempt-status">
        {type === "idle" ? <p className="muted small">Stopped</p> : <StatusLine card={attempt} />}
      </div>
      <Facts attempt={attempt} />
      <Obstacles attempt={attempt} />
      <div className="attempt-body">{children}</div>
      {!isOpen && <Footer card={attempt} more={chat} />}
    </section>
  );
}

function summaryOf(card: Card, attempts: Card[]): string {
  const commits = new Set(attempts.flatMap(({ run }) => run.baseCommit ?? []));
  const [commit] = commits;
  const cost = describeCost(spendingsOf(card, attempts));
  const facts = [commit && `All from ${commit.slice(0, SHORT_COMMIT)}`, cost && `Total: ${cost}`];
  return facts.filter(Boolean).join(" · ");
}

/** A card's attempts, side by side. */
export function Comparison({ project, card }: { project: Project; card: Card }) {
  const attempts = useAttemptsOf(card.id);
  const { failure } = useCardAction(card);
  const [aspect, setAspect] = useState<Aspect>(project.services.length > 0 ? "Pages" : "Changes");
  const [scale, setScale] = useState<PageScale>("actual");

  function contentOf(attempt: Card) {
    if (aspect === "Changes") return <ChangesTab card={attempt} />;
    if (aspect === "Evidence") return <EvidenceTab card={attempt} />;
    return <AttemptPage project={project} attempt={attempt} scale={scale} />;
  }

  return (
    <Tabs.Root
      className="comparison-of-attempts"
      value={aspect}
      onValueChange={(it) => setAspect(it as Aspect)}
    >
      <header className="bar row">
        <ShowSidebarButton />
        <IconButton icon={ArrowLeft} label="Back to the board" onClick={closeComparison} />
        <h1 className="truncate">{nameOf(card)}</h1>
        <span className="muted small truncate grow">{summaryOf(card, attempts)}</span>
        <IconButton
          icon={MessageSquare}
          label="The card’s text and comments"
          onClick={() => openCard(card, "card")}
        />
        <CardMenu card={card} />
      </header>
      <div className="attempts-tabs row">
        <Tabs.List className="work-tabs card-tabs grow" aria-label="What to compare">
          {ASPECTS.map((name) => (
            <Tabs.Trigger key={name} className="work-tab" value={name}>
              {name}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {aspect === "Pages" && (
          <CheckField
            label="Desktop width"
            checked={scale === "desktop"}
            onChange={(isWide) => setScale(isWide ? "desktop" : "actual")}
          />
        )}
      </div>
      {failure && <ProblemNotice problem={failure} onDismiss={() => dismissFailure(card)} />}
      <Tabs.Content className="attempts" value={aspect} tabIndex={-1}>
        {attempts.map((attempt) => (
          <Attempt key={attempt.id} project={project} attempt={attempt}>
            {contentOf(attempt)}
          </Attempt>
        ))}
      </Tabs.Content>
    </Tabs.Root>
  );
}
