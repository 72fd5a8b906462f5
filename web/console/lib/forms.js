// Labelled inputs, and the dialog through which every change is made.
import { newKey, Problem } from './api.js';
import { h, patch } from './dom.js';
import { words } from './language.js';
import { CHANGED } from './loading.js';
import { button, failure, original, toast } from './widgets.js';

/**
 * @typedef {Record<string, string>} Values Trimmed. A box that is not ticked, or a hidden field, is absent.
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string} [hint]
 * @property {string | null} [value]
 * @property {Record<string, string>} [choices] Makes it a list to choose from.
 * @property {import('./dom.js').Attributes} [input] Further attributes.
 * @property {boolean} [isHalf] It shares its row with another.
 * @property {(values: Values) => boolean} [when] It is shown only then.
 */

export const REQUIRED_TEXT = { required: true, pattern: '.*\\S.*' };

/** @type {(hint?: string) => Field} */
export const reasonField = (hint = words.reasonHint) => ({
  name: 'reason',
  label: words.reason,
  hint,
  input: { ...REQUIRED_TEXT, maxlength: 500 },
});

let fieldCount = 0;

/** @param {Field} field */
export function field({ name, label, hint, value, choices, input, isHalf }) {
  const id = `field-${++fieldCount}`;
  const common = { id, name, 'aria-describedby': hint && `${id}-hint` };
  const options = Object.entries(choices ?? {}).map(([code, text]) =>
    h('option', { value: code, selected: code === value }, text),
  );
  return h(
    'fieldset',
    { class: isHalf ? 'field half' : 'field', role: 'none' },
    h('label', { for: id }, label),
    choices ? h('select', common, options) : h('input', { ...common, value, autocomplete: 'off', ...input }),
    hint && h('small', { id: `${id}-hint` }, hint),
  );
}

/** @type {(form: HTMLFormElement) => Values} */
const valuesOf = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));

/** @type {(attributes: import('./dom.js').Attributes, submit: (values: Values) => unknown, ...content: import('./dom.js').Content[]) => HTMLFormElement} */
export function form(attributes, submit, ...content) {
  const element = h('form', attributes, ...content);
  element.addEventListener('submit', (event) => {
    event.preventDefault();
    submit(valuesOf(element));
  });
  return element;
}

/** @param {HTMLFormElement} element @param {Field[]} fields @param {HTMLFieldSetElement[]} rows */
function showFieldsThatApply(element, fields, rows) {
  const values = valuesOf(element);
  rows.forEach((row, index) => {
    row.hidden = row.disabled = fields[index].when?.(values) === false;
  });
}

/**
 * Shows a refusal beside the field that it names. False if the form shows no such field.
 * @param {HTMLFormElement} element @param {Error & {field?: string}} error
 */
function showBesideField(element, error) {
  const input = element.elements.namedItem(error.field?.replace(/\[.*/, '') ?? '');
  if (!(input instanceof HTMLElement) || input.closest('[hidden]')) return false;
  const id = `${input.id}-fault`;
  const detail = error instanceof Problem && original(error.detail);
  input.parentElement?.append(h('div', { id, class: 'fault bad', role: 'alert' }, error.message, detail));
  input.setAttribute('aria-invalid', 'true');
  input.setAttribute('aria-errormessage', id);
  input.focus();
  return true;
}

/** @param {HTMLFormElement} element */
function clearFaults(element) {
  for (const fault of element.querySelectorAll('.fault')) fault.remove();
  for (const input of element.querySelectorAll('[aria-invalid]')) input.removeAttribute('aria-invalid');
}

/** @param {HTMLFormElement} body */
function showDialog(body) {
  /** @type {HTMLDialogElement} */
  const dialog = h('dialog', { 'aria-labelledby': 'dialog-title', onclose: () => dialog.remove() }, body);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Shows a secret that cannot be read again. @param {string} label @param {string} value */
export function reveal(label, value) {
  const input = { readonly: true, onfocus: (/** @type {any} */ { target }) => target.select() };
  const dialog = showDialog(
    form(
      {},
      () => dialog.close(),
      h('h2', { id: 'dialog-title' }, words.copyNow),
      field({ name: 'secret', label, hint: words.shownOnce, value, input }),
      h('div', { class: 'tools' }, h('button', { class: 'primary' }, words.copied)),
    ),
  );
}

/**
 * Asks, then acts. If `act` fails, the dialog stays open, and another try has the same idempotency key.
 * @param {object} options
 * @param {{label: string, explanation: string, done: string}} options.text
 * @param {string} options.subject What is acted on.
 * @param {Field[]} options.fields
 * @param {(values: Values, key: string) => Promise<unknown>} options.act
 * @param {(values: Values) => Promise<import('./dom.js').Content>} [options.preview] Shows what confirming would do.
 * @param {boolean} [options.isDangerous]
 */
export function ask({ text, subject, fields, act, preview, isDangerous }) {
  const key = newKey();
  const rows = fields.map(field);
  const outcome = h('div');
  const forecast = h('div', { class: 'totals', role: 'status' });
  let previews = 0;
  const confirm = h('button', { class: isDangerous ? 'primary danger' : 'primary' }, text.label);

  async function refresh() {
    showFieldsThatApply(body, fields, rows);
    const thisOne = ++previews;
    const content = await preview?.(valuesOf(body)).catch((error) => h('p', { class: 'aside' }, error.message));
    if (thisOne === previews) patch(forecast, content);
  }

  /** @param {Values} values */
  async function submit(values) {
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = 'true'; // `disabled` would drop the focus
    patch(outcome);
    clearFaults(body);
    try {
      await act(values, key);
      dialog.close();
      toast(text.done);
    } catch (error) {
      if (error instanceof Problem && error.code === 'amount_changed') await refresh();
      const refusal = /** @type {Error} */ (error);
      if (!dialog.open) toast(`${text.label}: ${refusal.message}`);
      else if (!showBesideField(body, refusal)) patch(outcome, failure(refusal));
    }
    confirm.ariaDisabled = null;
    dispatchEvent(new Event(CHANGED));
  }

  const body = form(
    {
      oninput: (/** @type {Event} */ { target }) =>
        /** @type {HTMLInputElement} */ (target).name === 'reason' || refresh(),
    },
    submit,
    h('header', {}, h('h2', { id: 'dialog-title' }, text.label), h('p', { class: 'aside' }, subject)),
    h('p', {}, text.explanation),
    h('div', { class: 'fields' }, rows),
    preview && forecast,
    outcome,
    h(
      'div',
      { class: 'tools' },
      button(words.dismiss, () => dialog.close()),
      confirm,
    ),
  );
  refresh();
  const dialog = showDialog(body);
}

/** Opens the page with these values as its query, or reloads it if it has them. @param {string} page @param {Values} values */
export function search(page, values) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  const hash = query.size ? `#/${page}?${query}` : `#/${page}`;
  if (hash === location.hash) dispatchEvent(new Event(CHANGED));
  else location.hash = hash;
}
