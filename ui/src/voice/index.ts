export { divertSpeech, startWalk, toggleHandsFree } from "./store";
export { VoiceBar, VoiceButton } from "./VoiceBar";
