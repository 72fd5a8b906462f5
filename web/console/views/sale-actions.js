// The changes that staff can make to a sale.
import { leaveFor } from '../lib/address.js';
import { call, get, IF_NEW, ifUnchanged, path } from '../lib/api.js';
import { ask, REQUIRED_TEXT, reasonField } from '../lib/forms.js';
import { words } from '../lib/language.js';
import { KINDS, readTerms, termFields } from '../lib/terms.js';

/** @typedef {import('../lib/types.js').Sale} Sale */

const text = words.sales;

/** @type {(name: string) => (values: import('../lib/forms.js').Values) => boolean} */
const ticked = (name) => (values) => name in values;

/** @type {import('../lib/terms.js').Term[]} */
export const SALE_TERMS = [
  { name: 'title', kind: KINDS.text, label: words.stock.title, isRequired: true },
  { name: 'skus', kind: KINDS.list, label: text.skus, hint: words.stock.findHint, isRequired: true },
  { name: 'starts_at', kind: KINDS.time, label: words.stock.starts, isRequired: true },
  { name: 'ends_at', kind: KINDS.time, label: words.stock.ends },
  {
    name: 'limit_per_buyer',
    kind: KINDS.count,
    label: words.stock.limit,
    hint: text.limitHint,
    ifUnset: words.stock.noLimit,
  },
  { name: 'attempts_per_buyer', kind: KINDS.count, label: text.attempts, hint: text.attemptsHint },
  { name: 'hidden_until', kind: KINDS.time, label: text.hiddenUntil },
  { name: 'required_group', kind: KINDS.text, label: text.requiredGroup },
  { name: 'waitlist', kind: KINDS.switch, label: text.waitlist },
  {
    name: 'waitlist.offer_window',
    kind: KINDS.text,
    label: text.offerWindow,
    hint: words.stock.payWindowHint,
    isRequired: true,
    when: ticked('waitlist'),
  },
  { name: 'waitlist.offers_per_second', kind: KINDS.count, label: text.pace, when: ticked('waitlist') },
  { name: 'waitlist.opens_at', kind: KINDS.time, label: text.opens, when: ticked('waitlist') },
  { name: 'early_access', kind: KINDS.switch, label: text.earlyAccess },
  {
    name: 'early_access.group',
    kind: KINDS.text,
    label: text.earlyGroup,
    isRequired: true,
    when: ticked('early_access'),
  },
  {
    name: 'early_access.starts_at',
    kind: KINDS.time,
    label: text.earlyStart,
    isRequired: true,
    when: ticked('early_access'),
  },
];

export function createSale() {
  ask({
    text: text.create,
    subject: '',
    fields: [
      { name: 'sale', label: text.name, isHalf: true, input: { ...REQUIRED_TEXT, maxlength: 64 } },
      ...termFields(SALE_TERMS),
    ],
    async act(values) {
      await call('PUT', path`sales/${values.sale}`, { body: readTerms(SALE_TERMS, values), headers: IF_NEW }).catch(
        (problem) => {
          throw problem.code === 'version_changed' ? new Error(text.exists) : problem;
        },
      );
      location.hash = path`#/sales/${values.sale}`;
    },
  });
}

/** @param {Sale} sale */
export function editSale(sale) {
  ask({
    text: text.edit,
    subject: sale.title,
    fields: termFields(SALE_TERMS, sale),
    act: (values) =>
      call('PUT', path`sales/${sale.sale}`, { body: readTerms(SALE_TERMS, values), headers: ifUnchanged(sale) }),
  });
}

/** @param {Sale} sale */
export function endSale({ sale, title }) {
  async function act() {
    const present = await get(path`sales/${sale}`);
    const starts_at = new Date(Math.min(Date.parse(present.starts_at), Date.now() - 1));
    const body = { ...present, starts_at, ends_at: new Date(), early_access: null };
    await call('PUT', path`sales/${sale}`, { body, headers: ifUnchanged(present) });
  }
  ask({ text: text.end, subject: title, fields: [], act, isDangerous: true });
}

/** @param {Sale} sale */
export function deleteSale({ sale, title }) {
  /** @param {import('../lib/forms.js').Values} body */
  async function act(body) {
    await call('DELETE', path`sales/${sale}`, { body });
    await leaveFor('sales');
  }
  ask({ text: text.remove, subject: title, fields: [reasonField()], act, isDangerous: true });
}

/** @param {string} sale @param {string} buyer */
export function strikeEntry(sale, buyer) {
  const act = (/** @type {object} */ body) => call('DELETE', path`sales/${sale}/entries/${buyer}`, { body });
  ask({ text: text.strike, subject: buyer, fields: [reasonField()], act, isDangerous: true });
}
