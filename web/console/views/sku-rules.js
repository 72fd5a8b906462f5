// The rules that staff can give a SKU. One table says how each is entered and shown.
import * as format from '../lib/format.js';
import { words } from '../lib/language.js';
import { time } from '../lib/widgets.js';

/**
 * @typedef {{limit_per_buyer: number | null, one_unpaid_order: boolean, sale_starts_at: string | null,
 *   sale_ends_at: string | null, pay_window: string | null}} SkuRules
 *
 * @typedef {object} Kind Each function but `read` takes the API's value.
 * @property {(value: any) => Partial<import('../lib/forms.js').Field>} field
 * @property {(entered: string | undefined) => unknown} read
 * @property {(value: any) => import('../lib/dom.js').Content} show
 */

const text = words.stock;

/** @type {Record<string, Kind>} */
const KINDS = {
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
  duration: { field: (value) => ({ value }), read: (entered) => entered || null, show: (value) => value },
  switch: {
    field: (checked) => ({ input: { type: 'checkbox', checked }, isHalf: false }),
    read: (entered) => entered !== undefined,
    show: () => words.yes,
  },
};

/** @type {{name: keyof SkuRules, kind: Kind, label: string, hint?: string, ifUnset?: string}[]} */
const RULES = [
  { name: 'sale_starts_at', kind: KINDS.time, label: text.starts },
  { name: 'sale_ends_at', kind: KINDS.time, label: text.ends },
  { name: 'limit_per_buyer', kind: KINDS.count, label: text.limit, ifUnset: text.noLimit },
  {
    name: 'pay_window',
    kind: KINDS.duration,
    label: text.payWindow,
    hint: text.payWindowHint,
    ifUnset: text.usualPayWindow,
  },
  { name: 'one_unpaid_order', kind: KINDS.switch, label: text.oneUnpaid },
];

/** @type {(sku?: SkuRules) => import('../lib/forms.js').Field[]} */
export const ruleFields = (sku) =>
  RULES.map(({ name, kind, label, hint }) => ({ name, label, hint, isHalf: true, ...kind.field(sku?.[name] ?? null) }));

/** @param {import('../lib/forms.js').Values} values */
export const readRules = (values) => Object.fromEntries(RULES.map(({ name, kind }) => [name, kind.read(values[name])]));

/** @type {(sku: SkuRules) => [string, import('../lib/dom.js').Content][]} */
export const ruleFacts = (sku) =>
  RULES.map(({ name, kind, label, ifUnset }) => [label, sku[name] ? kind.show(sku[name]) : ifUnset]);
