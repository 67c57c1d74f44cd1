// @ts-check
// A short selector that fits one element, and is likely to fit it after the next build.

const NAMING_ATTRIBUTES = ["data-testid", "data-test", "data-cy", "name", "aria-label", "href"];

/**
 * Names that a tool made up, such as `:r3:` or `css-1x9f2k`, change with the next build.
 * @param {string} name
 * @returns {boolean}
 */
export function isStable(name) {
  return (
    /^[a-z][\w-]{0,40}$/i.test(name) && !/\d{3}|\d[a-z]+\d|^(css|sc|svelte|radix)-/i.test(name)
  );
}

/**
 * @param {Element} element
 * @returns {string[]} Selectors that fit it, the most lasting first.
 */
function namesOf(element) {
  const tag = CSS.escape(element.localName);
  const byId = isStable(element.id) ? [`#${element.id}`] : [];
  const byAttribute = NAMING_ATTRIBUTES.flatMap((name) => {
    const value = element.getAttribute(name);
    return value && /^[^"\\\n>]{1,60}$/.test(value) ? [`${tag}[${name}="${value}"]`] : [];
  });
  const classes = [...element.classList].filter(isStable).slice(0, 3);
  return [...byId, ...byAttribute, ...classes.map((name) => `${tag}.${name}`), tag];
}

/**
 * @param {Element} element
 * @returns {string} A selector that fits it and none of its siblings.
 */
function stepTo(element) {
  const siblings = [...(element.parentNode?.children ?? [])];
  const isOwn = (/** @type {string} */ name) =>
    siblings.every((other) => other === element || !other.matches(name));
  const place = siblings.filter((other) => other.localName === element.localName).indexOf(element);
  return (
    namesOf(element).find(isOwn) ?? `${CSS.escape(element.localName)}:nth-of-type(${place + 1})`
  );
}

/**
 * @param {Element} element
 * @returns {string}
 */
export function selectorOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const host = root instanceof ShadowRoot ? `${selectorOf(root.host)} >>> ` : "";
  return host + pathIn(root, element, "");
}

/**
 * @param {Document | ShadowRoot} root
 * @param {Element} element
 * @param {string} below The way down from it to the target.
 * @returns {string}
 */
function pathIn(root, element, below) {
  const step = stepTo(element);
  const unique = [...namesOf(element), step]
    .map((name) => name + below)
    .find((path) => root.querySelectorAll(path).length === 1);
  if (unique) return unique;
  if (!element.parentElement) return `${step}:not(* > *)${below}`;
  return pathIn(root, element.parentElement, ` > ${step}${below}`);
}
