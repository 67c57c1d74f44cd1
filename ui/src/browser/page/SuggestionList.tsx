import { use, useEffect, useEffectEvent, useId, useState } from "react";
import type { PageRect } from "../../api/protocol";
import { listPlacement, type Projection } from "../geometry";
import { PageTarget } from "./target";

interface SuggestionListProps {
  anchor: PageRect;
  values: string[];
  page: Projection;
}

/** The suggestions of a `<datalist>`. The page keeps the keyboard, so that typing narrows them. */
export function SuggestionList({ anchor, values, page }: SuggestionListProps) {
  const { sendInput } = use(PageTarget);
  const answer = (index: number | null) => sendInput({ type: "answer_suggestion", index });
  const id = useId();
  const [current, setCurrent] = useState(-1);

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const isForPage = event.target instanceof Element && event.target.closest(".page-input");
    if (!isForPage || event.isComposing) return;
    if (event.key === "ArrowDown") setCurrent((index) => Math.min(index + 1, values.length - 1));
    else if (event.key === "ArrowUp") setCurrent((index) => Math.max(index - 1, -1));
    else if (event.key === "Escape") answer(null);
    else if (event.key === "Enter" && current >= 0) answer(current);
    else return;
    event.preventDefault();
    event.stopPropagation();
  });

  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    window.addEventListener("keydown", listener, true);
    return () => window.removeEventListener("keydown", listener, true);
  }, []);

  useEffect(() => {
    document.getElementById(`${id}-${current}`)?.scrollIntoView({ block: "nearest" });
  }, [id, current]);

  return (
    <div
      className="popover page-select"
      role="listbox"
      aria-label="The page's suggestions"
      style={listPlacement(anchor, values.length, page)}
      onMouseDown={(event) => event.preventDefault()}
    >
      {values.map((value, index) => (
        <div
          key={index}
          id={`${id}-${index}`}
          className="menu-item"
          role="option"
          aria-selected={index === current}
          onMouseMove={() => setCurrent(index)}
          onClick={() => answer(index)}
        >
          <span className="truncate">{value}</span>
        </div>
      ))}
    </div>
  );
}
