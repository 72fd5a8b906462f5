// Orders as CSV that a spreadsheet neither runs nor alters.
import { toDecimal } from './money.js';

/** @typedef {import('../lib/types.js').Order} Order */

const BYTE_ORDER_MARK = '\ufeff'; // without it, Excel does not read UTF-8

// A spreadsheet that is set to another separator begins a cell there, whatever the quotes say.
const BEFORE_FORMULA = /(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;
// It would be rounded, lose its leading zeros or become a date.
const LIKE_A_NUMBER = /^\s*\d[\d\s.,:/eE+-]*$/;

/** An apostrophe marks what must stay text. @param {string | null | undefined} value */
export function textCell(value) {
  if (!value) return '';
  const marked = (LIKE_A_NUMBER.test(value) ? "'" : '') + value.replace(BEFORE_FORMULA, "$1'");
  return `"${marked.replaceAll('"', '""')}"`;
}

/** @type {(read: (order: Order) => string | null | undefined) => (order: Order) => string} */
const text = (read) => (order) => textCell(read(order));
/** @type {(read: (order: Order) => number) => (order: Order) => string} */
const amount = (read) => (order) => (order.currency ? toDecimal(read(order), order.currency) : '');
/** @param {Order} order */
const charges = (order) => order.payments.filter(({ status }) => status === 'succeeded');

export const ADDRESS_PARTS = [
  'name',
  'company',
  'phone',
  'line1',
  'line2',
  'district',
  'city',
  'region',
  'postal_code',
  'country',
];
/** These come last, so that the older columns keep their places. */
const LATER_PARTS = ['company', 'district'];

/** @param {string[]} parts */
const addressColumns = (parts) =>
  Object.fromEntries(parts.map((part) => [part, text((order) => order.shipping_address?.[part])]));

/** @type {Record<string, (order: Order) => string>} */
const COLUMNS = {
  id: text((order) => order.id),
  status: text((order) => order.status),
  buyer: text((order) => order.buyer),
  created_at: (order) => order.created_at,
  paid_at: (order) => order.paid_at ?? '',
  lines: text((order) => order.lines.map(({ sku, quantity }) => `${quantity} × ${sku}`).join(', ')),
  currency: text((order) => order.currency),
  subtotal: amount((order) => order.subtotal),
  discount: amount((order) => order.discount),
  shipping_fee: amount((order) => order.shipping_fee),
  tax: amount((order) => order.tax),
  total: amount((order) => order.total),
  refunded_total: amount((order) => order.refunded_total),
  providers: text((order) =>
    charges(order)
      .map(({ provider }) => provider)
      .join(', '),
  ),
  payment_references: text((order) =>
    charges(order)
      .map(({ reference }) => reference)
      .join(', '),
  ),
  tracking_numbers: text((order) => order.shipments.map(({ tracking_number }) => tracking_number).join(', ')),
  ...addressColumns(ADDRESS_PARTS.filter((part) => !LATER_PARTS.includes(part))),
  note: text((order) => order.note),
  ...addressColumns(LATER_PARTS),
  email: text((order) => order.email),
  external_ref: text((order) => order.external_ref),
  included_tax: amount((order) => order.included_tax),
};

export const CSV_HEADER = `${BYTE_ORDER_MARK}${Object.keys(COLUMNS).join()}\r\n`;

/** @param {Order} order */
export const csvRow = (order) =>
  `${Object.values(COLUMNS)
    .map((cell) => cell(order))
    .join()}\r\n`;
