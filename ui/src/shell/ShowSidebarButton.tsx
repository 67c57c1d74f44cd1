import { PanelLeft } from "lucide-react";
import { IconButton } from "../components";
import { toggleSidebar, useLayout } from "./layout";

export function ShowSidebarButton() {
  const hidden = useLayout((layout) => layout.sidebarHidden);
  return hidden && <IconButton icon={PanelLeft} label="Show the sidebar" onClick={toggleSidebar} />;
}
