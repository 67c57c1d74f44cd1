import { BadgeCheck } from "lucide-react";
import { IconButton, Menu, MenuItem } from "../components";
import { choose } from "../drafts/store";
import type { Target } from "../transcript/target";

export function GatePicker({ target: { project, choices, draftKey } }: { target: Target }) {
  const offered = project.gate ?? project.suggestedGate;
  const gate = choices.gate ?? project.gate;
  if (!offered) return null;
  const trigger = (
    <IconButton
      small
      icon={BadgeCheck}
      className="gate-picker"
      data-set={Boolean(gate)}
      label={`Gate: ${gate || "none"}`}
    />
  );
  return (
    <Menu trigger={trigger}>
      <MenuItem
        checked={gate === offered}
        detail="Runs when the agent says that it is done. Failures go back to it."
        onSelect={() => choose(draftKey, { gate: offered })}
      >
        <code>{offered}</code>
      </MenuItem>
      <MenuItem checked={!gate} onSelect={() => choose(draftKey, { gate: "" })}>
        No gate
      </MenuItem>
    </Menu>
  );
}
