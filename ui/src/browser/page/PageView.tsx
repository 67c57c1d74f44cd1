import { use, useEffect, useRef, useState } from "react";
import type { FrameHeader, Tab } from "../../api/protocol";
import { Loading } from "../../components";
import { PanelExtension } from "../extension";
import { paintFrames } from "../frames";
import { fitInto, type Size } from "../geometry";
import { usePicking } from "../picking";
import { useBrowser } from "../store";
import { AgentHighlight } from "./AgentHighlight";
import "./page.css";
import { PageInput } from "./PageInput";
import { PickLayer } from "./PickLayer";
import { SelectList } from "./SelectList";
import { SuggestionList } from "./SuggestionList";

interface PageViewProps {
  tab: Tab;
  area: Size;
  isWatched: boolean;
}

/** The page's pixels, and the layers over them. */
export function PageView({ tab, area, isWatched }: PageViewProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [frameSize, setFrameSize] = useState<Size>();
  const isPicking = usePicking(({ active }) => active);
  const { layer } = use(PanelExtension);
  const prompt = useBrowser(({ state }) => state?.prompt);

  useEffect(() => {
    if (!isWatched || !canvas.current) return;
    const watching = new AbortController();
    const onPainted = ({ width, height }: FrameHeader) =>
      setFrameSize((old) =>
        old?.width === width && old.height === height ? old : { width, height },
      );
    void paintFrames(canvas.current, onPainted, watching.signal);
    return () => watching.abort();
  }, [isWatched]);

  const page = frameSize && fitInto(frameSize, area);
  return (
    <>
      {!page && <Loading>Waiting for the page…</Loading>}
      <div
        className="browser-page"
        hidden={!page}
        style={page && { width: page.width * page.zoom, height: page.height * page.zoom }}
      >
        <canvas ref={canvas} role="img" aria-label={`The page: ${tab.title || tab.url}`} />
        {page && (
          <>
            <PageInput page={page} />
            <AgentHighlight tab={tab.id} page={page} />
            {isPicking ? <PickLayer page={page} /> : layer?.(page)}
            {prompt?.type === "select" && (
              <SelectList anchor={prompt.rect} options={prompt.options} page={page} />
            )}
            {prompt?.type === "suggestions" && (
              <SuggestionList
                key={prompt.values.join("\n")}
                anchor={prompt.rect}
                values={prompt.values}
                page={page}
              />
            )}
          </>
        )}
      </div>
    </>
  );
}
