import { AppWindow, CircleAlert, RotateCw, Unplug } from "lucide-react";
import { use, useRef } from "react";
import type { Job, Project, Tab } from "../api/protocol";
import { Button, EmptyState, Loading } from "../components";
import { AppCommands } from "../jobs/AppCommands";
import { send } from "./commands";
import { useDeviceViewport } from "./devices";
import { PanelExtension } from "./extension";
import type { Size } from "./geometry";
import { isBlank } from "./labels";
import { OverrideBar } from "./OverrideBar";
import { PageDialog } from "./page/PageDialog";
import { PageView } from "./page/PageView";
import { usePixelRatio, useSize } from "./screen";
import { DevServer, StartView } from "./StartView";
import { useBrowser } from "./store";

interface PageAreaProps {
  project: Project | undefined;
  jobs: Job[];
  tab: Tab | undefined;
  isWatched: boolean;
}

/** The area for the page. With no page to show, it shows the reason. */
export function PageArea(props: PageAreaProps) {
  const stage = useRef<HTMLDivElement>(null);
  const area = useSize(stage);
  // The bar only shrinks the picture, so that a mock does not resize the page under the agent.
  const whole = useRef<HTMLDivElement>(null);
  // A panel beside the page does not narrow it either, since that could change its layout.
  const split = useRef<HTMLDivElement>(null);
  const { height } = useSize(whole) ?? {};
  const { width } = useSize(split) ?? {};
  useDeviceViewport(width && height ? { width, height } : undefined, usePixelRatio());
  return (
    <div ref={split} className="browser-split">
      <div ref={whole} className="browser-area">
        <OverrideBar />
        <div ref={stage} className="browser-stage">
          <StageContent {...props} area={area} />
          <PageDialog />
        </div>
      </div>
      {use(PanelExtension).panel}
    </div>
  );
}

function StageContent({ project, jobs, tab, isWatched, area }: PageAreaProps & { area?: Size }) {
  const state = useBrowser((browser) => browser.state);
  if (!state) return <Loading>Connecting…</Loading>;
  if (state.status.type === "starting") return <Loading>Starting the browser…</Loading>;
  if (state.status.type === "failed") {
    const retry = <Button onClick={() => send({ type: "new_tab", url: null })}>Try again</Button>;
    return (
      <EmptyState icon={CircleAlert} title="The browser did not start" actions={retry}>
        {state.status.message}
      </EmptyState>
    );
  }
  if (state.realWindow) {
    const bringBack = () => send({ type: "real_window", open: false });
    const action = <Button onClick={bringBack}>Bring the tabs back</Button>;
    return (
      <EmptyState icon={AppWindow} title="The tabs are in a separate window" actions={action}>
        What you sign in to there stays signed in here.
      </EmptyState>
    );
  }
  if (!tab || (isBlank(tab.url) && !tab.loading && !tab.title)) {
    return <StartView project={project} jobs={jobs} />;
  }
  if (tab.error !== null && !tab.loading) {
    const hasServices = project !== undefined && project.services.length > 0;
    const actions = (
      <>
        <Button icon={RotateCw} onClick={() => send({ type: "reload" })}>
          Try again
        </Button>
        {hasServices && <DevServer project={project} />}
      </>
    );
    return (
      <EmptyState icon={Unplug} title="The page failed to load" actions={actions}>
        {tab.error}
        {hasServices && <AppCommands project={project} />}
      </EmptyState>
    );
  }
  return area && <PageView key={tab.id} tab={tab} area={area} isWatched={isWatched} />;
}
