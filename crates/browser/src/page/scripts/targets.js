// @ts-check
// Names an element for a proof, in a way that outlasts a new layout and a new order.

import { ancestry, holds, isVisible, squeeze } from "../../../../cdp/src/injected/dom.js";
import { isPassword } from "../../../../cdp/src/injected/passwords.js";
import { controlRole, isField, nameOf, statedName } from "../../../../cdp/src/injected/roles.js";
import { isStable, selectorOf } from "../../../../cdp/src/injected/selectors.js";
import { checkedOf, heldBy, matching, ofKind, testFor, wholeCharacters } from "./expect.js";

/** @typedef {import("./expect.js").StepTarget} StepTarget */

/** @typedef {{ target: StepTarget, text: string }} Row */

const ITEMS = "li, tr, article, [role=row], [role=listitem]";
const MAX_ROW_LENGTH = 5000;
const MAX_TELLING_TEXTS = 6;
const MAX_TELLING_LENGTH = 60;
/** Such a text is another in each replay. */
const TIMES = /\bago\b|just now|\d:\d\d/i;

/**
 * The target of an action, and the row that it lies in.
 * @param {Element} element
 * @param {boolean} mayUseText
 * @returns {StepTarget & { row: Row | null }}
 */
export function stepTargetOf(element, mayUseText = true) {
  return { ...ownTargetOf(element, mayUseText), row: rowOf(element, roleTargetOf(element)) };
}

/**
 * The row of a list around an element. With a part of its text as `hasText`, the target fits the
 * element however many rows there are.
 * @param {Element} element
 * @param {StepTarget | null} byRole
 * @returns {Row | null}
 */
function rowOf(element, byRole) {
  const around = [...ancestry(element)].filter((it) => holds(document.body, it));
  const item = around.find((it) => it.matches(ITEMS)) ?? around.find(isCard);
  if (!item || item.getRootNode() !== element.getRootNode()) return null;
  const text = wholeCharacters(squeeze((item.textContent ?? "").slice(0, MAX_ROW_LENGTH)));
  const role = item.getAttribute("role");
  const within = role && item.matches("div") ? `[role="${CSS.escape(role)}"]` : sharedKindOf(item);
  if (item === element) return { target: { selector: within }, text };

  const isAlone = (/** @type {StepTarget} */ { selector, role, name }) => {
    const hasRole = (/** @type {Element} */ it) => controlRole(it) === role && nameOf(it) === name;
    const alike = [...item.querySelectorAll(selector ?? "*")].filter((it) => !role || hasRole(it));
    return alike.length === 1 && alike[0] === element;
  };
  const cell = element.closest("td, th");
  const column = cell instanceof HTMLTableCellElement && `:nth-child(${cell.cellIndex + 1})`;
  const kinds = kindSelectorsOf(element);
  const inColumn = kinds.map((kind) => (cell === element ? kind + column : `td${column} ${kind}`));
  const selectors = [...kinds, ...(column ? inColumn : [])].map((selector) => ({ selector }));
  const kind = [...(byRole ? [byRole] : []), ...selectors].find(isAlone);
  return kind ? { target: { ...kind, within }, text } : null;
}

/**
 * Bare `div`s side by side are a layout, and may hold the whole list.
 * @param {Element} element
 */
function isCard(element) {
  return sharedKindOf(element) !== element.localName && hasTwins(element);
}

/**
 * @param {Element} element
 * @param {boolean} mayUseText
 * @returns {StepTarget}
 */
function ownTargetOf(element, mayUseText) {
  const selector = selectorOf(element);
  const byRole = roleTargetOf(element);
  const twins = byRole ? ofKind(byRole) : [];
  if (byRole && twins.filter(isVisible).length === 1) {
    // Each row may have such a button, which shows only under the mouse.
    const hasHiddenTwins = twins.length > 1 && [...ancestry(element)].slice(1).some(isRepeated);
    return (hasHiddenTwins && containerTargetOf(element, byRole)) || byRole;
  }
  const isAnchored = !isPositional(selector) && /^[^ ]*[#[][^>]*$/.test(selector);
  if (isAnchored) return { selector };
  const byText = byRole || !mayUseText ? null : textTargetOf(element);
  if (byText) return byText;
  if (!isPositional(selector)) return { selector };
  return containerTargetOf(element, byRole) ?? { selector };
}

/**
 * The ways in which an expectation can name a picked element.
 * @param {Element} element
 * @param {boolean} wroteData The element may show a record that each replay makes anew.
 */
export function pickedTargetsOf(element, wroteData) {
  const own = selectorOf(element);
  const selector = wroteData && isKeyed(own) ? (placeSelectorOf(element) ?? own) : own;
  const lasting = isPositional(selector) ? containerTargetOf(element, null) : { selector };
  // A row may repeat the element's text, as in "Edit Sencha", and a fix would change both.
  const text = squeeze(element.textContent ?? "").toLowerCase();
  const isEcho = text !== "" && lasting?.hasText?.toLowerCase().includes(text);
  const group = { selector: groupSelectorOf(element) };
  const checked = checkedOf(element);
  const hasValue = isField(element) && checked === null && !isPassword(element);
  // The only row of a list has a plain selector, which would fit the next row too.
  const isAnyRow = lasting?.selector === selector && !/#/.test(selector) && element.closest(ITEMS);
  return {
    target: (!isEcho && lasting) || { selector },
    identity: (isAnyRow && textTargetOf(element)) || (lasting ?? textTargetOf(element)),
    row: rowOf(element, null),
    group,
    count: matching(group).length,
    value: hasValue ? heldBy(element) : null,
    checked,
  };
}

/**
 * Whether an id or an attribute in the selector has a number, which may be a record's key.
 * @param {string} selector
 */
function isKeyed(selector) {
  return /#[\w-]*\d|="[^"]*\d/.test(selector);
}

/**
 * Names an element by the place of its item in a list.
 * @param {Element} element
 */
function placeSelectorOf(element) {
  const item = [...ancestry(element)].find(hasTwins);
  const parent = item?.parentElement;
  if (!item || !parent || item.getRootNode() !== element.getRootNode()) return null;
  const place = [...parent.children].filter((it) => it.localName === item.localName).indexOf(item);
  const start = `${selectorOf(parent)} > ${CSS.escape(item.localName)}:nth-of-type(${place + 1})`;
  if (item === element) return start;
  const kind = kindSelectorsOf(element).find((it) => item.querySelectorAll(it).length === 1);
  return kind ? `${start} ${kind}` : null;
}

/** @param {string} selector */
function isPositional(selector) {
  return selector.includes(":nth-of-type(");
}

/**
 * @param {Element} element
 * @returns {StepTarget | null}
 */
function roleTargetOf(element) {
  const [role, name] = [controlRole(element), nameOf(element)];
  // Other tools give these no role, and a shortened name is not its name.
  const isPortable = !name.endsWith("…") && !element.matches("summary, [type=file]");
  // Nor do they name a combobox by the choice that it shows.
  const showsChoice = role === "combobox" && !isField(element) && !statedName(element);
  return role && name && isPortable && !showsChoice ? { role, name } : null;
}

/**
 * Selectors for elements of this one's kind, the most lasting first.
 * @param {Element} element
 */
function kindSelectorsOf(element) {
  const tag = CSS.escape(element.localName);
  const byAttribute = ["data-testid", "role", "type"].flatMap((name) => {
    const value = element.getAttribute(name) ?? "";
    return isStable(value) ? [`${tag}[${name}="${value}"]`] : [];
  });
  const byClass = [...element.classList].filter(isStable).map((name) => `${tag}.${name}`);
  // A bare `div` would soon fit a wrapper too.
  const byTag = element.matches("div, span") ? [] : [tag];
  const stem = /^([a-z][a-z_-]+)\d/i.exec(element.id)?.[1];
  const byKey = stem ? [`${tag}[id^="${stem}"]`] : [];
  return [...byAttribute, ...byKey, ...byTag, ...byClass.slice(0, 4), tag];
}

/**
 * Fits the element and its siblings of the same kind.
 * @param {Element} element
 */
function groupSelectorOf(element) {
  const item = [...ancestry(element)].find(isRepeated) ?? element;
  const parent = item.parentElement;
  const tag = CSS.escape(element.localName);
  if (!parent || item.getRootNode() !== element.getRootNode()) return tag;
  const start = `${selectorOf(parent)} > ${sharedKindOf(item)}`;
  if (item === element) return start;
  const fitsOnlyIt = (/** @type {string} */ kind) => item.querySelectorAll(kind).length === 1;
  return `${start} ${kindSelectorsOf(element).find(fitsOnlyIt) ?? tag}`;
}

/**
 * The element's tag, with a class if it has one that is not a state of its own.
 * @param {Element} element
 */
function sharedKindOf(element) {
  const tag = CSS.escape(element.localName);
  const [first] = [...element.classList].filter(isStable);
  return first && element.matches("div, span, a") ? `${tag}.${first}` : tag;
}

/** @param {Element} element */
function isRepeated(element) {
  return element.matches("li, tr, article") || hasTwins(element);
}

/** @param {Element} element */
function hasTwins(element) {
  // Two bare `span`s side by side are seldom items of a list.
  if (element.matches("td, th, span:not([class]), a:not([class])")) return false;
  const kind = sharedKindOf(element);
  return [...(element.parentNode?.children ?? [])].filter((it) => it.matches(kind)).length > 1;
}

/**
 * Texts in an element by which it may be told from others. Those with digits change most.
 * @param {Element} element
 * @param {Element} [except]
 */
function tellingTextsOf(element, except) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (texts.length < MAX_TELLING_TEXTS && walker.nextNode()) {
    const { parentElement, textContent } = walker.currentNode;
    const text = squeeze(textContent ?? "").slice(0, MAX_TELLING_LENGTH);
    const isShown = text && parentElement && isVisible(parentElement) && !TIMES.test(text);
    if (isShown && !except?.contains(parentElement)) texts.push(wholeCharacters(text).trim());
  }
  return texts.sort((one, other) => Number(/\d/.test(one)) - Number(/\d/.test(other)));
}

/**
 * @param {Element} element
 * @returns {StepTarget | null}
 */
function textTargetOf(element) {
  if (isField(element) || element.matches("html, body, main")) return null;
  const texts = tellingTextsOf(element);
  for (const selector of texts.length > 0 ? kindSelectorsOf(element) : []) {
    const singlesOut = singlingOut(element, matching({ selector }));
    const hasText = texts.find((hasText) => singlesOut({ hasText }));
    if (hasText) return { selector, hasText };
  }
  return null;
}

/**
 * Names an element by what lies around it: the Delete button in the row with "Sencha".
 * @param {Element} element
 * @param {StepTarget | null} byRole
 * @returns {StepTarget | null}
 */
function containerTargetOf(element, byRole) {
  const kinds = byRole ? [byRole] : kindSelectorsOf(element).map((selector) => ({ selector }));
  for (const kind of kinds) {
    const twins = ofKind(kind);
    const others = twins.filter((twin) => twin !== element);
    const shared = new Set(others.flatMap((other) => [...ancestry(other)]));
    const own = [...ancestry(element)].filter((it) => !shared.has(it) && holds(document.body, it));
    const singlesOut = singlingOut(element, twins);
    for (const container of own.slice(1).reverse()) {
      const scope = scopesOf(container, element).find(singlesOut);
      if (scope) return { ...kind, ...scope };
    }
  }
  return null;
}

/**
 * @param {Element} container
 * @param {Element} element
 * @returns {StepTarget[]}
 */
function scopesOf(container, element) {
  const kinds = kindSelectorsOf(container);
  const texts = tellingTextsOf(container, element);
  const byText = kinds.flatMap((within) => texts.map((hasText) => ({ within, hasText })));
  // One row's class or id is its state or its key, where its text is what the user went by.
  if (isRepeated(container) && byText.length > 0) return byText;
  const names = isStable(container.id) ? [`#${container.id}`, ...kinds] : kinds;
  return [...names.map((within) => ({ within })), ...byText];
}

/**
 * A test of whether a container and a text fit the element, and none of its twins.
 * @param {Element} element
 * @param {Element[]} twins
 */
function singlingOut(element, twins) {
  /** @type {Map<Element, string>} */
  const texts = new Map();
  return (/** @type {StepTarget} */ scope) => {
    const fits = testFor(scope, texts);
    const hasRival = () => twins.some((twin) => twin !== element && fits(twin));
    return twins.includes(element) && fits(element) && !hasRival();
  };
}
