import { ArrowLeft, RotateCw } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef, useState, type KeyboardEvent } from "react";
import type { BrowserState, Viewport } from "../../api/protocol";
import { Badge, IconButton, Loading, Notice } from "../../components";
import { cardBrowser } from "../cardPage";
import { fitInto, type Size } from "../geometry";
import { useSize, useWindowIsShown } from "../screen";
import { commandKey } from "../shortcuts";
import "./page.css";
import { PromptSheet } from "./PageDialog";
import { PageInput } from "./PageInput";
import { SelectList } from "./SelectList";
import { SuggestionList } from "./SuggestionList";
import { PageTarget } from "./target";

const DESKTOP: Viewport = { width: 1280, height: 800, scale: 1, mobile: false };
const TALLEST = 1280;
const SMALLEST_SIDE = 200;

/** `desktop` shrinks a wide page into the area, and `actual` lays the page out for the area. */
export type PageScale = "desktop" | "actual";

function viewportFor(area: Size, scale: PageScale): Viewport {
  const width = Math.max(area.width, scale === "desktop" ? DESKTOP.width : SMALLEST_SIDE);
  const height = Math.round((width * area.height) / area.width);
  return {
    width,
    height: Math.min(Math.max(height, SMALLEST_SIDE), TALLEST),
    scale: 1,
    mobile: false,
  };
}

interface CardPageProps {
  card: string;
  /** Tells this page's controls from those of the pages beside it. */
  name: string;
  /** Without it the page keeps its size, as it must while an agent works on it. */
  scale?: PageScale;
  /** The card has no page open, or no browser. */
  onClosed: () => void;
}

/** A card's live page, which takes the mouse and the keyboard. */
export function CardPage({ card, name, scale, onClosed }: CardPageProps) {
  const browser = useMemo(() => cardBrowser(card), [card]);
  const canvas = useRef<HTMLCanvasElement>(null);
  const stage = useRef<HTMLDivElement>(null);
  const address = useRef<HTMLInputElement>(null);
  const area = useSize(stage);
  const isWatched = useWindowIsShown();
  const [state, setState] = useState<BrowserState>();
  const [frameSize, setFrameSize] = useState<Size>();
  const [typed, setTyped] = useState<string>();
  const tab = state?.tabs.find(({ id }) => id === state.active);
  const prompt = state?.prompt;
  const close = useEffectEvent(onClosed);

  useEffect(() => browser.onUpdate("state", (update) => setState(update.state)), [browser]);
  useEffect(() => {
    if (!isWatched || !canvas.current) return;
    return browser.follow({
      canvas: canvas.current,
      onPainted: ({ width, height }) =>
        setFrameSize((old) =>
          old?.width === width && old.height === height ? old : { width, height },
        ),
      onProblem: () => close(),
    });
  }, [browser, isWatched]);
  useEffect(() => {
    if (area && scale) browser.sendInput({ type: "resize", viewport: viewportFor(area, scale) });
  }, [browser, area, scale]);
  // The card's agent and the panel use this browser too, and must not find it a column wide.
  const isResized = scale !== undefined;
  useEffect(() => {
    if (isResized) return () => browser.sendInput({ type: "resize", viewport: DESKTOP });
  }, [browser, isResized]);
  const hasNoPage = state !== undefined && state.status.type !== "starting" && !tab;
  useEffect(() => {
    if (hasNoPage) close();
  }, [hasNoPage]);

  function onKeyDown(event: KeyboardEvent) {
    const key = commandKey(event);
    if (key === "l") address.current?.select();
    else if (key === "r" || event.key === "F5") browser.send({ type: "reload" });
    else if (key === "[") browser.send({ type: "back" });
    else if (key === "]") browser.send({ type: "forward" });
    else return;
    event.preventDefault();
  }

  const page = frameSize && area && fitInto(frameSize, area);
  return (
    <PageTarget value={browser}>
      <div className="card-page" onKeyDown={onKeyDown}>
        <form
          className="card-page-bar row"
          onSubmit={(event) => {
            event.preventDefault();
            const url = typed ?? tab?.url ?? "";
            const isPath = url.startsWith("/") && URL.canParse(url, tab?.url);
            browser.send({ type: "open", url: isPath ? new URL(url, tab?.url).href : url });
            setTyped(undefined);
          }}
        >
          <IconButton
            icon={ArrowLeft}
            label="Back"
            disabled={!tab?.canGoBack}
            onClick={() => browser.send({ type: "back" })}
          />
          <IconButton
            icon={RotateCw}
            label="Reload"
            onClick={() => browser.send({ type: "reload" })}
          />
          <input
            ref={address}
            className="input grow"
            aria-label={`Address of ${name}`}
            spellCheck={false}
            value={typed ?? tab?.url.replace(/^http:\/\//, "") ?? ""}
            onChange={({ target }) => setTyped(target.value)}
          />
          {page && !tab?.error && <Badge tone="accent">Live</Badge>}
        </form>
        {tab?.error && <Notice tone="bad">{tab.error}</Notice>}
        <div ref={stage} className="card-page-stage">
          {!page && <Loading>Waiting for the page…</Loading>}
          <div
            className="browser-page"
            hidden={!page}
            style={page && { width: page.width * page.zoom, height: page.height * page.zoom }}
          >
            <canvas
              ref={canvas}
              role="img"
              aria-label={`The page of ${name}: ${tab?.title ?? ""}`}
            />
            {page && <PageInput page={page} />}
            {page && prompt?.type === "select" && (
              <SelectList anchor={prompt.rect} options={prompt.options} page={page} />
            )}
            {page && prompt?.type === "suggestions" && (
              <SuggestionList
                key={prompt.values.join("\n")}
                anchor={prompt.rect}
                values={prompt.values}
                page={page}
              />
            )}
          </div>
          <PromptSheet prompt={prompt} />
        </div>
      </div>
    </PageTarget>
  );
}
