import * as Tabs from "@radix-ui/react-tabs";
import { Ellipsis, FolderTree, SquareTerminal } from "lucide-react";
import { useEffect } from "react";
import type { Card, Project } from "../../api/protocol";
import { IconButton, Menu, MenuItem } from "../../components";
import { showFilesOf } from "../../files/commands";
import { LinkedFiles } from "../../files/LinkedFiles";
import { ProjectAsks } from "../../inbox/ProjectAsks";
import { onDiskChange } from "../../lib/diskChanged";
import { useRequest } from "../../lib/useRequest";
import { capitalise } from "../../lib/words";
import { ProblemNotice } from "../../shell/ProblemNotice";
import { showTerminalOf } from "../../terminal/actions";
import { CardLocation } from "../../workspaces/CardLocation";
import { dismissFailure, useCardAction } from "../actions";
import { cardCommands } from "../commands";
import { SidePanel } from "../SidePanel";
import { canStop, hasAttempts, isBusy, referenceOf } from "../status";
import { StatusLine } from "../StatusLine";
import { useView, type CardTab } from "../view";
import { ChangesTab } from "./ChangesTab";
import { ChatTab } from "./ChatTab";
import { CommentsTab } from "./CommentsTab";
import { DetailsTab } from "./DetailsTab";
import { EvidenceTab } from "./EvidenceTab";
import { FailureNotice } from "./FailureNotice";
import { Footer } from "./Footer";
import "./review.css";

/** Until the user chooses a tab, the panel follows the card through its life. */
function tabFor({ role, run }: Card): CardTab {
  if (role === "running" && run.session) return "chat";
  return run.evidence ? "evidence" : "card";
}

export function CardMenu({ card }: { card: Card }) {
  return (
    <Menu
      align="end"
      trigger={
        <IconButton
          icon={Ellipsis}
          label={card.attempt ? "Actions for the attempt" : "Actions for the card"}
        />
      }
    >
      {cardCommands(card).map(({ name, icon, run }) => (
        <MenuItem key={name} icon={icon} onSelect={run}>
          {name}
        </MenuItem>
      ))}
    </Menu>
  );
}

/** The user may have edited the card's files. Asking for its diff marks evidence that is outdated. */
export function useEvidenceCheck(card: Card) {
  const { reload } = useRequest(
    "card.diff",
    card.role === "review" && !hasAttempts(card) ? { card: card.id } : undefined,
  );
  useEffect(() => onDiskChange(reload), [reload]);
}

interface CardPanelProps {
  project: Project;
  card: Card;
  tab?: CardTab;
}

export function CardPanel({ project, card, tab = tabFor(card) }: CardPanelProps) {
  const { failure } = useCardAction(card);
  useEvidenceCheck(card);
  const tabs = Object.entries({
    evidence: <EvidenceTab card={card} />,
    changes: <ChangesTab card={card} />,
    chat: <ChatTab project={project} card={card} />,
    comments: <CommentsTab card={card} />,
    card: <DetailsTab project={project} card={card} />,
  } satisfies Record<CardTab, unknown>).filter(
    ([name]) => !hasAttempts(card) || name === "comments" || name === "card",
  );
  const choose = (chosen: string) =>
    useView.setState({ side: { type: "card", card: card.id, tab: chosen as CardTab } });

  const { session, worktree } = card.run;
  const actions = (
    <>
      <CardLocation card={card} />
      {session && worktree && card.role !== "done" && (
        <IconButton
          icon={SquareTerminal}
          label="Open a terminal in the card’s worktree"
          onClick={() => void showTerminalOf(session)}
        />
      )}
      {session && card.role !== "done" && (
        <IconButton
          icon={FolderTree}
          label="Open the card’s files"
          onClick={() => showFilesOf(project.path, session)}
        />
      )}
      <CardMenu card={card} />
    </>
  );

  return (
    <SidePanel title={card.title} reference={referenceOf(card)} actions={actions}>
      <div className="chat-notices stack">
        {(isBusy(card) || canStop(card)) && <StatusLine card={card} />}
        <ProjectAsks project={project.path} card={card.id} />
        <FailureNotice card={card} />
        {failure && <ProblemNotice problem={failure} onDismiss={() => dismissFailure(card)} />}
      </div>
      <Tabs.Root className="work" value={tab} onValueChange={choose}>
        <Tabs.List className="work-tabs card-tabs" aria-label="The card">
          {tabs.map(([name]) => (
            <Tabs.Trigger key={name} className="work-tab" value={name}>
              {capitalise(name)}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {tabs.map(([name, content]) => (
          <Tabs.Content key={name} className="work-panel" value={name} tabIndex={-1}>
            <LinkedFiles project={project.path} session={session ?? undefined}>
              {content}
            </LinkedFiles>
          </Tabs.Content>
        ))}
      </Tabs.Root>
      <Footer card={card} />
    </SidePanel>
  );
}
