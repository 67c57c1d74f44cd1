// @ts-check
// Collects the values that a page has names for: its variables, utility classes and fonts.

import { channelsOf, firstFamily, pixelsOf, withoutVariables } from "./css-values.js";

/** @typedef {{ name: string, origin: string, kind: string, value: string }} Token */

const MAX_TOKENS = 1500;
const MAX_FONT_SAMPLES = 1500;
const TAILWIND_STEPS = [0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 96];

/** A variable's kind, by its name and by a property that has to take its value. */
const VARIABLE_KINDS = /** @type {const} */ ([
  ["line_height", "line-height", /leading|line-?height/i],
  ["font_weight", "font-weight", /weight/i],
  ["radius", "border-top-left-radius", /radi|round/i],
  ["font_size", "font-size", /font|text|\bfs\b/i],
  ["spacing", "padding-top", /spac|gap|gutter|pad|margin|size|container/i],
  ["font_family", "font-family", /font(?!.*(size|style|feature|variation))|family/i],
]);

/** A utility class's kind, by the start of its name and the property that it sets. */
const UTILITY_KINDS = /** @type {const} */ ([
  ["color", /^text-/, /^color$/],
  ["color", /^bg-/, /^background-color$/],
  ["font_size", /^(text|fs)-/, /^font-size$/],
  ["font_weight", /^(font|fw)-/, /^font-weight$/],
  ["font_family", /^font-/, /^font-family$/],
  ["line_height", /^(leading|lh)-/, /^line-height$/],
  ["spacing", /^(p|m|gap)-/, /^(padding|margin|gap)$/],
  ["radius", /^rounded(-|$)/, /^border-radius$/],
]);

/**
 * The tokens that have a value at this element.
 * @param {Element} element
 * @param {Token[]} declared Those of the project's files.
 */
export function tokensAt(element, declared) {
  const style = getComputedStyle(element);
  const variables = [...element.computedStyleMap().keys()].filter((it) => it.startsWith("--"));
  const isTailwind = declared.length > 0 || variables.some((name) => name.startsWith("--tw-"));
  const all = [
    ...variables.sort().flatMap((name) => variableToken(name, style)),
    ...declared,
    ...(isTailwind ? tailwindSteps(style) : []),
    ...utilityTokens(isTailwind),
    ...fontsInUse(),
  ];
  const tokens = new Map();
  for (const token of all) {
    const key = `${token.kind} ${token.name}`;
    const resolved = tokens.has(key) ? null : resolvedToken(token, element, style);
    if (resolved) tokens.set(key, { ...token, resolved });
  }
  return [...tokens.values()].slice(0, MAX_TOKENS);
}

/**
 * @param {Token} token
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function resolvedToken({ kind, value }, element, style) {
  const plain = withoutVariables(value, style);
  if (!plain || /^(inherit|initial|unset|auto)$/.test(plain)) return null;
  if (kind === "color") return channelsOf(plain) && plain;
  const pixels = kind === "font_weight" ? null : pixelsOf(plain, element);
  if (pixels === null) return plain;
  return `${Number(Math.min(pixels, 9999).toFixed(2))}px`;
}

/**
 * @param {string} name
 * @param {CSSStyleDeclaration} style
 * @returns {Token[]}
 */
function variableToken(name, style) {
  const written = style.getPropertyValue(name).trim();
  // Tailwind keeps its own workings in `--tw-`, and a size's line height after a second `--`.
  if (!written || /^--tw-|.--line-height$/.test(name)) return [];
  const token = { name, origin: "variable", value: `var(${name})` };
  if (channelsOf(written)) return [{ ...token, kind: "color" }];
  // Themes for Tailwind 3 keep a colour as its bare hue, saturation and lightness.
  if (/^[\d.]+(deg)? [\d.]+% [\d.]+%$/.test(written)) {
    return [{ ...token, kind: "color", value: `hsl(var(${name}))` }];
  }
  const [kind] =
    VARIABLE_KINDS.find(
      ([, property, hint]) => hint.test(name) && CSS.supports(property, written),
    ) ?? [];
  return kind ? [{ ...token, kind }] : [];
}

/**
 * Tailwind builds only the classes that are used, but any step of its scale can be.
 * @param {CSSStyleDeclaration} style
 * @returns {Token[]}
 */
function tailwindSteps(style) {
  const unit = style.getPropertyValue("--spacing") ? "var(--spacing)" : "0.25rem";
  return TAILWIND_STEPS.map((step) => ({
    name: String(step),
    origin: "tailwind",
    kind: "spacing",
    value: `calc(${unit} * ${step})`,
  }));
}

/**
 * The rules that hold at every size and in every state.
 * @param {CSSStyleSheet | CSSLayerBlockRule} parent
 * @returns {Generator<CSSStyleRule>}
 */
function* unconditionalRules(parent) {
  let rules;
  try {
    rules = parent.cssRules;
  } catch {
    // A style sheet from another origin cannot be read.
    return;
  }
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) yield rule;
    else if (rule instanceof CSSLayerBlockRule) yield* unconditionalRules(rule);
    else if (rule instanceof CSSImportRule && rule.styleSheet) {
      yield* unconditionalRules(rule.styleSheet);
    }
  }
}

/**
 * @param {boolean} isTailwind Its classes are named after the theme's values.
 * @returns {Token[]}
 */
function utilityTokens(isTailwind) {
  const tokens = [];
  for (const rule of [...document.styleSheets].flatMap((it) => [...unconditionalRules(it)])) {
    const [, className] = /^\.([a-z][\w-]*)$/.exec(rule.selectorText) ?? [];
    if (!className) continue;
    for (const [kind, start, property] of UTILITY_KINDS) {
      const written = start.test(className) ? declaredValue(rule.style, property) : undefined;
      if (!written) continue;
      const value = written.replace(/var\(--[\w-]+-opacity[^)]*\)/, "1");
      const name = isTailwind ? className.replace(start, "") || "DEFAULT" : `.${className}`;
      tokens.push({ name, origin: isTailwind ? "tailwind" : "class", kind, value });
    }
  }
  return tokens;
}

/**
 * A shorthand with a variable in it is only in the text of its declaration.
 * @param {CSSStyleDeclaration} style
 * @param {RegExp} property
 */
function declaredValue(style, property) {
  const names = style.cssText.split(";").map((it) => it.split(":")[0]?.trim() ?? "");
  const name = names.find((it) => property.test(it));
  return name && style.getPropertyValue(name).trim();
}

/** @returns {Token[]} */
function fontsInUse() {
  const samples = [...document.querySelectorAll("body, body *")].slice(0, MAX_FONT_SAMPLES);
  const used = new Set(samples.map((element) => getComputedStyle(element).fontFamily));
  const declared = [...document.fonts].map(({ family }) => JSON.stringify(firstFamily(family)));
  const fonts = [...used, ...declared].filter(
    (it) => !/icon|symbols|awesome|fallback/i.test(firstFamily(it)),
  );
  return fonts.map((value) => ({
    name: firstFamily(value),
    origin: "font",
    kind: "font_family",
    value,
  }));
}
