import { useEffect, type KeyboardEvent } from "react";
import type { Attachment, Job, Project } from "../api/protocol";
import "./browser.css";
import { CardSwitcher } from "./CardSwitcher";
import { setSourceProject } from "./commands";
import { useHandBackOnLeaving } from "./control";
import { Downloads } from "./Downloads";
import { Drawer } from "./drawer/Drawer";
import { activeTab } from "./model";
import { PageArea } from "./PageArea";
import { stopPicking, useTakenPicks } from "./picking";
import { useWindowIsShown } from "./screen";
import { browserShortcut } from "./shortcuts";
import { followBrowser, useBrowser } from "./store";
import { TabStrip } from "./TabStrip";
import { Toolbar } from "./Toolbar";

interface BrowserPanelProps {
  project: Project | null | undefined;
  jobs: Job[];
  /** A hidden panel asks for no frames. Keep it mounted, for the badge and for picks under way. */
  visible: boolean;
  onAttach: (attachment: Attachment) => void;
}

export function BrowserPanel({ project, jobs, visible, onAttach }: BrowserPanelProps) {
  const tab = useBrowser(activeTab);
  const windowIsShown = useWindowIsShown();
  const projectPath = project?.path;

  useEffect(followBrowser, []);
  useEffect(() => setSourceProject(projectPath), [projectPath]);
  useEffect(() => {
    if (!visible) stopPicking();
  }, [visible]);
  useHandBackOnLeaving(visible);
  useTakenPicks((pick) => onAttach({ type: "pick", pick }));

  function onKeyDown(event: KeyboardEvent) {
    const shortcut = browserShortcut(event);
    if (!shortcut) return;
    event.preventDefault();
    shortcut();
  }

  if (!visible) return null;
  return (
    <section className="browser-panel" aria-label="Browser" onKeyDown={onKeyDown}>
      <CardSwitcher />
      <TabStrip />
      <Toolbar tab={tab} />
      <PageArea project={project ?? undefined} jobs={jobs} tab={tab} isWatched={windowIsShown} />
      <Downloads />
      {tab && <Drawer tab={tab.id} project={projectPath} onAttach={onAttach} />}
    </section>
  );
}
