import { useCallback, useLayoutEffect, useRef, useState } from "react";
import type { KeyboardEvent, WheelEvent } from "react";

const AT_END_PX = 4;
/** For this long after its content has changed size, a virtual list moves the scroller itself. */
const SETTLE_MS = 500;
const UPWARD_KEYS = ["ArrowUp", "PageUp", "Home"];

function isAtEnd({ scrollHeight, clientHeight, scrollTop }: HTMLElement): boolean {
  return scrollHeight - clientHeight - scrollTop < AT_END_PX;
}

/** Keeps a scroller at its end as its content grows, until the user scrolls up. */
export function useFollow(toTop?: () => void) {
  const scrollerRef = useRef<HTMLDivElement>(null);
  const contentRef = useRef<HTMLDivElement>(null);
  const seen = useRef({
    following: true,
    top: 0,
    resizedAt: 0,
    wheeledUpAt: -Infinity,
    isHeld: false,
    isSeeking: false,
  }).current;
  const [following, setFollowing] = useState(true);

  const follow = useCallback(() => {
    const scroller = scrollerRef.current;
    if (!scroller) return;
    scroller.scrollTop = scroller.scrollHeight;
    seen.top = scroller.scrollTop;
    seen.following = true;
    setFollowing(true);
  }, [seen]);

  function leave() {
    const scroller = scrollerRef.current;
    if (!scroller || scroller.scrollHeight <= scroller.clientHeight) return;
    seen.following = false;
    setFollowing(false);
  }

  /** Lets `scroll` go elsewhere. A virtual list can pass its end while it measures rows on the way. */
  function seek(scroll: () => void) {
    Object.assign(seen, { following: false, isSeeking: true });
    scroll();
    setTimeout(() => {
      seen.isSeeking = false;
      if (scrollerRef.current && isAtEnd(scrollerRef.current)) follow();
      else setFollowing(seen.following);
    }, SETTLE_MS);
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => {
      seen.resizedAt = performance.now();
      if (seen.following) follow();
    });
    for (const element of [scrollerRef.current, contentRef.current]) {
      if (element) observer.observe(element);
    }
    return () => observer.disconnect();
  }, [seen, follow]);

  function onScroll() {
    if (!scrollerRef.current) return;
    const { scrollTop } = scrollerRef.current;
    const moved = scrollTop - seen.top;
    seen.top = scrollTop;
    if (isAtEnd(scrollerRef.current)) {
      // The wheel's glide begins slowly, and a list that measures a row meanwhile moves down.
      const isLeaving = performance.now() - seen.wheeledUpAt < SETTLE_MS;
      if (moved > 0 && !seen.isSeeking && !isLeaving) follow();
    } else if (seen.following && moved < 0) {
      const isSettling = !seen.isHeld && performance.now() - seen.resizedAt < SETTLE_MS;
      if (isSettling) follow();
      else leave();
    }
  }

  function onWheel({ deltaY }: WheelEvent) {
    seen.wheeledUpAt = deltaY < 0 ? performance.now() : -Infinity;
    if (deltaY < 0) leave();
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const { key, target, currentTarget } = event;
    if (target instanceof HTMLInputElement) return;
    if (UPWARD_KEYS.includes(key)) leave();
    if (target !== currentTarget || (key !== "Home" && key !== "End")) return;
    // The browser's own glide would stop at the first row that a virtual list measures.
    event.preventDefault();
    if (key === "End") follow();
    else if (toTop) toTop();
    else currentTarget.scrollTop = 0;
  }

  const scrollerProps = {
    ref: scrollerRef,
    tabIndex: 0,
    onScroll,
    onWheel,
    onKeyDown,
    onPointerDown: () => (seen.isHeld = true),
    onPointerUp: () => (seen.isHeld = false),
  };
  return { scrollerProps, contentRef, following, follow, seek };
}
