// @ts-check
// Finds an element in the HTML that its page was served as. Runs in the isolated world.

/**
 * @param {Element} element
 * @returns {string} What scripts seldom change about an element.
 */
function identity(element) {
  const attributes = ["id", "name", "for", "href"].map((name) => element.getAttribute(name));
  return JSON.stringify([element.localName, ...attributes]);
}

/**
 * @param {Element} element
 * @returns {string}
 */
function content(element) {
  return `${element.getAttribute("class")} ${element.textContent}`;
}

/**
 * @param {Element} element
 * @param {Element} parent
 * @returns {Element[]} The parent's children that could be taken for the element.
 */
function lookalikes(element, parent) {
  const wanted = identity(element);
  return [...parent.children].filter((child) => identity(child) === wanted);
}

/**
 * @param {Element} live
 * @param {Document} served
 * @returns {Element | undefined} Nothing where a script made it, or left it in doubt.
 */
function twinOf(live, served) {
  const byId = live.id ? served.querySelectorAll(`#${CSS.escape(live.id)}`) : [];
  if (byId.length === 1 && byId[0]?.localName === live.localName) return byId[0];
  if (live === document.documentElement) return served.documentElement;
  const parentTwin = live.parentElement && twinOf(live.parentElement, served);
  if (!live.parentElement || !parentTwin) return undefined;

  const now = lookalikes(live, live.parentElement);
  const then = lookalikes(live, parentTwin);
  const [contentsNow, contentsThen] = [now.map(content), then.map(content)];
  const index = now.indexOf(live);
  const own = content(live);
  const othersStayed =
    now.length === then.length &&
    contentsNow.every((text, at) => at === index || text === contentsThen[at]);
  if (othersStayed) return then[index];

  const isOnlyOne = (/** @type {string[]} */ contents) =>
    contents.filter((text) => text === own).length === 1;
  const isRecognised = isOnlyOne(contentsNow) && isOnlyOne(contentsThen);
  return isRecognised ? then[contentsThen.indexOf(own)] : undefined;
}

/**
 * @this {Element}
 * @param {string} html The served page, with a number on each start tag.
 * @param {string} attribute The attribute that holds the numbers.
 * @returns {number | null}
 */
export function tagNumber(html, attribute) {
  const served = new DOMParser().parseFromString(html, "text/html");
  const number = twinOf(this, served)?.getAttribute(attribute);
  return number ? Number(number) : null;
}
