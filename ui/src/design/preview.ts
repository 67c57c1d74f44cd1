import { useEffect } from "react";
import { request } from "../api/client";
import type { Preview, PreviewEdit, PreviewedElement } from "../api/protocol";
import { useBrowser } from "../browser/store";
import { isInView } from "./conditions";
import { cssOf, isValid } from "./properties";
import { getPins, hasContent, onDesignChange, updateItem, useDesignView, type Pin } from "./store";

/** Each renewal also puts the preview back after a reload, and moves the pins with the page. */
const RENEWAL_MS = 400;

/** A request that overtook the one which ends the preview would leave it on the page. */
let lastRequest: Promise<unknown> = Promise.resolve();

function putOnPage(edits: PreviewEdit[]): Promise<Preview> {
  const answer = lastRequest.then(() => request("design.preview", { edits }));
  lastRequest = answer.catch(() => undefined);
  return answer;
}

export function endPreview(): Promise<unknown> {
  // A page that cannot be reached ends its preview by itself.
  return putOnPage([]).catch(() => undefined);
}

function editOf({ id, original, text, style }: Pin): PreviewEdit[] {
  if (!original) return [];
  const valid = Object.entries(style).filter(([property, it]) => isValid(property, it));
  const css = Object.fromEntries(valid.map(([property, it]) => [property, cssOf(property, it)]));
  return [
    { id, selector: original.selector, oldText: original.text, text: text ?? null, style: css },
  ];
}

/** A proof expects what the browser computed, which for a width may not be what was typed. */
function noteComputed(key: string, sent: Pin, { values }: PreviewedElement) {
  const pin = getPins(key).find(({ id }) => id === sent.id);
  const width = useBrowser.getState().state?.viewport.width;
  if (pin?.style !== sent.style || pin.original?.viewport.width !== width) return;
  const entries = Object.entries(pin.style);
  if (entries.every(([property, { computed }]) => computed === values[property])) return;
  const measured = entries.map(([name, it]) => [name, { ...it, computed: values[name] }] as const);
  updateItem(key, pin.id, { style: Object.fromEntries(measured) });
}

/** Shows the design on the page, and notes what the browser made of it. */
export async function renewPreview(key: string): Promise<void> {
  const { selected } = useDesignView.getState();
  const pins = getPins(key).filter((it) => (hasContent(it) || it.id === selected) && isInView(it));
  const { isPaused, shown } = await putOnPage(pins.flatMap(editOf));
  if (isPaused) return;
  const byId = Object.fromEntries(shown.map((element) => [element.id, element]));
  if (JSON.stringify(byId) !== JSON.stringify(useDesignView.getState().shown)) {
    useDesignView.setState({ shown: byId });
  }
  for (const pin of pins) {
    const element = byId[pin.id];
    if (element) noteComputed(key, pin, element);
  }
}

/** Keeps the design on the page for as long as `isOn` holds. */
export function usePreview(key: string, isOn: boolean) {
  useEffect(() => {
    if (!isOn) return;
    let isRunning = true;
    let wake = () => {};
    async function run() {
      while (isRunning) {
        const next = new Promise<void>((resolve) => (wake = resolve));
        // A page that is loading, or has failed to, shows none of the pins.
        await renewPreview(key).catch(() => useDesignView.setState({ shown: {} }));
        const timer = setTimeout(wake, RENEWAL_MS);
        await next;
        clearTimeout(timer);
      }
    }
    const stopWatching = onDesignChange(() => wake());
    void run();
    return () => {
      isRunning = false;
      stopWatching();
      void endPreview().then(() => useDesignView.setState({ shown: undefined }));
    };
  }, [key, isOn]);
}
