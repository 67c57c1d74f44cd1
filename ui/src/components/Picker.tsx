import { ChevronDown, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Menu } from "./Menu";

interface PickerProps {
  name: string;
  value: string;
  icon?: LucideIcon;
  children: ReactNode;
}

export function Picker({ name, value, icon: Icon, children }: PickerProps) {
  const trigger = (
    <button type="button" className="picker" aria-label={`${name}: ${value}`} title={value}>
      {Icon && <Icon size={12} />}
      <span className="truncate">{value}</span>
      <ChevronDown size={12} className="picker-chevron" />
    </button>
  );
  return <Menu trigger={trigger}>{children}</Menu>;
}
