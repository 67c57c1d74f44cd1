import { Brush } from "lucide-react";
import type { ComponentProps } from "react";
import type { Project } from "../api/protocol";
import { BrowserPanel } from "../browser";
import { PanelExtension, type Extension } from "../browser/extension";
import { useBrowser } from "../browser/store";
import { Badge, Button, onFirstUse } from "../components";
import { showShortcut } from "../lib/keys";
import { SHORTCUTS } from "../shell/shortcuts";
import { hasContent, toggleDesign, useDesign, useDesignView } from "./store";

const DesignPanel = onFirstUse(async () => (await import("./DesignPanel")).DesignPanel);
const DesignLayer = onFirstUse(async () => (await import("./DesignLayer")).DesignLayer);

function DesignButton({ designKey }: { designKey: string }) {
  const isOpen = useDesignView((view) => view.isOpen);
  const unsent = useDesign(designKey).items.filter(hasContent).length;
  return (
    <Button
      className="browser-design"
      variant="quiet"
      icon={Brush}
      title={`Adjust the page by hand, pin notes and draw (${showShortcut(SHORTCUTS.design)})`}
      aria-label={unsent > 0 ? `Design, ${unsent} not sent` : "Design"}
      aria-pressed={isOpen}
      onClick={toggleDesign}
    >
      <span className="browser-design-label">Design</span>
      {unsent > 0 && <Badge>{unsent}</Badge>}
    </Button>
  );
}

/** The browser panel, with design by hand. */
export function DesignableBrowser(
  props: ComponentProps<typeof BrowserPanel> & { project: Project },
) {
  const { project } = props;
  const isOpen = useDesignView((view) => view.isOpen);
  const context = useBrowser(({ cards }) => cards?.shown);
  const key = context ? `${project.path} ${context}` : project.path;
  const scope = { project: project.path, key };
  const extension: Extension = {
    button: <DesignButton designKey={key} />,
    panel: isOpen && <DesignPanel key={key} project={project} scope={scope} />,
    layer: (page) => isOpen && <DesignLayer scope={scope} page={page} />,
  };
  return (
    <PanelExtension value={extension}>
      <BrowserPanel {...props} />
    </PanelExtension>
  );
}
