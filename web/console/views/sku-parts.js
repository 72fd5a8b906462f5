// How a SKU is shown wherever it appears.
import { path } from '../lib/api.js';
import { h, svg } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { words } from '../lib/language.js';
import { aside, badge } from '../lib/widgets.js';

/**
 * @typedef {import('../lib/types.js').Sku} Sku
 * @typedef {import('../lib/widgets.js').Column<Sku>} Column
 */

const text = words.stock;

export const COUNTS = /** @type {const} */ (['available', 'reserved', 'sold']);

/** @param {Sku} sku */
function stateOf({ paused, sale_starts_at, sale_ends_at, available }) {
  if (paused) return 'paused';
  if (sale_starts_at && Date.now() < Date.parse(sale_starts_at)) return 'upcoming';
  if (sale_ends_at && Date.now() >= Date.parse(sale_ends_at)) return 'ended';
  return available ? 'on_sale' : 'sold_out';
}

/** @param {Sku} sku */
export const stateBadge = (sku) => badge(text.states, stateOf(sku));

/** @param {Sku} sku */
export function stockBar(sku) {
  const total = sku.available + sku.reserved + sku.sold || 1;
  const label = text.shareLeft(format.percent(sku.available / total));
  /** @type {(count: string, units: number) => SVGElement} */
  const upTo = (count, units) => svg('rect', { class: count, height: '100%', width: `${(100 * units) / total}%` });
  return svg(
    'svg',
    { class: 'bar', role: 'img', 'aria-label': label },
    upTo('sold', sku.available + sku.reserved + sku.sold),
    upTo('reserved', sku.available + sku.reserved),
    upTo('available', sku.available),
  );
}

/** @type {Column} */
export const SKU_COLUMN = {
  title: text.sku,
  kind: 'wide',
  cell: ({ sku, title }) => [h('a', { href: path`#/stock/${sku}` }, title), aside(sku)],
};

/** @type {Column} */
export const STATE_COLUMN = { title: words.status, cell: stateBadge };

/** @type {Column[]} */
export const COUNT_COLUMNS = [
  { title: text.left, cell: stockBar },
  ...COUNTS.map(
    (count) =>
      /** @type {Column} */ ({
        title: text[count],
        kind: 'number',
        cell: (sku) => h('span', { class: `keyed ${count}` }, format.number(sku[count])),
      }),
  ),
];
