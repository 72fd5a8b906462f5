// The list of sales, and one sale with its waitlist.
import { get, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { field, form, search } from '../lib/forms.js';
import { words } from '../lib/language.js';
import { pagedTable, region } from '../lib/loading.js';
import { termFacts } from '../lib/terms.js';
import { aside, backTo, badge, button, card, facts, heading, orderLink, table, time } from '../lib/widgets.js';
import { createSale, deleteSale, editSale, endSale, SALE_TERMS, strikeEntry } from './sale-actions.js';

/** @import {Entry, Sale} from '../lib/types.js' */
/** @import {Column} from '../lib/widgets.js' */

const text = words.sales;
const COUNTS = /** @type {const} */ (['waiting', 'offered', 'ordered', 'paid', 'lapsed']);

/** @type {Column<{entries: Sale['entries']}>[]} */
const COUNT_COLUMNS = COUNTS.map((count) => ({
  title: text.statuses[count],
  kind: 'number',
  cell: ({ entries }) => format.number(entries[count]),
}));

/** @type {Column<Sale>[]} */
const SALE_COLUMNS = [
  {
    title: text.name,
    kind: 'wide',
    cell: ({ sale, title }) => [h('a', { href: path`#/sales/${sale}` }, title), aside(sale)],
  },
  { title: words.stock.starts, cell: ({ starts_at }) => time(starts_at) },
  ...COUNT_COLUMNS,
];

/** @type {Column<Sale['stock'][number]>[]} */
const SKU_COLUMNS = [
  {
    title: words.stock.sku,
    kind: 'wide',
    cell: ({ sku, title }) => [h('a', { href: path`#/stock/${sku}` }, title), aside(sku)],
  },
  { title: words.status, cell: ({ state }) => badge(words.stock.states, state) },
  { title: words.stock.available, kind: 'number', cell: ({ available }) => format.number(available) },
  { title: words.stock.sold, kind: 'number', cell: ({ sold }) => format.number(sold) },
];

/** @type {(sale: string) => Column<Entry>[]} */
const entryColumns = (sale) => [
  { title: words.buyer, kind: 'wide', cell: ({ buyer }) => buyer ?? format.NOTHING },
  { title: words.orders.item, cell: (entry) => format.units([entry]) },
  { title: words.status, cell: ({ status }) => badge(text.statuses, status) },
  {
    title: text.position,
    kind: 'number',
    cell: ({ position }) => (position ? format.number(position) : format.NOTHING),
  },
  { title: words.order, cell: ({ order_id }) => orderLink(order_id) },
  {
    title: words.actions,
    kind: 'actions',
    cell: ({ buyer, status }) =>
      buyer &&
      ['waiting', 'offered'].includes(status) &&
      button(text.strike.label, () => strikeEntry(sale, buyer), { scope: 'catalog', about: buyer }),
  },
];

/** @type {import('../main.js').View} */
export const salesView = ({ signal }) => [
  heading(words.nav.sales, button(text.create.short, createSale, { scope: 'catalog', look: 'primary' })),
  h(
    'section',
    { class: 'card' },
    pagedTable({ route: 'sales', columns: SALE_COLUMNS, ifEmpty: text.none, signal, everyMs: 2000 }),
  ),
];

/** @param {Sale} sale */
function show(sale) {
  const options = /** @type {const} */ ({ scope: 'catalog' });
  const hasEnded = Date.parse(String(sale.ends_at)) <= Date.now();
  const hex = (/** @type {string | null | undefined} */ digits) => digits && h('span', { class: 'digest' }, digits);
  return [
    heading(
      sale.title,
      button(words.stock.edit.short, () => editSale(sale), options),
      hasEnded
        ? button(text.remove.label, () => deleteSale(sale), options)
        : button(text.end.label, () => endSale(sale), options),
    ),
    card(text.skus, table(sale.draw ? [...SKU_COLUMNS, ...COUNT_COLUMNS] : SKU_COLUMNS, sale.stock)),
    card(
      words.stock.terms,
      facts([
        ...termFacts(SALE_TERMS.slice(2), sale),
        [text.commitment, hex(sale.draw?.commitment)],
        [text.seed, hex(sale.draw?.seed)],
      ]),
    ),
  ];
}

/** @type {import('../main.js').View} */
export function saleView({ id, query, signal }) {
  const route = path`sales/${id}`;
  const { paid: _, ...statuses } = text.statuses;
  const filters = { buyer: query.get('buyer'), status: query.get('status') };
  const finder = form(
    { class: 'filters', role: 'search' },
    (values) => search(route, values),
    field({ name: 'buyer', label: words.buyer, value: filters.buyer }),
    field({ name: 'status', label: words.status, value: filters.status, choices: { '': text.anyStatus, ...statuses } }),
    h('div', { class: 'tools' }, h('button', {}, words.search)),
  );
  return [
    backTo('sales'),
    region({ load: () => get(route), show, signal, everyMs: 1000 }).element,
    card(
      text.entries,
      finder,
      pagedTable({
        route: `${route}/entries`,
        query: filters,
        columns: entryColumns(id),
        ifEmpty: text.noEntries,
        signal,
        everyMs: 2000,
      }),
    ),
  ];
}
