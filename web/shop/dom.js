// Text reaches the page only as text nodes, so markup in a title or a note stays text.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Leaves unchanged text alone, so that a screen reader does not say it again.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Unlike `disabled`, this lets the button keep the keyboard's focus.
 * @param {HTMLElement} button
 * @param {boolean} isEnabled
 */
export function setEnabled(button, isEnabled) {
  button.ariaDisabled = String(!isEnabled);
}

/**
 * @param {HTMLElement} button
 * @param {() => unknown} act Called unless `setEnabled` has turned the button off.
 */
export function onPress(button, act) {
  button.addEventListener('click', () => button.ariaDisabled !== 'true' && act());
}

/**
 * @param {HTMLElement} list A `dl`.
 * @param {[string, string][]} facts
 */
export function setFacts(list, facts) {
  if (list.textContent === facts.flat().join('')) return;
  list.replaceChildren(
    ...facts.map(([name, value]) => element('div', {}, element('dt', {}, name), element('dd', {}, value))),
  );
}

const DOUBLE_TAP_MS = 500;

/**
 * A press may scroll or redraw the page, so that the second half of a double tap would hit another button.
 * @param {HTMLElement} page
 */
export function ignoreDoubleTaps(page) {
  page.addEventListener('click', ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    page.style.pointerEvents = 'none';
    setTimeout(() => page.style.removeProperty('pointer-events'), DOUBLE_TAP_MS);
  });
}
