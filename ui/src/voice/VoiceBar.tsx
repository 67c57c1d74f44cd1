import { Footprints, Mic, Radio, Square, VolumeX } from "lucide-react";
import { useEffect, type KeyboardEvent } from "react";
import { Button, IconButton, Notice } from "../components";
import { useDraft } from "../drafts/store";
import { showShortcut } from "../lib/keys";
import { SHORTCUTS } from "../shell/shortcuts";
import type { Target } from "../transcript/target";
import { DeviceMenu } from "./DeviceMenu";
import { interleave } from "./interleave";
import { MakeCards } from "./MakeCards";
import {
  act,
  closeVoice,
  endTalk,
  NOT_SENT,
  openVoice,
  pressTalkKey,
  releaseTalkKey,
  startWalk,
  toggleHandsFree,
  useVoice,
} from "./store";
import { freshPicks, useTalkKey, useVoiceMode } from "./useVoiceMode";
import "./voice.css";
import { DownloadProgress, VoiceStatus } from "./VoiceStatus";

interface VoiceBarProps {
  target: Target;
  /** Sends the draft as it is at that moment. */
  onSend: () => void;
}

export function VoiceButton() {
  const open = useVoice((voice) => voice.open);
  return (
    <IconButton
      icon={Mic}
      label="Voice mode"
      aria-pressed={open}
      onClick={open ? closeVoice : openVoice}
    />
  );
}

export function VoiceBar(props: VoiceBarProps) {
  const open = useVoice((voice) => voice.open);
  useTalkKey();
  // The microphone must not stay open, or open again, where nothing shows it.
  useEffect(() => closeVoice, []);
  return (
    <>
      {open && <OpenVoiceBar {...props} />}
      <MakeCards target={props.target} />
    </>
  );
}

function OpenVoiceBar({ target, onSend }: VoiceBarProps) {
  useVoiceMode(target, onSend);
  const talk = useVoice((voice) => voice.talk);
  const problem = useVoice((voice) => voice.problem);
  const download = useVoice(({ engine }) => engine?.download);
  const isSpeaking = useVoice(({ engine }) => engine?.speaking);
  return (
    <section className="voice stack" aria-label="Voice mode">
      {problem && (
        <Notice tone="bad" onDismiss={() => useVoice.setState({ problem: undefined })}>
          {problem.message}
        </Notice>
      )}
      <div className="voice-controls">
        <VoiceStatus />
        {isSpeaking && (
          <IconButton icon={VolumeX} label="Stop speaking" onClick={() => act({ type: "hush" })} />
        )}
        {talk === "walk" ? (
          <Button small variant="primary" icon={Square} onClick={endTalk}>
            End the walk-through
          </Button>
        ) : (
          <>
            {talk !== "hands-free" && <HoldButton isHeld={talk === "held"} />}
            <IconButton
              icon={Radio}
              label="Hands-free"
              aria-pressed={talk === "hands-free"}
              onClick={toggleHandsFree}
            />
            <IconButton icon={Footprints} label="Talk through the app" onClick={startWalk} />
          </>
        )}
        <DeviceMenu project={target.project.path} />
      </div>
      {download && <DownloadProgress {...download} />}
      <Caption draftKey={target.draftKey} />
    </section>
  );
}

function HoldButton({ isHeld }: { isHeld: boolean }) {
  const isPress = ({ key, repeat }: KeyboardEvent) => !repeat && (key === " " || key === "Enter");
  return (
    <Button
      small
      className="voice-hold"
      variant={isHeld ? "primary" : "plain"}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        if (event.button === 0) pressTalkKey();
      }}
      onLostPointerCapture={releaseTalkKey}
      onKeyDown={(event) => isPress(event) && pressTalkKey()}
      onKeyUp={(event) => isPress(event) && releaseTalkKey()}
    >
      Hold to talk <kbd>{showShortcut(SHORTCUTS.talk)}</kbd>
    </Button>
  );
}

/** The words as they are heard, or else what to do. */
function Caption({ draftKey }: { draftKey: string }) {
  const hearing = useVoice((voice) => voice.hearing);
  const remark = useVoice((voice) => voice.remark);
  const isWalking = useVoice(({ talk }) => talk === "walk");
  const { attachments, text: written } = useDraft(draftKey);
  if (hearing.length > 0) {
    const words = interleave(hearing, freshPicks(attachments, hearing));
    return <p className="voice-words">{words}</p>;
  }
  if (remark === NOT_SENT && !written) return null;
  const hint = isWalking && "Say what should change, and click each thing as you name it.";
  const text = remark ?? hint;
  return text && <p className="small muted">{text}</p>;
}
