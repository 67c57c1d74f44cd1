import * as Dropdown from "@radix-ui/react-dropdown-menu";
import { Check, type LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { Message } from "./Message";

interface MenuProps {
  /** A button, which opens the menu. */
  trigger: ReactElement;
  align?: "start" | "end";
  side?: "top" | "bottom";
  children: ReactNode;
}

/** A dropdown menu, whose children are mounted only while it is open. */
export function Menu({ trigger, align = "start", side, children }: MenuProps) {
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>{trigger}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content
          className="popover menu"
          align={align}
          side={side}
          sideOffset={4}
          collisionPadding={8}
        >
          {children}
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  detail?: string;
  /** Set `checked`, to true or false, where the item is one of several choices. */
  checked?: boolean;
  disabled?: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, detail, checked, children, ...rest }: MenuItemProps) {
  const choice = checked === undefined ? {} : { role: "menuitemradio", "aria-checked": checked };
  return (
    <Dropdown.Item className="menu-item" {...choice} {...rest}>
      {Icon && <Icon size={15} className="muted" />}
      <span className="grow">
        {children}
        {detail && <span className="menu-detail">{detail}</span>}
      </span>
      {checked && <Check size={15} />}
    </Dropdown.Item>
  );
}

export function MenuSeparator() {
  return <Dropdown.Separator className="menu-separator" />;
}

/** A placeholder for items that are loading, or failed to load. A menu holds only items. */
export function MenuNote({ children }: { children: string }) {
  return (
    <Dropdown.Item className="menu-note small muted" disabled>
      <Message>{children}</Message>
    </Dropdown.Item>
  );
}
