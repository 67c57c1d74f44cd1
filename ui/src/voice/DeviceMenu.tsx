import { Settings2, Volume2 } from "lucide-react";
import { request } from "../api/client";
import type { DeviceChoice } from "../api/protocol";
import { IconButton, Menu, MenuItem, MenuNote, MenuSeparator } from "../components";
import { useRequest } from "../lib/useRequest";
import { capitalise } from "../lib/words";
import { fail, useDeviceChoice } from "./store";

const SPEAKER_TEST = "This is the voice that will answer you.";

export function DeviceMenu({ project }: { project: string }) {
  return (
    <Menu
      side="top"
      align="end"
      trigger={<IconButton icon={Settings2} label="Microphone and speaker" />}
    >
      <Devices project={project} />
    </Menu>
  );
}

/** The list is mounted each time that the menu opens, since headsets come and go. */
function Devices({ project }: { project: string }) {
  const { reply, failure } = useRequest("voice.devices", {});
  if (!reply) return <MenuNote>{failure?.message ?? "Looking for devices…"}</MenuNote>;
  const testSpeaker = () => void request("voice.say", { project, text: SPEAKER_TEST }).catch(fail);
  return (
    <>
      <Choices kind="microphone" names={reply.microphones} />
      <MenuSeparator />
      <Choices kind="speaker" names={reply.speakers} />
      <MenuSeparator />
      <MenuItem icon={Volume2} onSelect={testSpeaker}>
        Test the speaker
      </MenuItem>
    </>
  );
}

function Choices({ kind, names }: { kind: keyof DeviceChoice; names: string[] }) {
  const chosen = useDeviceChoice((choice) => choice[kind]);
  const inUse = names.find((name) => name === chosen);
  return (
    <div role="group" aria-label={capitalise(kind)}>
      <p className="menu-note small muted">{capitalise(kind)}</p>
      {[undefined, ...new Set(names)].map((name) => (
        <MenuItem
          key={name ?? ""}
          checked={name === inUse}
          onSelect={() => useDeviceChoice.setState({ [kind]: name })}
        >
          {name ?? "The system’s default"}
        </MenuItem>
      ))}
    </div>
  );
}
