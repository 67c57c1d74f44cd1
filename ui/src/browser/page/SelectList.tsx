import { Check } from "lucide-react";
import { Fragment, use, useEffect, useId, useRef, useState, type KeyboardEvent } from "react";
import type { PageRect, SelectOption } from "../../api/protocol";
import { listPlacement, type Projection } from "../geometry";
import { PageTarget } from "./target";
import { useBorrowedFocus } from "./useBorrowedFocus";

const TYPING_PAUSE_MS = 700;

interface SelectListProps {
  anchor: PageRect;
  options: SelectOption[];
  page: Projection;
}

/** The list of a native `<select>`, which Chromium draws outside the page's pixels. */
export function SelectList({ anchor, options, page }: SelectListProps) {
  const { sendInput } = use(PageTarget);
  const answer = (index: number | null) => sendInput({ type: "answer_select", index });
  const list = useBorrowedFocus<HTMLDivElement>();
  const id = useId();
  const [current, setCurrent] = useState(options.findIndex((it) => it.selected && !it.hidden));
  const typed = useRef({ text: "", at: 0 });
  const enabled = options.flatMap(({ disabled, hidden }, index) =>
    disabled || hidden ? [] : [index],
  );
  const shown = options.flatMap((option, index) => (option.hidden ? [] : [{ ...option, index }]));

  useEffect(() => {
    document.getElementById(`${id}-${current}`)?.scrollIntoView({ block: "nearest" });
  }, [id, current]);

  function reachedBy({ key, timeStamp }: KeyboardEvent): number | undefined {
    if (key === "ArrowDown") return enabled.find((index) => index > current);
    if (key === "ArrowUp") return enabled.findLast((index) => index < current);
    if (key === "Home") return enabled[0];
    if (key === "End") return enabled.at(-1);
    if (key.length > 1) return undefined;
    const start = timeStamp - typed.current.at < TYPING_PAUSE_MS ? typed.current.text : "";
    const text = start + key.toLowerCase();
    typed.current = { text, at: timeStamp };
    return enabled.find((index) => options[index]?.label.toLowerCase().startsWith(text));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (event.key === "Escape" || event.key === "Tab") answer(null);
    else if (event.key === "Enter") answer(enabled.includes(current) ? current : null);
    else setCurrent(reachedBy(event) ?? current);
  }

  const headings = new Set(shown.flatMap(({ group }) => group ?? [])).size;
  return (
    <>
      <div className="page-layer" onClick={() => answer(null)} />
      <div
        ref={list}
        className="popover page-select"
        role="listbox"
        aria-label="The page's choices"
        aria-activedescendant={current < 0 ? undefined : `${id}-${current}`}
        tabIndex={0}
        style={listPlacement(anchor, shown.length + headings, page)}
        onKeyDown={onKeyDown}
      >
        {shown.map(({ label, group, selected, disabled, index }, row) => (
          <Fragment key={index}>
            {group && group !== shown[row - 1]?.group && (
              <div className="page-select-group small muted" role="presentation">
                {group}
              </div>
            )}
            <div
              id={`${id}-${index}`}
              className="menu-item"
              role="option"
              aria-selected={index === current}
              aria-disabled={disabled}
              data-disabled={disabled || undefined}
              onMouseMove={() => disabled || setCurrent(index)}
              onClick={() => disabled || answer(index)}
            >
              <span className="grow truncate">{label || "\u00a0"}</span>
              {selected && <Check size={15} />}
            </div>
          </Fragment>
        ))}
      </div>
    </>
  );
}
