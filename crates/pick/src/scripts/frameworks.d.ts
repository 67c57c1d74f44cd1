// The little that frameworks.js reads of each framework's private structures.

export interface ReactSource {
  fileName: string;
  lineNumber: number;
  columnNumber?: number;
}

export interface ReactType {
  name?: string;
  displayName?: string;
  render?: ReactType;
  type?: ReactType;
}

export interface ReactProps extends Record<string, unknown> {
  children?: unknown;
}

export interface ReactElement {
  props?: ReactProps;
  _debugStack?: Error;
}

/** A fiber, or the record of a server component, which has the fields without an underscore. */
export interface Fiber {
  type?: ReactType | string;
  memoizedProps?: ReactProps;
  return?: Fiber;
  child?: Fiber;
  sibling?: Fiber;
  alternate?: Fiber;
  stateNode?: { current?: Fiber };
  _debugOwner?: Fiber;
  _debugSource?: ReactSource | null;
  _debugStack?: Error;
  name?: string;
  owner?: Fiber;
  debugStack?: Error;
}

export interface VueInstance {
  type: { __file?: string; __name?: string; name?: string };
  vnode: VNode;
  subTree: VNode;
}

export interface VNode {
  type: unknown;
  children?: unknown;
  /** The component whose template holds it, which for a slot is not the one that shows it. */
  ctx?: VueInstance | null;
  el?: Node;
  anchor?: Node;
  staticCount?: number;
  component?: VueInstance;
  suspense?: { activeBranch?: VNode };
}

export interface SveltePlace {
  file: string;
  line: number;
  column: number;
}

export interface SvelteBlock extends SveltePlace {
  type: string;
  componentTag?: string;
  parent?: SvelteBlock;
}

export interface Instrumented extends Element {
  __vnode?: VNode;
  _vnode?: VNode;
  __svelte_meta?: { loc: SveltePlace; parent?: SvelteBlock };
}

/** These types mirror source/hint.rs. */
export type Origin =
  | { type: "script"; url: string; line: number; column: number }
  | { type: "file"; path: string; line?: number; column?: number }
  | { type: "library" };

export interface Hint {
  origin?: Origin;
  name: string;
  doubtful?: boolean;
}
