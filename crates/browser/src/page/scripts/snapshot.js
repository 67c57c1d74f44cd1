// @ts-check
// The page as text: a line for each block of text and for each control.

import {
  childrenOf,
  holds,
  isNeverDrawn,
  isVisible,
  labelsOf,
  shorten,
  squeeze,
  textOf,
} from "../../../../cdp/src/injected/dom.js";
import { codeEditorOf, drawnCode } from "./editors.js";
import { focusedElement, isReplacedSelect } from "./forms.js";
import { hintOf, isDrawing, isLargeEnough, isShape, SHAPES } from "./hints.js";
import { isOnTop } from "./hit-test.js";
import { holdsListener, listensForMouse } from "./listeners.js";
import { openModal } from "./modals.js";
import { refFor } from "./refs.js";
import {
  controlRole,
  isField,
  MAX_NAME,
  nameOf,
  quoteValue,
  statedName,
  stateOf,
  valueOf,
} from "../../../../cdp/src/injected/roles.js";
import { hasPossibleHosts, notePossibleHost } from "../../../../cdp/src/injected/shadows.js";

/** @typedef {{ lastRef: number, maxLines: number, maxChars: number, maxMs: number }} SnapshotLimits */
/** @typedef {{ shown: boolean, muted: boolean, keepsLines: boolean, cursor: string }} Inherited */

const MAX_DEPTH = 400;
const NESTED_CONTROLS =
  "a[href], button, input, select, textarea, iframe, summary, [role], [onclick], [tabindex]";
/** An element with more in it listens on behalf of its parts. */
const MAX_LISTENER_PARTS = 20;
const BEHIND_MODAL = "(The rest of the page is behind a modal dialog.)";
const GROUP_ROLES = new Set("dialog alertdialog alert menu listbox tablist tree".split(" "));

/** @type {Inherited} */
const AT_THE_TOP = { shown: true, muted: false, keepsLines: false, cursor: "auto" };

/** Gathers running text, and ends a line where a block or a control does. */
class Lines {
  /** @type {string[]} */
  lines = [];
  chars = 0;
  text = "";
  indent = 0;
  /** Stands at the start of the next line, in place of the end of its indent. */
  mark = "";

  /** @param {string} line */
  add(line) {
    this.endText();
    this.push(line);
  }

  endText() {
    if (this.text === "") return;
    const text = squeeze(this.text).replace(/^(\| ?)+|( ?\|)+$/g, "");
    this.text = "";
    if (text) this.push(text);
  }

  /** @param {string} line */
  push(line) {
    this.lines.push(this.mark.padStart(this.indent) + line);
    this.chars += line.length;
    this.mark = "";
  }

  /**
   * @param {string} mark
   * @param {() => void} write
   */
  nested(mark, write) {
    this.endText();
    this.mark += mark;
    this.indent += 2;
    write();
    this.endText();
    this.indent -= 2;
    if (mark) this.mark = "";
  }
}

class Walk {
  out = new Lines();
  /** @type {{ line: number, ref: string }[]} */
  frames = [];
  depth = 0;
  cut = false;

  /**
   * @param {SnapshotLimits} limits
   * @param {Element | null} root The part that was asked for, which is read even if it is covered.
   */
  constructor(limits, root) {
    this.root = root;
    this.modal = root ? null : openModal();
    this.listsShapes = root instanceof SVGElement;
    this.limits = limits;
    this.refs = { last: limits.lastRef };
    this.deadline = performance.now() + limits.maxMs;
  }

  /**
   * @param {Element} parent
   * @param {Inherited} inherited
   */
  children(parent, inherited) {
    if (this.depth > MAX_DEPTH) return;
    this.depth += 1;
    for (const child of childrenOf(parent)) {
      this.cut ||= this.isOverBudget();
      if (this.cut) break;
      if (child instanceof Element) this.element(child, inherited);
      else if (child instanceof Text) this.text(child.data, inherited);
    }
    this.depth -= 1;
  }

  isOverBudget() {
    const { lines, chars, text } = this.out;
    return (
      lines.length >= this.limits.maxLines ||
      chars + text.length > this.limits.maxChars ||
      performance.now() > this.deadline
    );
  }

  /**
   * @param {string} whole
   * @param {Inherited} inherited
   */
  text(whole, { shown, muted, keepsLines }) {
    if (!shown || muted) return;
    const text = shorten(whole, this.limits.maxChars);
    const [first = "", ...rest] = keepsLines ? text.split("\n", this.limits.maxLines) : [text];
    this.out.text += first;
    for (const line of rest) {
      this.out.endText();
      this.out.text = line;
    }
  }

  /**
   * Writes the modal dialog, and what lies over it: the list of a select in it, or a message.
   * @param {Element} parent
   * @param {Element} modal
   */
  inFront(parent, modal) {
    for (const child of childrenOf(parent)) {
      this.cut ||= this.isOverBudget();
      if (this.cut) break;
      if (!(child instanceof Element) || isNeverDrawn(child)) continue;
      const { display, position } = getComputedStyle(child);
      if (display === "none") continue;
      const floats = /fixed|absolute/.test(position) && child.textContent.trim() !== "";
      const isAround = holds(child, modal);
      const isOver = !isAround && (child.role === "alert" || (floats && isOnTop(child)));
      if (child === modal || isOver) this.element(child, AT_THE_TOP);
      else if (isAround || !this.isConcealed(child)) this.inFront(child, modal);
    }
  }

  /**
   * Whether assistive software leaves it out. Like Chromium, it keeps what holds the focus.
   * @param {Element} element
   */
  isConcealed(element) {
    if (element === this.root || element === this.modal) return false;
    if (element.hasAttribute("inert") || isReplacedSelect(element)) return true;
    if (element.ariaHidden !== "true") return false;
    const focused = this.modal ? null : focusedElement();
    return !focused || !holds(element, focused);
  }

  /**
   * @param {Element} element
   * @param {Inherited} outer
   */
  element(element, outer) {
    if (isNeverDrawn(element)) return;
    const style = getComputedStyle(element);
    const { display, cursor } = style;
    const shown = display !== "none" && style.visibility === "visible";
    const newCursor = cursor === outer.cursor ? "" : cursor;
    if (this.isConcealed(element) && !isIconButton(element, newCursor)) return;
    if (!shown && isOperatedFromElsewhere(element)) return this.line(element, controlRole(element));
    if (display === "none" || style.contentVisibility === "hidden") return;

    notePossibleHost(element);
    const keepsLines = /^(pre|break-spaces)/.test(style.whiteSpace);
    const inner = { shown, muted: outer.muted, keepsLines, cursor };
    if (!shown) return this.children(element, inner);
    const editor = element.classList.length > 0 ? codeEditorOf(element) : null;
    if (editor?.frame === element) return this.line(editor.input, "textbox");
    const role = controlRole(element);
    if (role) return this.control(element, role, inner);
    if (namesItsControl(element)) return this.children(element, { ...inner, muted: true });
    const looksLike = likeness(element, newCursor);
    if (element instanceof SVGElement && this.drawn(element, looksLike, inner)) return;
    if (this.embedded(element, looksLike)) return;

    const group = groupRole(element, style);
    if (group) return this.group(element, group, inner);
    if (looksLike) return this.control(element, looksLike, inner);
    this.flow(element, display, inner);
  }

  /**
   * Writes a drawing or one of its shapes, and says whether it was such a thing. A chart has too
   * many shapes to list unasked.
   * @param {SVGElement} element
   * @param {string | null} looksLike
   * @param {Inherited} inner
   */
  drawn(element, looksLike, inner) {
    if (element.matches("defs, desc, metadata, clipPath, mask, marker, pattern, symbol"))
      return true;
    if (isDrawing(element) && (looksLike || element.querySelector(SHAPES))) {
      this.group(element, "svg", inner);
    } else if (isShape(element) && (looksLike || this.listsShapes)) {
      const role = [looksLike, element.localName].filter(Boolean).join(" ");
      if (isLargeEnough(element)) this.line(element, role);
    } else {
      return false;
    }
    return true;
  }

  /**
   * @param {Element} element
   * @param {string} display
   * @param {Inherited} inner
   */
  flow(element, display, inner) {
    const { out } = this;
    const write = () => this.children(element, inner);
    if (/^h[1-6]$/.test(element.localName)) return out.nested("# ", write);
    if (display === "list-item" || display === "table-row") return out.nested("- ", write);
    if (element.localName === "br") return out.endText();
    if (display === "inline" || display === "contents") return write();
    if (display === "table-cell" || display.startsWith("inline")) {
      out.text += display === "table-cell" ? " | " : " ";
      write();
      out.text += " ";
      return;
    }
    out.endText();
    write();
    out.endText();
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {Inherited} inner
   */
  control(element, role, inner) {
    if (isField(element)) return this.line(element, role);
    const name = nameOf(element);
    const hasParts = holdsListener(element) || element.querySelector(NESTED_CONTROLS) !== null;
    const hasMore = hasParts || !name.includes(textOf(element, MAX_NAME, true));
    this.line(element, role, name);
    if (hasMore) this.out.nested("", () => this.children(element, inner));
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {Inherited} inner
   */
  group(element, role, inner) {
    this.line(element, role, shorten(statedName(element), MAX_NAME));
    this.out.nested("", () => this.children(element, inner));
  }

  /**
   * Writes what has no text of its own, and says whether it was such a thing.
   * @param {Element} element
   * @param {string | null} looksLike
   */
  embedded(element, looksLike) {
    const kind = element.localName;
    if (kind === "iframe" || kind === "frame") {
      if (!isVisible(element)) return true;
      this.line(element, "frame", statedName(element) || (element.getAttribute("title") ?? ""));
      this.frames.push({ line: this.out.lines.length, ref: refFor(element, this.refs) });
    } else if (kind === "canvas" || kind === "video") {
      this.line(element, kind);
    } else if (kind === "img" && !looksLike) {
      const name = nameOf(element);
      if (name) this.out.add(`img ${JSON.stringify(name)}`);
    } else if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
      this.out.add(`${kind} ${element.value} of ${element.max}`);
    } else {
      return false;
    }
    return true;
  }

  /**
   * @param {Element} element
   * @param {string | null} role
   * @param {string} name
   */
  line(element, role, name = nameOf(element)) {
    const named = name ? `${role} ${JSON.stringify(name)}` : role;
    const code = role === "textbox" ? drawnCode(element) : null;
    const value = code === null ? valueOf(element) : quoteValue(code);
    const isGroup = role === "scrollable" || GROUP_ROLES.has(role ?? "");
    const notes = stateOf(element) + hintOf(element, isGroup || name !== "");
    const ref = refFor(element, this.refs);
    this.out.add(`${named} [ref=${ref}]${notes}${value ? `: ${value}` : ""}`);
  }
}

/**
 * A hidden file input takes uploads, and a hidden checkbox is operated through its label.
 * @param {Element} element
 */
function isOperatedFromElsewhere(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  const isToggle = element.type === "checkbox" || element.type === "radio";
  return element.type === "file" || (isToggle && labelsOf(element).some(isVisible));
}

/**
 * Whether it is a label whose words already stand in its control's line.
 * @param {Element} element
 */
function namesItsControl(element) {
  if (!(element instanceof HTMLLabelElement) || !element.control) return false;
  const { control } = element;
  const isListed = isVisible(control) || isOperatedFromElsewhere(control);
  return isListed && nameOf(control).includes(textOf(element, MAX_NAME, true));
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function groupRole(element, style) {
  const role = element.getAttribute("role") ?? element.localName;
  if (GROUP_ROLES.has(role) && element.localName !== "menu") return role;
  const mayScroll = style.overflowY === "auto" || style.overflowY === "scroll";
  const scrolls = mayScroll && element.scrollHeight > element.clientHeight + 1;
  return scrolls && element !== document.body ? "scrollable" : null;
}

/**
 * The role of an element that is no control, and looks or acts like one.
 * @param {Element} element
 * @param {string} newCursor Its cursor, where that is not its parent's.
 */
function likeness(element, newCursor) {
  if (element === document.body) return null;
  const isMovable = /^(move|grab|all-scroll)$|-resize$/.test(newCursor);
  if (isMovable || element.getAttribute("draggable") === "true") return "draggable";
  if (element.hasAttribute("ondrop")) return "dropzone";
  // A dialog keeps the focus in with empty elements at its ends.
  const takesFocus = Number(element.getAttribute("tabindex") ?? -1) >= 0 && isVisible(element);
  const isClickable = newCursor === "pointer" || takesFocus || element.hasAttribute("onclick");
  return isClickable || listensForItself(element) ? "clickable" : null;
}

/** @param {Element} element */
function listensForItself(element) {
  if (!listensForMouse(element) || element.childElementCount > MAX_LISTENER_PARTS) return false;
  const isContainer =
    element.querySelector(`${NESTED_CONTROLS}, li, tr, canvas`) !== null ||
    element.querySelectorAll("*").length > MAX_LISTENER_PARTS;
  return !isContainer && element.getClientRects().length > 0;
}

/**
 * Icons are hidden from assistive software as a habit, even those that are all there is to click.
 * @param {Element} element
 * @param {string} newCursor
 */
function isIconButton(element, newCursor) {
  const isIcon = element.matches("i, svg, img, span") && !element.closest("[inert]");
  return isIcon && !element.querySelector(NESTED_CONTROLS) && likeness(element, newCursor) !== null;
}

/**
 * @param {SnapshotLimits} limits
 * @param {Element | null} root
 */
export function snapshot(limits, root = null) {
  const walk = new Walk(limits, root);
  const start = root ?? document.body ?? document.documentElement;
  if (walk.modal) {
    walk.inFront(document.documentElement, walk.modal);
    walk.out.add(BEHIND_MODAL);
  } else if (start) {
    walk.element(start, AT_THE_TOP);
  }
  walk.out.endText();
  const { out, frames, refs, cut } = walk;
  return {
    lines: out.lines,
    frames,
    lastRef: refs.last,
    cut,
    hasPossibleHosts: hasPossibleHosts(),
  };
}
