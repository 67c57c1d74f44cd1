import clsx from "clsx";
import { ChevronDown, RotateCcw } from "lucide-react";
import { useId, useMemo, type KeyboardEvent } from "react";
import type { DesignToken } from "../api/protocol";
import { IconButton, Menu, MenuItem, MenuNote } from "../components";
import { hexOf, isValid, partFor, stepped, type Field } from "./properties";
import { useDesignView, type Adjustment, type Pin } from "./store";

/** The rest is reached by typing a part of a name. */
const MAX_LISTED = 80;

interface StyleFieldProps {
  field: Field;
  pin: Pin;
  /** Without an adjustment, the field is reset. */
  onChange: (adjustment?: Adjustment) => void;
}

function onlyValue<T>(values: T[]): T | undefined {
  return values.every((value) => value === values[0]) ? values[0] : undefined;
}

function Swatch({ color }: { color: string }) {
  return <span className="design-swatch" style={{ background: color }} />;
}

interface ChoicesProps {
  field: Field;
  tokens: DesignToken[];
  /** A part of a name. */
  query: string;
  onChange: (adjustment: Adjustment) => void;
}

function Choices({ field, tokens, query, onChange }: ChoicesProps) {
  const found = tokens.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));
  const presets = tokens.length > 0 ? [] : (field.presets ?? []);
  const more = found.length - MAX_LISTED;
  return (
    <>
      {found.slice(0, MAX_LISTED).map((token) => (
        <MenuItem key={token.name} onSelect={() => onChange({ typed: token.resolved, token })}>
          <span className="row">
            {token.kind === "color" && <Swatch color={token.resolved} />}
            <span className="grow truncate">{token.name}</span>
            {!["color", "font_family"].includes(token.kind) && (
              <span className="muted small">{token.resolved}</span>
            )}
          </span>
        </MenuItem>
      ))}
      {presets.map((typed) => (
        <MenuItem key={typed} onSelect={() => onChange({ typed })}>
          {typed}
        </MenuItem>
      ))}
      {more > 0 && <MenuNote>{`${more} more. Type a part of a name in the field first.`}</MenuNote>}
      {found.length + presets.length === 0 && <MenuNote>No token fits. Type a value.</MenuNote>}
    </>
  );
}

export function StyleField({ field, pin, onChange }: StyleFieldProps) {
  const { label, name = label, properties, kind } = field;
  const [property = ""] = properties;
  const id = useId();
  const tokens = useDesignView((view) => view.tokens).filter((token) => token.kind === kind);
  const adjustments = properties.map((it) => pin.style[it]);
  const token = onlyValue(adjustments.map((it) => it?.token?.name));
  const [first] = adjustments;
  const written = onlyValue(
    properties.map((it) => pin.style[it]?.typed ?? pin.original?.values[it]),
  );
  const isInvalid = properties.some((it) => pin.style[it] && !isValid(it, pin.style[it]));
  const sides = properties.map((it) =>
    partFor(it, pin.style[it]?.typed ?? pin.original?.values[it] ?? ""),
  );

  const color =
    kind === "color" ? (first?.computed ?? first?.token?.resolved ?? written) : undefined;
  const hex = useMemo(() => color && hexOf(color), [color]);
  const isTyped = first !== undefined && !first.token;
  const readable = hex === "#00000000" ? "transparent" : hex;
  const whole = properties.length > 1 ? written : sides[0];
  const value = (isTyped ? whole : (readable ?? written)) ?? sides.join(" ");

  function type(typed: string) {
    const name = typed.trim().replace(/^var\((.*)\)$/, "$1");
    // A number is a length, although Tailwind's steps have such names.
    const named = Number.isNaN(Number(name)) ? tokens.find((it) => it.name === name) : undefined;
    onChange({ typed, token: named });
  }

  function onKeyDown(event: KeyboardEvent) {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    const typed = direction && stepped(property, value, direction * (event.shiftKey ? 10 : 1));
    if (!typed) return;
    event.preventDefault();
    onChange({ typed });
  }

  const isTypedName = first?.token && first.typed !== first.token.resolved;
  return (
    <div className={clsx("design-field", field.isWide && "design-field-wide")}>
      <div className="design-field-label row">
        <label htmlFor={id}>{label}</label>
        <span className="design-token grow truncate">{token}</span>
        {adjustments.some(Boolean) && (
          <IconButton
            small
            icon={RotateCcw}
            label={`Reset ${name.toLowerCase()}`}
            onClick={() => onChange()}
          />
        )}
      </div>
      <div className={clsx("design-control", adjustments.some(Boolean) && "design-adjusted")}>
        {kind === "color" && (
          <span className="design-swatch" style={{ background: hex }}>
            <input
              type="color"
              aria-label={`Choose the ${name.toLowerCase()}`}
              value={hex?.slice(0, 7) ?? "#000000"}
              onChange={({ target }) => onChange({ typed: target.value })}
            />
          </span>
        )}
        <input
          id={id}
          aria-label={name}
          aria-invalid={isInvalid}
          spellCheck={false}
          autoComplete="off"
          value={isTypedName ? first.typed : value}
          onChange={({ target }) => type(target.value)}
          onFocus={({ target }) => target.select()}
          onBlur={() => isTyped && written?.trim() === "" && onChange()}
          onKeyDown={onKeyDown}
        />
        <Menu
          align="end"
          trigger={
            <IconButton small icon={ChevronDown} label={`Values for ${name.toLowerCase()}`} />
          }
        >
          <Choices {...{ field, tokens, onChange }} query={isInvalid ? value.trim() : ""} />
        </Menu>
      </div>
    </div>
  );
}
