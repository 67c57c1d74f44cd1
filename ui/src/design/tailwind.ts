import { parser } from "@lezer/javascript";
import type { DesignToken, TokenKind } from "../api/protocol";

type SyntaxNode = ReturnType<typeof parser.parse>["topNode"];

/** What can be read from a config without running it. */
type Literal = string | undefined | Literal[] | { [key: string]: Literal };

/** Each kind with its key in Tailwind 3's theme, and its namespace in Tailwind 4's. */
const SCALES: [TokenKind, string, string][] = [
  ["color", "colors", "color"],
  ["font_weight", "fontWeight", "font-weight"],
  ["font_family", "fontFamily", "font"],
  ["font_size", "fontSize", "text"],
  ["line_height", "lineHeight", "leading"],
  ["spacing", "spacing", "spacing"],
  ["radius", "borderRadius", "radius"],
];

function tokenOf(kind: TokenKind, name: string, value: string): DesignToken {
  return { name, kind, origin: "tailwind", value, resolved: "" };
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

function at(literal: Literal, ...path: string[]): Literal {
  const step = (outer: Literal, key: string) =>
    typeof outer === "object" && !Array.isArray(outer) ? outer[key] : undefined;
  return path.reduce(step, literal);
}

/** `palette` is what a name such as `colors.pink` refers to. */
function literalOf(node: SyntaxNode | null, source: string, palette?: Literal): Literal {
  if (!node) return undefined;
  const textOf = ({ from, to }: SyntaxNode) => source.slice(from, to);
  const inner = (child: SyntaxNode | null) => literalOf(child, source, palette);
  switch (node.name) {
    case "String":
      return textOf(node).slice(1, -1).replace(/\\(.)/g, "$1");
    case "Number":
    case "PropertyDefinition":
      return textOf(node);
    case "ArrayExpression":
      return childrenOf(node).map(inner).filter(Boolean);
    case "MemberExpression": {
      const [object, ...path] = textOf(node).match(/[\w-]+/g) ?? [];
      return object === "colors" ? at(palette, ...path) : undefined;
    }
    case "ObjectExpression": {
      const entries = node.getChildren("Property").flatMap(({ firstChild, lastChild }) => {
        const key = inner(firstChild);
        const isShorthand = firstChild?.from === lastChild?.from;
        return typeof key === "string" ? [[key, isShorthand ? undefined : inner(lastChild)]] : [];
      });
      return Object.fromEntries(entries) as Literal;
    }
    default:
      return undefined;
  }
}

/** The first object in a script that has this key. */
function objectWith(key: string, source: string, palette?: Literal): Literal {
  const cursor = parser.configure({ dialect: "ts" }).parse(source).cursor();
  while (cursor.next()) {
    const found = cursor.name === "ObjectExpression" && literalOf(cursor.node, source, palette);
    if (found && at(found, key)) return found;
  }
  return undefined;
}

/** An object lists its whole-number keys first, which would put the step `0.5` after `96`. */
function inOrder(entries: [string, Literal][]): [string, Literal][] {
  const steps = entries.filter(([key]) => !Number.isNaN(Number(key)));
  steps.sort(([one], [other]) => Number(one) - Number(other));
  return [...steps, ...entries.filter((entry) => !steps.includes(entry))];
}

function flattened(kind: TokenKind, literal: Literal, name = ""): DesignToken[] {
  if (literal === undefined) return [];
  if (typeof literal === "string") {
    return [tokenOf(kind, name || "DEFAULT", literal.replace("<alpha-value>", "1"))];
  }
  if (Array.isArray(literal)) {
    if (kind !== "font_family") return flattened(kind, literal[0], name);
    const families = literal.flat().filter((family) => typeof family === "string");
    return flattened(kind, families.join(", ") || undefined, name);
  }
  return inOrder(Object.entries(literal)).flatMap(([key, value]) => {
    const parts = [name, key === "DEFAULT" ? "" : key];
    return flattened(kind, value, parts.filter(Boolean).join("-"));
  });
}

/** The theme of a Tailwind 3 config, and then the defaults that it does not replace. */
export function tokensOfConfig(config: string, defaults = "", colors = ""): DesignToken[] {
  const palette = objectWith("slate", colors);
  const theme = at(objectWith("theme", config, palette), "theme") ?? {};
  const standard = at(objectWith("theme", defaults), "theme");
  const own = SCALES.flatMap(([kind, key]) => [
    ...flattened(kind, at(theme, "extend", key)),
    ...flattened(kind, at(theme, key)),
  ]);
  const kept = SCALES.filter(([, key]) => !Object.hasOwn(theme as object, key));
  const standardOf = (key: string) => (key === "colors" ? palette : at(standard, key));
  return [...own, ...kept.flatMap(([kind, key]) => flattened(kind, standardOf(key)))];
}

function themeDeclarations(css: string): [string, string][] {
  const blocks = css.replace(/\/\*[^]*?\*\//g, "").matchAll(/@theme\b[^{;]*\{([^}]*)/g);
  const declarations = [...blocks].flatMap(([, block = ""]) => [
    ...block.matchAll(/--([\w*-]+)\s*:\s*([^;]+)/g),
  ]);
  return declarations.map(([, name = "", value = ""]) => [name, value.replace(/\s+/g, " ").trim()]);
}

/** The `@theme` blocks of Tailwind 4's sheets, and then the defaults that they do not clear. */
export function tokensOfSheets(sheets: string[], defaults = ""): DesignToken[] {
  const own = sheets.flatMap(themeDeclarations);
  const cleared = own.filter(([, value]) => value === "initial").map(([name]) => name);
  const isKept = ([name]: [string, string]) =>
    !cleared.some((it) => (it.endsWith("*") ? name.startsWith(it.slice(0, -1)) : it === name));
  return [...own, ...themeDeclarations(defaults).filter(isKept)].flatMap(([name, value]) => {
    const [kind, , namespace] = SCALES.find(([, , it]) => name.startsWith(`${it}-`)) ?? [];
    if (!kind || value === "initial" || /--|^text-shadow/.test(name)) return [];
    return tokenOf(kind, name.slice(`${namespace}-`.length), value);
  });
}
