// Builds and updates elements. A string only ever becomes text or an attribute's value, never markup.

/**
 * @typedef {Node | string | null | undefined | false} Child
 * @typedef {Child | Child[]} Content
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes
 */

/** @type {(content: Content[]) => (Node | string)[]} */
const present = (content) => content.flat().flatMap((child) => child || []);

/**
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} element @param {Attributes} attributes @param {Content[]} content
 */
function fill(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') Object.assign(element, { [name]: value });
    else if (value === true) element.setAttribute(name, '');
    else if (typeof value === 'string' || typeof value === 'number') element.setAttribute(name, String(value));
  }
  element.append(...present(content));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Content[]} content
 */
export function h(tag, attributes = {}, ...content) {
  return fill(document.createElement(tag), attributes, content);
}

/** @type {(tag: string, attributes: Attributes, ...content: Content[]) => SVGElement} */
export const svg = (tag, attributes, ...content) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, content);

/** @param {HTMLElement | SVGElement} shown @param {HTMLElement | SVGElement} wanted */
function patchElement(shown, wanted) {
  for (const name of shown.getAttributeNames())
    if (!wanted.hasAttribute(name) && name !== 'open') shown.removeAttribute(name);
  for (const { name, value } of wanted.attributes)
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  shown.onclick = wanted.onclick;
  patch(shown, [...wanted.childNodes]);
}

/**
 * Makes `parent` show `content` by changing only what differs, so that focus, selection and scrolling outlast a
 * refresh. Of the handlers, only onclick is carried over.
 * @param {Element} parent @param {Content[]} content
 */
export function patch(parent, ...content) {
  const nodes = present(content).map((child) => (typeof child === 'string' ? new Text(child) : child));
  nodes.forEach((wanted, index) => {
    const shown = parent.childNodes[index];
    if (!shown) parent.append(wanted);
    else if (shown.nodeName !== wanted.nodeName) shown.replaceWith(wanted);
    else if (shown instanceof Element)
      patchElement(/** @type {HTMLElement} */ (shown), /** @type {HTMLElement} */ (wanted));
    else if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
  });
  while (parent.childNodes.length > nodes.length) parent.lastChild?.remove();
}
