import { Mic, Volume2 } from "lucide-react";
import type { VoiceDownload, VoiceState } from "../api/protocol";
import { Spinner } from "../components";
import { useChat } from "../transcript/store";
import { useVoice } from "./store";

/** The share of the level that each bar of the meter shows. */
const BARS = [0.45, 0.8, 1, 0.7, 0.4];

type Phase = "Speaking" | "Listening" | "Thinking" | "Transcribing" | "Getting ready" | "Ready";

function phaseOf(engine: VoiceState | undefined, isWorking: boolean, isHearing: boolean): Phase {
  if (!engine?.on) return "Getting ready";
  if (engine.speaking) return "Speaking";
  const waitsInBackground = engine.handsFree && isWorking && !isHearing;
  if (engine.listening && !waitsInBackground) return "Listening";
  if (engine.preparing) return "Getting ready";
  if (engine.transcribing) return "Transcribing";
  return isWorking ? "Thinking" : "Ready";
}

export function VoiceStatus() {
  const engine = useVoice((voice) => voice.engine);
  const isHearing = useVoice(({ hearing }) => hearing.length > 0);
  const hasFailed = useVoice(({ problem }) => problem !== undefined);
  const isWorking = useChat(({ transcript }) => transcript.running);
  const phase = phaseOf(engine, isWorking, isHearing);
  const isOff = hasFailed && !engine?.on;
  return (
    <span className="voice-status row" data-phase={phase}>
      {engine?.listening && phase !== "Speaking" ? (
        <LevelMeter />
      ) : (
        <PhaseIcon {...{ phase, isOff }} />
      )}
      <span className="truncate" role="status" aria-label="Voice">
        {isOff ? "Off" : phase}
      </span>
    </span>
  );
}

function PhaseIcon({ phase, isOff }: { phase: Phase; isOff: boolean }) {
  if (phase === "Speaking") return <Volume2 size={16} />;
  return phase === "Ready" || isOff ? <Mic size={16} /> : <Spinner />;
}

function LevelMeter() {
  const level = useVoice((voice) => voice.level);
  return (
    <span
      className="voice-meter"
      role="meter"
      aria-label="Microphone level"
      aria-valuenow={Math.round(level * 100)}
    >
      {BARS.map((share) => (
        <span key={share} style={{ height: `${15 + 85 * share * level}%` }} />
      ))}
    </span>
  );
}

export function DownloadProgress({ model, received, total }: VoiceDownload) {
  const megabytes = (bytes: number) => Math.round(bytes / 1_000_000);
  return (
    <label className="voice-download small muted">
      <span className="row">
        <span className="grow truncate">Downloading {model}, just this once</span>
        {megabytes(received)} {total > 0 && `of ${megabytes(total)}`} MB
      </span>
      <progress value={total > 0 ? received / total : undefined} />
    </label>
  );
}
