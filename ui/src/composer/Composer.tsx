import { ArrowUp, Square } from "lucide-react";
import { useEffect } from "react";
import type { Project } from "../api/protocol";
import { picksDelivered } from "../browser";
import { Button, reportError, Spinner } from "../components";
import { ScreenshotMenu } from "../desktop/ScreenshotMenu";
import { attach, getDraft, isBlank, removeSent, updateDraft, useDraft } from "../drafts/store";
import { useAction } from "../lib/useAction";
import { GuestLimits, isGuest } from "../models/guests";
import { ProveButton } from "../proofs/ProveButton";
import { ProblemNotice } from "../shell/ProblemNotice";
import { stopTurn } from "../transcript/actions";
import { useChat } from "../transcript/store";
import { sendPrompt, useTarget, type Target } from "../transcript/target";
import { VoiceBar, VoiceButton } from "../voice";
import { AttachmentChips, FileChip } from "./Attachments";
import "./composer.css";
import { GatePicker } from "./GatePicker";
import { AttachButton, useFileInput } from "./FileInput";
import { ModePicker } from "./ModePicker";
import { Pickers, useChosenModel } from "./Pickers";
import { PromptField } from "./PromptField";
import { VisionNotice } from "./VisionNotice";

function DraftChips({ target: { project, draftKey } }: { target: Target }) {
  const { attachments, files } = useDraft(draftKey);
  if (attachments.length + files.length === 0) return null;
  return (
    <div className="attachments">
      <AttachmentChips
        attachments={attachments}
        project={project.path}
        onChange={(attachments) => updateDraft(draftKey, { attachments })}
      />
      {files.map((path, index) => (
        <FileChip
          key={path}
          path={path}
          onRemove={() => updateDraft(draftKey, { files: files.toSpliced(index, 1) })}
        />
      ))}
      <ProveButton
        project={project.path}
        attachments={attachments}
        onAttach={(proof) => attach(draftKey, proof)}
      />
    </div>
  );
}

function StopButton({ session }: { session: string }) {
  const { run, busy } = useAction();
  const stop = () => run(() => stopTurn(session).catch(reportError));
  return (
    <Button icon={Square} busy={busy} onClick={stop}>
      Stop
    </Button>
  );
}

export function Composer({ project }: { project: Project }) {
  const target = useTarget(project);
  const { draftKey } = target;
  const draft = useDraft(draftKey);
  const runningSession = useChat(({ session, transcript }) => transcript.running && session);
  const model = useChosenModel(target);
  const sending = useAction();
  const attaching = useFileInput((attachment) => attach(draftKey, attachment));
  const canSend = !isBlank(draft) && !sending.busy && !attaching.busy;

  // A failure belongs to the chat in which it happened.
  useEffect(() => sending.dismiss, [sending.dismiss, draftKey]);

  async function sendDraft() {
    await picksDelivered();
    const sent = getDraft(draftKey);
    const { text, attachments, files } = sent;
    const session = await sendPrompt(target, { text: text.trim(), attachments }, files);
    removeSent(session, sent);
  }

  const send = () => canSend && sending.run(sendDraft);

  const isSteering = runningSession && target.session;
  return (
    <>
      {sending.failure && (
        <ProblemNotice title="Not sent" problem={sending.failure} onDismiss={sending.dismiss} />
      )}
      {attaching.failure && (
        <ProblemNotice problem={attaching.failure} onDismiss={attaching.dismiss} />
      )}
      {model && isGuest(model) && <GuestLimits model={model} />}
      {model && <VisionNotice model={model} attachments={draft.attachments} />}
      <div className="composer" {...attaching.handlers}>
        <VoiceBar target={target} onSend={() => sending.run(sendDraft)} />
        <DraftChips target={target} />
        <PromptField
          target={target}
          placeholder={
            isSteering ? "Steer the agent, @ for files" : "Ask for a change, @ for files"
          }
          onSend={send}
        />
        <div className="composer-bar">
          <div className="composer-pickers">
            <ModePicker target={target} />
            <Pickers target={target} />
            <GatePicker target={target} />
          </div>
          {attaching.busy && <Spinner />}
          <AttachButton onFiles={attaching.add} />
          <ScreenshotMenu onTake={attaching.addStored} />
          <VoiceButton />
          {runningSession && <StopButton session={runningSession} />}
          {(!runningSession || !isBlank(draft)) && (
            <Button
              variant="primary"
              className="composer-send"
              icon={ArrowUp}
              aria-label="Send"
              title="Send"
              busy={sending.busy}
              disabled={!canSend}
              onClick={send}
            />
          )}
        </div>
      </div>
    </>
  );
}
