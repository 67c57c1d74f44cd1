// @ts-check
// Reads what development builds of React, Vue and Svelte leave on elements. Only the page's own
// world can see that, so whatever comes back from here is a hint, to be checked.

/** @import { SourceHint, Fiber, Instrumented, Signature, Origin, ReactElement } from "./frameworks.d.ts" */
/** @import { ReactProps, ReactType, Report, SveltePlace, VNode, VueInstance } from "./frameworks.d.ts" */

const MAX_COMPONENTS = 20;
const MAX_ANCESTORS = 6;
const LONGEST_TEXT = 4000;

/**
 * @this {Element}
 * @returns {Report | null}
 */
export function report() {
  return svelteReport(this) ?? reactReport(this) ?? vueReport(this);
}

/**
 * @param {Element} element
 * @param {Record<string, unknown>} [written] The attributes as the framework got them.
 * @returns {Signature}
 */
function signatureOf(element, written) {
  const entries = written
    ? Object.entries(written)
    : [...element.attributes].map(({ name, value }) => [name, value]);
  const attributes = entries.filter(
    ([name, value]) => name !== "value" && typeof value === "string",
  );
  const text = element.textContent ?? "";
  return {
    tag: element.localName,
    attributes: Object.fromEntries(attributes),
    complete: written !== undefined,
    text: text.length > LONGEST_TEXT ? undefined : text,
  };
}

/**
 * @param {Instrumented} element
 * @returns {Report | null}
 */
function svelteReport(element) {
  const meta = element.__svelte_meta;
  if (!meta) return null;
  /** @type {(place: SveltePlace) => Origin} */
  const origin = ({ file, line, column }) => ({
    type: "file",
    path: file,
    line,
    column: column + 1,
  });
  const components = [];
  for (let block = meta.parent; block && components.length < MAX_COMPONENTS; block = block.parent) {
    if (block.componentTag) {
      components.push({ origin: origin(block), signature: { tag: block.componentTag } });
    }
  }
  return { element: { origin: origin(meta.loc), signature: signatureOf(element) }, components };
}

/**
 * @param {Element} element
 * @returns {Report | null}
 */
function reactReport(element) {
  const key = Object.keys(element).find((name) => name.startsWith("__reactFiber$"));
  if (!key) return null;
  const current = shownVersion(Reflect.get(element, key));

  const components = [];
  let owner = current._debugOwner;
  while (owner && components.length < MAX_COMPONENTS) {
    components.push(reactHint(shownVersion(owner), { tag: owner.name ?? reactName(owner.type) }));
    owner = owner._debugOwner ?? owner.owner;
  }
  const signature = signatureOf(element, { ...current.memoizedProps, children: undefined });
  return { element: reactHint(current, signature), components };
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
 * @param {Signature} signature
 * @returns {SourceHint}
 */
function reactHint(fiber, signature) {
  if ("_debugSource" in fiber) {
    if (!fiber._debugSource) return { origin: { type: "library" }, signature };
    const { fileName: path, lineNumber: line, columnNumber: column } = fiber._debugSource;
    return { origin: { type: "file", path, line, column }, signature };
  }
  const present = [fiber.return, fiber.return?.alternate]
    .flatMap((parent) => childrenOf(parent?.memoizedProps))
    .find((child) => child.props === fiber.memoizedProps);
  return {
    origin: callerIn(present?._debugStack ?? fiber._debugStack ?? fiber.debugStack),
    signature,
    doubtful: !present && Boolean(fiber.alternate),
    firstChild: callerIn(childrenOf(fiber.memoizedProps)[0]?._debugStack),
  };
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
  const frame = error?.stack?.split("\n")[2] ?? "";
  const [, url, line, column] = /^\s*at (?:.*? \()?(\S+):(\d+):(\d+)\)?$/.exec(frame) ?? [];
  // Past 10,000 elements in a second, React gives them all one stack that leads nowhere.
  if (!url || frame.includes("UnknownOwner")) return undefined;
  return { type: "script", url, line: Number(line), column: Number(column) };
}

/**
 * @param {Instrumented} element
 * @returns {Report | null}
 */
function vueReport(element) {
  const writer = (element.__vnode ?? staticRunAround(element))?.ctx;
  if (!writer) return null;

  const components = [];
  /** @type {VueInstance | null | undefined} */
  let instance = writer;
  while (instance && components.length < MAX_COMPONENTS) {
    const { name, __name, __file } = instance.type;
    const tag = name ?? __name ?? /([^/\\]+)\.\w+$/.exec(__file ?? "")?.[1] ?? "";
    instance = instance.vnode.ctx;
    components.push({ origin: instance ? vueOrigin(instance) : undefined, signature: { tag } });
  }

  const ancestors = [];
  let above = element.parentElement;
  for (; above && ancestors.length < MAX_ANCESTORS; above = above.parentElement) {
    ancestors.push(vueSignature(above));
  }
  return {
    element: { origin: vueOrigin(writer), signature: vueSignature(element), ancestors },
    components,
  };
}

/**
 * @param {VueInstance} instance
 * @returns {Origin}
 */
function vueOrigin({ type }) {
  return type.__file ? { type: "file", path: type.__file } : { type: "library" };
}

/**
 * @param {Instrumented} element
 * @returns {Signature}
 */
function vueSignature(element) {
  const vnode = element.__vnode;
  if (!vnode) return { ...signatureOf(element), complete: true };
  // A component's root also wears the attributes that its user gave, and those win.
  const inherits = vnode.ctx?.subTree.el === element && Object.keys(vnode.ctx.attrs).length > 0;
  const signature = signatureOf(element, vnode.props ?? {});
  return inherits ? { ...signature, attributes: undefined } : signature;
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
