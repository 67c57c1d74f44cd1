import { ChevronDown, Globe, SquareKanban } from "lucide-react";
import { Button, Menu, MenuItem, MenuSeparator } from "../components";
import { showContext } from "./commands";
import { useBrowser } from "./store";

const SHARED = "Your browser";

/** Chooses whose browser the panel shows. Renders only while a card has one. */
export function CardSwitcher() {
  const cards = useBrowser((browser) => browser.cards);
  if (!cards || cards.contexts.length === 0) return null;
  const shown = cards.contexts.find(({ id }) => id === cards.shown);
  const trigger = (
    <Button small variant="quiet" icon={shown ? SquareKanban : Globe} title="Whose browser to show">
      <span className="truncate">{shown?.title ?? SHARED}</span>
      <ChevronDown size={13} />
    </Button>
  );
  return (
    <div className="browser-tabs">
      <Menu trigger={trigger}>
        <MenuItem
          icon={Globe}
          detail="Cards start with its sign-ins"
          checked={!shown}
          onSelect={() => showContext(null)}
        >
          {SHARED}
        </MenuItem>
        <MenuSeparator />
        {cards.contexts.map(({ id, title }) => (
          <MenuItem
            key={id}
            icon={SquareKanban}
            checked={id === shown?.id}
            onSelect={() => showContext(id)}
          >
            {title}
          </MenuItem>
        ))}
      </Menu>
    </div>
  );
}
