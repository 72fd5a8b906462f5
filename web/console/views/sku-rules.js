// The rules that staff can give a SKU.
import { words } from '../lib/language.js';
import { KINDS } from '../lib/terms.js';

/**
 * @typedef {{limit_per_buyer: number | null, one_unpaid_order: boolean, sale_starts_at: string | null,
 *   sale_ends_at: string | null, pay_window: string | null, hidden: boolean}} SkuRules
 */

const text = words.stock;

/** @type {import('../lib/terms.js').Term[]} */
export const SKU_RULES = [
  { name: 'sale_starts_at', kind: KINDS.time, label: text.starts },
  { name: 'sale_ends_at', kind: KINDS.time, label: text.ends },
  { name: 'limit_per_buyer', kind: KINDS.count, label: text.limit, ifUnset: text.noLimit },
  {
    name: 'pay_window',
    kind: KINDS.text,
    label: text.payWindow,
    hint: text.payWindowHint,
    ifUnset: text.usualPayWindow,
  },
  { name: 'one_unpaid_order', kind: KINDS.switch, label: text.oneUnpaid },
  { name: 'hidden', kind: KINDS.switch, label: text.hidden },
];
