import clsx from "clsx";
import { useEffect, useId, useState, type KeyboardEvent, type ReactNode } from "react";
import { isComposing, isSubmit } from "../lib/keys";

/** Lets a text field steer a list of suggestions while it keeps the focus. */
export function useListbox<T>(items: T[], query: string, onChoose: (item: T) => void) {
  const id = useId();
  const [moved, setMoved] = useState({ query, index: 0 });
  const active = moved.query === query ? Math.min(moved.index, items.length - 1) : 0;
  const activate = (index: number) => setMoved({ query, index });

  /** Returns whether the list handled the key. */
  function onKeyDown(event: KeyboardEvent): boolean {
    const item = items[active];
    if (item === undefined || isComposing(event)) return false;
    if (event.key === "ArrowDown") activate((active + 1) % items.length);
    else if (event.key === "ArrowUp") activate((active + items.length - 1) % items.length);
    else if (isSubmit(event) || event.key === "Tab") onChoose(item);
    else return false;
    event.preventDefault();
    return true;
  }

  const isOpen = items.length > 0;
  const fieldProps = {
    "aria-controls": isOpen ? id : undefined,
    "aria-activedescendant": isOpen ? `${id}-${active}` : undefined,
  };
  return { id, items, active, activate, onChoose, onKeyDown, fieldProps };
}

interface ListboxProps<T> {
  state: ReturnType<typeof useListbox<T>>;
  label: string;
  className?: string;
  children: (item: T) => ReactNode;
}

export function Listbox<T>({ state, label, className, children }: ListboxProps<T>) {
  const { id, items, active, activate, onChoose } = state;

  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active, items]);

  if (items.length === 0) return null;
  return (
    <ul id={id} role="listbox" aria-label={label} className={clsx("listbox", className)}>
      {items.map((item, index) => (
        <li
          key={index}
          id={`${id}-${index}`}
          role="option"
          className="menu-item"
          aria-selected={index === active}
          onMouseMove={() => index !== active && activate(index)}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onChoose(item)}
        >
          {children(item)}
        </li>
      ))}
    </ul>
  );
}
