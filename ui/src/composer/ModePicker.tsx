import { ClipboardList, MessageCircle, Pencil, Repeat } from "lucide-react";
import { MenuItem, MenuSeparator, Picker } from "../components";
import { choose } from "../drafts/store";
import { capitalise } from "../lib/words";
import { showSettings } from "../shell/overlay";
import { useChat } from "../transcript/store";
import type { Target } from "../transcript/target";

const MODES = {
  edit: { icon: Pencil, detail: "Reads, changes and runs the project" },
  plan: { icon: ClipboardList, detail: "Only reads, and writes a plan for you to accept" },
  chat: { icon: MessageCircle, detail: "Talks, with no tools for the project" },
} as const;

export const MODE_NAMES = ["edit", "plan", "chat"] as const;

/** Chooses the next prompt's mode, and the loop that it starts or leaves. */
export function ModePicker({ target: { project, choices, draftKey } }: { target: Target }) {
  const running = useChat(({ transcript: { loop } }) =>
    loop?.status.type === "running" ? loop.name : "",
  );
  const mode = choices.mode ?? "edit";
  const loop = choices.loop ?? running;
  const chooseLoop = (name: string) => choose(draftKey, { loop: name === running ? null : name });

  return (
    <Picker
      name="Mode"
      value={[capitalise(mode), loop].filter(Boolean).join(" · ")}
      icon={loop ? Repeat : undefined}
    >
      {MODE_NAMES.map((name) => (
        <MenuItem
          key={name}
          {...MODES[name]}
          checked={name === mode}
          onSelect={() => choose(draftKey, { mode: name })}
        >
          {capitalise(name)}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem checked={!loop} onSelect={() => chooseLoop("")}>
        No loop
      </MenuItem>
      {project.loops.map(({ name, description }) => (
        <MenuItem
          key={name}
          icon={Repeat}
          detail={description}
          checked={name === loop}
          onSelect={() => chooseLoop(name)}
        >
          {name}
        </MenuItem>
      ))}
      <MenuItem onSelect={() => showSettings("loops")}>Edit loops…</MenuItem>
    </Picker>
  );
}
