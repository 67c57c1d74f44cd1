import { FlaskConical, X, type LucideIcon } from "lucide-react";
import { IconButton } from "../components";
import { send } from "./commands";
import { activeConditions, toggleCondition } from "./conditions";
import { useBrowser } from "./store";

/** Lists all that keeps the page from being what a visitor gets, each with a way to end it. */
export function OverrideBar() {
  const emulation = useBrowser(({ state }) => state?.emulation);
  const mocks = useBrowser(({ state }) => state?.mocks) ?? [];
  const conditions = activeConditions(emulation);
  if (conditions.length + mocks.length === 0) return null;
  return (
    <ul className="browser-overrides" aria-label="Mocks and emulation">
      {conditions.map((condition) => (
        <Override
          key={condition.name}
          icon={condition.icon}
          text={condition.name}
          onEnd={() => toggleCondition(condition)}
        />
      ))}
      {mocks.map(({ id, summary }) => (
        <Override
          key={id}
          icon={FlaskConical}
          text={`Mock: ${summary}`}
          onEnd={() => send({ type: "end_mock", id })}
        />
      ))}
    </ul>
  );
}

interface OverrideProps {
  icon: LucideIcon;
  text: string;
  onEnd: () => void;
}

function Override({ icon: Icon, text, onEnd }: OverrideProps) {
  return (
    <li className="browser-override row">
      <Icon size={13} />
      <span className="truncate" title={text}>
        {text}
      </span>
      <IconButton small icon={X} label={`End “${text}”`} onClick={onEnd} />
    </li>
  );
}
