// One table says how each of a thing's terms is entered, sent and shown.
import * as format from './format.js';
import { words } from './language.js';
import { time } from './widgets.js';

/**
 * @typedef {object} Kind Each function but `read` takes the API's value.
 * @property {(value: any) => Partial<import('./forms.js').Field>} field
 * @property {(entered: string | undefined) => unknown} read
 * @property {(value: any) => import('./dom.js').Content} show
 *
 * @typedef {object} Term
 * @property {string} name A member, or one within another, as in "waitlist.opens_at".
 * @property {Kind} kind
 * @property {string} label
 * @property {string} [hint]
 * @property {string} [ifUnset]
 * @property {boolean} [isRequired]
 * @property {import('./forms.js').Field['when']} [when]
 */

/** @type {Record<string, Kind>} */
export const KINDS = {
  time: {
    field: (value) => ({ value: format.toLocalInput(value), input: { type: 'datetime-local', step: 1 } }),
    read: (entered) => format.fromLocalInput(entered ?? ''),
    show: time,
  },
  count: {
    field: (value) => ({ value: value?.toString(), input: { type: 'number', min: 1 } }),
    read: (entered) => Number(entered) || null,
    show: format.number,
  },
  text: { field: (value) => ({ value }), read: (entered) => entered || null, show: (value) => value },
  list: {
    field: (values) => ({ value: values?.join(', '), isHalf: false }),
    read: (entered) => (entered ? entered.split(/\s*[,，]\s*/).filter(Boolean) : null),
    show: (values) => values.join(', '),
  },
  switch: {
    field: (value) => ({ input: { type: 'checkbox', checked: Boolean(value) }, isHalf: false }),
    read: (entered) => entered !== undefined,
    show: () => words.yes,
  },
};

/** @type {(thing: any, name: string) => unknown} */
const valueAt = (thing, name) => name.split('.').reduce((within, part) => within?.[part], thing) ?? null;

/** @type {(terms: Term[], thing?: object) => import('./forms.js').Field[]} */
export const termFields = (terms, thing) =>
  terms.map(({ name, kind, label, hint, when, isRequired }) => {
    const field = kind.field(valueAt(thing, name));
    return { name, label, hint, when, isHalf: true, ...field, input: { ...field.input, required: isRequired } };
  });

/** A switch that has terms within it becomes their object, or null. @param {Term[]} terms @param {import('./forms.js').Values} values */
export function readTerms(terms, values) {
  /** @type {Record<string, any>} */
  const read = {};
  for (const { name, kind } of terms) {
    const [outer, inner] = name.split('.');
    const value = kind.read(values[name]);
    read[outer] = inner ? (read[outer] || null) && { ...read[outer], [inner]: value } : value;
  }
  return read;
}

/** @type {(terms: Term[], thing: object) => [string, import('./dom.js').Content][]} */
export const termFacts = (terms, thing) =>
  terms.map(({ name, kind, label, ifUnset }) => [
    label,
    valueAt(thing, name) ? kind.show(valueAt(thing, name)) : ifUnset,
  ]);
