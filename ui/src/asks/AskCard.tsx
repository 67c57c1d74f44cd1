import { Hand, MousePointerClick } from "lucide-react";
import type { Answer } from "../api/protocol";
import { handBack, startPicking } from "../browser";
import { Button, Notice } from "../components";
import { focusComposer } from "../drafts/store";
import { useAction } from "../lib/useAction";
import { openSession } from "../sessions/store";
import { showTab } from "../shell/layout";
import { closeOverlay } from "../shell/overlay";
import { openProject, useProjects } from "../projects/store";
import { awaitHandover } from "../terminal/actions";
import { answerAsk, type AskItem } from "./answer";
import { ApprovalAsk } from "./ApprovalAsk";
import { AskFrame } from "./AskFrame";
import { PlanAsk } from "./PlanAsk";
import { QuestionsAsk } from "./QuestionsAsk";
import { forgetOnceSent, useUnsent } from "./unsent";
import { TerminalAsk } from "./TerminalAsk";

interface AskCardProps {
  item: AskItem;
  /** The Allow shortcut applies to this request. */
  hasKey?: boolean;
}

/** Something that the agent waits for, in the chat or in the inbox. */
export function AskCard({ item, hasKey }: AskCardProps) {
  const { run, busy, failure } = useAction();
  const [unsent, setUnsent] = useUnsent(item);
  const { ask } = item;

  function answer(given: Answer, onAnswered?: () => void) {
    run(() => forgetOnceSent(item.id, answerAsk(item, given)).then(onAnswered));
    // The card is about to go, and the focus would be lost with it.
    focusComposer();
  }

  async function showBrowser() {
    if (item.session) await openSession(item.project, item.session);
    closeOverlay();
    showTab("browser");
  }

  async function runInTerminal(command: string) {
    // The drawer shows only the open project's terminals.
    if (useProjects.getState().project?.path !== item.project) await openProject(item.project);
    awaitHandover(command);
    await answerAsk(item, { type: "allow" });
    closeOverlay();
  }

  const answering = { answer, busy, unsent, setUnsent };
  const decline = (
    <Button disabled={busy} onClick={() => answer({ type: "refuse", reason: null })}>
      Decline
    </Button>
  );

  return (
    <>
      {ask.type === "approval" && (
        <ApprovalAsk approval={ask.approval} hasKey={hasKey} {...answering} />
      )}
      {ask.type === "questions" && <QuestionsAsk questions={ask.questions} {...answering} />}
      {ask.type === "plan" && (
        <PlanAsk id={item.id} path={ask.path} proposed={ask.text} {...answering} />
      )}
      {ask.type === "terminal" && (
        <TerminalAsk ask={ask} {...answering} onRun={() => run(() => runInTerminal(ask.command))} />
      )}
      {ask.type === "pick" && (
        <AskFrame icon={MousePointerClick} title="Point at something in the page">
          <p>{ask.reason}</p>
          <div className="row wrap">
            <Button variant="primary" onClick={() => run(() => showBrowser().then(startPicking))}>
              Pick an element
            </Button>
            {decline}
          </div>
        </AskFrame>
      )}
      {ask.type === "take_over" && (
        <AskFrame icon={Hand} title="Take over the browser">
          <p>{ask.reason}</p>
          <div className="row wrap">
            <Button
              variant="primary"
              onClick={() => run(() => answerAsk(item, { type: "allow" }).then(handBack))}
            >
              Done, hand it back
            </Button>
            <Button onClick={() => run(showBrowser)}>Show the browser</Button>
            {decline}
          </div>
        </AskFrame>
      )}
      {failure && <Notice tone="bad">{failure.message}</Notice>}
    </>
  );
}
