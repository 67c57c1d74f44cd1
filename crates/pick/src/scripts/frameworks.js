// @ts-check
// Reads what development builds of React, Vue and Svelte leave on elements. Only the page's own
// world can see that, so whatever comes back from here is a hint, to be checked.

/** @import { Fiber, Hint, Instrumented, Origin, ReactElement, ReactProps } from "./frameworks.d.ts" */
/** @import { ReactType, SveltePlace, VNode, VueInstance } from "./frameworks.d.ts" */

const MAX_HINTS = 30;

/**
 * @this {Element}
 * @returns {Hint[]} One for the element, and one for the call site of each component around it.
 */
export function report() {
  return svelteHints(this) ?? reactHints(this) ?? vueHints(this) ?? [];
}

/**
 * @param {Instrumented} element
 * @returns {Hint[] | null}
 */
function svelteHints(element) {
  const meta = element.__svelte_meta;
  if (!meta) return null;
  /** @type {(place: SveltePlace) => Origin} */
  const origin = ({ file, line, column }) => ({
    type: "file",
    path: file,
    line,
    column: column + 1,
  });
  const hints = [{ origin: origin(meta.loc), name: element.localName }];
  for (let block = meta.parent; block && hints.length < MAX_HINTS; block = block.parent) {
    if (block.componentTag) hints.push({ origin: origin(block), name: block.componentTag });
  }
  return hints;
}

/**
 * @param {Element} element
 * @returns {Hint[] | null}
 */
function reactHints(element) {
  const key = Object.keys(element).find((name) => name.startsWith("__reactFiber$"));
  if (!key) return null;
  const current = shownVersion(Reflect.get(element, key));
  const hints = [reactHint(current, element.localName)];
  let owner = current._debugOwner;
  while (owner && hints.length < MAX_HINTS) {
    hints.push(reactHint(shownVersion(owner), owner.name ?? reactName(owner.type)));
    owner = owner._debugOwner ?? owner.owner;
  }
  return hints;
}

/**
 * React alternates between two versions of a fiber, and the element may point to the idle one.
 * @param {Fiber} fiber
 * @returns {Fiber}
 */
function shownVersion(fiber) {
  if (!fiber.alternate) return fiber;
  if (!fiber.return) return fiber.stateNode?.current ?? fiber;
  let child = shownVersion(fiber.return).child;
  while (child && child !== fiber && child !== fiber.alternate) child = child.sibling;
  return child ?? fiber;
}

/**
 * @param {ReactType | string | undefined} type
 * @returns {string}
 */
function reactName(type) {
  if (!type || typeof type === "string") return "";
  return type.displayName || type.name || reactName(type.render ?? type.type);
}

/**
 * React 19 keeps the stack of the element that a fiber was first made for, also after other JSX
 * has taken the fiber over. The present element has the right one, if a parent still holds it.
 * @param {Fiber} fiber
 * @param {string} name
 * @returns {Hint}
 */
function reactHint(fiber, name) {
  if (fiber._debugSource) {
    const { fileName: path, lineNumber: line, columnNumber: column } = fiber._debugSource;
    return { origin: { type: "file", path, line, column }, name };
  }
  // Before React 19, a library's elements have no position. In some builds, none has.
  if ("_debugSource" in fiber) {
    return { origin: hasPositionAbove(fiber) ? { type: "library" } : undefined, name };
  }
  const present = [fiber.return, fiber.return?.alternate]
    .flatMap((parent) => childrenOf(parent?.memoizedProps))
    .find((child) => child.props === fiber.memoizedProps);
  return {
    origin: callerIn(present?._debugStack ?? fiber._debugStack ?? fiber.debugStack),
    name,
    doubtful: !present && Boolean(fiber.alternate),
  };
}

/**
 * @param {Fiber | undefined} fiber
 * @returns {boolean}
 */
function hasPositionAbove(fiber) {
  return Boolean(fiber && (fiber._debugSource ?? hasPositionAbove(fiber._debugOwner)));
}

/**
 * @param {ReactProps | undefined} props For a list or a fragment, they are the children themselves.
 * @returns {ReactElement[]}
 */
function childrenOf(props) {
  /** @type {(ReactElement | null | undefined)[]} */
  const children = [props, props?.children].flat().map((child) => Object(child));
  return children.flatMap((child) => (child?.props ? [child] : []));
}

/**
 * @param {Error | undefined} error Made inside React's `jsx`, so its second frame wrote the JSX.
 * @returns {Origin | undefined}
 */
function callerIn(error) {
  const [, first = "", second = ""] = error?.stack?.split("\n") ?? [];
  const [, url, line, column] = /^\s*at (?:.*? \()?(\S+):(\d+):(\d+)\)?$/.exec(second) ?? [];
  // Past its limit, React gives all elements one stack that leads nowhere.
  if (!url || `${first}${second}`.includes("UnknownOwner")) return undefined;
  return { type: "script", url, line: Number(line), column: Number(column) };
}

/**
 * @param {Instrumented} element
 * @returns {Hint[] | null}
 */
function vueHints(element) {
  /** @type {VueInstance | null | undefined} */
  let instance = (element.__vnode ?? staticRunAround(element))?.ctx;
  if (!instance) return null;
  /** @type {Hint[]} */
  const hints = [{ origin: vueOrigin(instance), name: element.localName }];
  while (instance && hints.length < MAX_HINTS) {
    const { name, __name, __file } = instance.type;
    const fileName = /([^/\\]+)\.\w+$/.exec(__file ?? "")?.[1];
    instance = instance.vnode.ctx;
    const origin = instance ? vueOrigin(instance) : undefined;
    hints.push({ origin, name: name ?? __name ?? fileName ?? "" });
  }
  return hints;
}

/**
 * @param {VueInstance} instance
 * @returns {Origin}
 */
function vueOrigin({ type }) {
  // Some libraries keep a bare file name.
  return type.__file?.includes("/") ? { type: "file", path: type.__file } : { type: "library" };
}

/**
 * Vue sets a run of static markup as one string, whose elements have no node of their own.
 * @param {Element} element
 * @returns {VNode | undefined}
 */
function staticRunAround(element) {
  /** @type {Instrumented | null} */
  const parent = element.parentElement;
  if (!parent) return undefined;
  const content = parent._vnode ?? parent.__vnode?.children;
  return parent._vnode || parent.__vnode ? staticRunIn(content, element) : staticRunAround(parent);
}

/**
 * @param {unknown} content
 * @param {Element} element
 * @returns {VNode | undefined}
 */
function staticRunIn(content, element) {
  if (Array.isArray(content))
    return content.map((item) => staticRunIn(item, element)).find(Boolean);
  if (!content || typeof content !== "object") return undefined;
  const vnode = /** @type {VNode} */ (content);
  if (typeof vnode.type === "string") return undefined;
  if (vnode.staticCount && vnode.el && vnode.anchor) {
    const run = document.createRange();
    run.setStartBefore(vnode.el);
    run.setEndAfter(vnode.anchor);
    return run.intersectsNode(element) ? vnode : undefined;
  }
  const inner = vnode.component?.subTree ?? vnode.suspense?.activeBranch ?? vnode.children;
  return staticRunIn(inner, element);
}
