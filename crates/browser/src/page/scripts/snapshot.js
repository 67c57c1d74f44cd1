// @ts-check
// The page as text: a line for each block of text and for each control.

import {
  childrenOf,
  isNeverDrawn,
  isVisible,
  labelsOf,
  shorten,
  squeeze,
  textOf,
} from "../../../../cdp/src/injected/dom.js";
import { refFor } from "./refs.js";
import {
  controlRole,
  isField,
  MAX_NAME,
  nameOf,
  statedName,
  stateOf,
  valueOf,
} from "../../../../cdp/src/injected/roles.js";
import { hasPossibleHosts, notePossibleHost } from "../../../../cdp/src/injected/shadows.js";

/** @typedef {{ lastRef: number, maxLines: number, maxChars: number, maxMs: number }} SnapshotLimits */
/** @typedef {{ shown: boolean, muted: boolean, keepsLines: boolean, pointer: boolean }} Inherited */

const MAX_DEPTH = 400;
const NESTED_CONTROLS =
  "a[href], button, input, select, textarea, iframe, summary, [role], [onclick], [tabindex]";
const GROUP_ROLES = new Set("dialog alertdialog alert menu listbox tablist tree".split(" "));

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

  /** @param {SnapshotLimits} limits */
  constructor(limits) {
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
   * @param {Element} element
   * @param {Inherited} outer
   */
  element(element, outer) {
    if (isNeverDrawn(element)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    const shown = display !== "none" && style.visibility === "visible";
    if (!shown && isOperatedFromElsewhere(element)) return this.line(element, controlRole(element));
    if (display === "none" || style.contentVisibility === "hidden") return;

    notePossibleHost(element);
    const pointer = style.cursor === "pointer";
    const keepsLines = /^(pre|break-spaces)/.test(style.whiteSpace);
    const inner = { shown, muted: outer.muted, keepsLines, pointer };
    if (!shown) return this.children(element, inner);
    const role = controlRole(element);
    if (role) return this.control(element, role, inner);
    if (namesItsControl(element)) return this.children(element, { ...inner, muted: true });
    if (this.embedded(element, pointer && !outer.pointer)) return;

    const group = groupRole(element, style);
    if (group) return this.group(element, group, inner);
    const looksLike = likeness(element, pointer && !outer.pointer);
    if (looksLike) return this.control(element, looksLike, inner);
    this.flow(element, display, inner);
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
    const text = textOf(element, MAX_NAME);
    const name = nameOf(element, text);
    const hasMore = !name.includes(text) || element.querySelector(NESTED_CONTROLS) !== null;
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
   * @param {boolean} gainsPointer
   */
  embedded(element, gainsPointer) {
    const kind = element.localName;
    if (kind === "iframe" || kind === "frame") {
      if (!isVisible(element)) return true;
      this.line(element, "frame", statedName(element) || (element.getAttribute("title") ?? ""));
      this.frames.push({ line: this.out.lines.length, ref: refFor(element, this.refs) });
    } else if (kind === "canvas" || kind === "video") {
      this.line(element, kind);
    } else if (kind === "img" && !likeness(element, gainsPointer)) {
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
    const value = valueOf(element);
    const ref = refFor(element, this.refs);
    this.out.add(`${named} [ref=${ref}]${stateOf(element)}${value ? `: ${value}` : ""}`);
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
  return isListed && nameOf(control).includes(textOf(element, MAX_NAME));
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
 * @param {boolean} gainsPointer
 */
function likeness(element, gainsPointer) {
  if (element.getAttribute("draggable") === "true") return "draggable";
  if (element.hasAttribute("ondrop")) return "dropzone";
  const takesFocus = Number(element.getAttribute("tabindex") ?? -1) >= 0;
  const isClickable = gainsPointer || takesFocus || element.hasAttribute("onclick");
  return isClickable && element !== document.body ? "clickable" : null;
}

/**
 * @param {SnapshotLimits} limits
 * @param {Element | null} root
 */
export function snapshot(limits, root = document.body ?? document.documentElement) {
  const walk = new Walk(limits);
  if (root) walk.element(root, { shown: true, keepsLines: false, pointer: false, muted: false });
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
