// These run in the window, where they can use nothing from around them.

/** Clicks a chat in the sidebar. Gives the milliseconds until its end is drawn, and until all of it is there. */
export async function openChat(link: HTMLElement): Promise<{ end: number; whole: number }> {
  const drawn = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const log = () => document.querySelector("[role=log]");
  function showsTheEnd(): boolean {
    const end = [...document.querySelectorAll(".transcript-row[data-type=end]")].at(-1);
    const [frame, row] = [log()?.getBoundingClientRect(), end?.getBoundingClientRect()];
    if (!frame || !row || !end || getComputedStyle(end).visibility !== "visible") return false;
    const isLast = end.parentElement?.nextElementSibling === null;
    return isLast && row.top > frame.top && row.bottom <= frame.bottom;
  }
  await drawn();
  const start = performance.now();
  link.click();
  while (!showsTheEnd()) await drawn();
  await drawn();
  const end = performance.now() - start;
  while (log()?.getAttribute("aria-busy") === "true") await drawn();
  return { end, whole: performance.now() - start };
}

interface Timed extends HTMLElement {
  frames?: number[];
}

export function startTimingFrames(body: Timed): void {
  const frames: number[] = (body.frames = []);
  let last = performance.now();
  requestAnimationFrame(function note() {
    const now = performance.now();
    frames.push(now - last);
    last = now;
    if (body.frames === frames) requestAnimationFrame(note);
  });
}

/** Gives the milliseconds from each frame to the next. */
export function stopTimingFrames(body: Timed): number[] {
  const { frames = [] } = body;
  body.frames = undefined;
  return frames;
}

/** The page as it is drawn now, with no script. */
export function drawnPage(): string {
  const page = document.documentElement.cloneNode(true) as HTMLElement;
  page.querySelectorAll("script, link[rel=modulepreload]").forEach((it) => it.remove());
  // HTML cannot say how far something is scrolled.
  const scrolled = document.querySelector("[role=log]")?.scrollTop ?? 0;
  page
    .querySelector<HTMLElement>("[role=log] > *")
    ?.style.setProperty("margin-top", `-${scrolled}px`);
  return `<!doctype html>${page.outerHTML}`;
}
