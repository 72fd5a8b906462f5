// The search for orders.
import { path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { field, form, search } from '../lib/forms.js';
import { words } from '../lib/language.js';
import { pagedTable } from '../lib/loading.js';
import { badge, heading, orderLink, time } from '../lib/widgets.js';
import { eraseButton } from './order-corrections.js';
import { exporter } from './orders-export.js';

const text = words.orders;
const LINES_SHOWN = 2;

/** @type {import('../lib/forms.js').Field[]} */
const FILTERS = [
  { name: 'buyer', label: words.buyer },
  { name: 'payment_reference', label: text.reference },
  { name: 'sku', label: words.stock.sku },
  { name: 'tracking_number', label: words.orderActions.trackingNumber },
  { name: 'external_ref', label: text.externalRef },
  { name: 'seller', label: words.seller },
  { name: 'status', label: words.status, choices: { '': text.anyStatus, ...words.statuses } },
  { name: 'from', label: text.from, input: { type: 'datetime-local' } },
  { name: 'to', label: text.to, input: { type: 'datetime-local' } },
  { name: 'paid_from', label: text.paidFrom, input: { type: 'datetime-local' } },
  { name: 'paid_to', label: text.paidTo, input: { type: 'datetime-local' } },
];

/** Orderly's own name for a payment, as against the provider's reference. */
const PAYMENT_ID = /^P\d+_\d+$/;

/** @param {import('../lib/types.js').Order} order */
function summarize({ lines }) {
  const named = lines.slice(0, LINES_SHOWN).map(({ sku, title, quantity }) => ({ sku: title ?? sku, quantity }));
  return format.units(named) + (lines.length > LINES_SHOWN ? text.moreLines(lines.length - LINES_SHOWN) : '');
}

/** @type {import('../lib/widgets.js').Column<import('../lib/types.js').Order>[]} */
const COLUMNS = [
  { title: words.order, cell: ({ id }) => orderLink(id) },
  { title: words.status, cell: ({ status }) => badge(words.statuses, status) },
  { title: words.buyer, cell: ({ buyer }) => buyer },
  { title: text.items, cell: summarize },
  { title: text.total, kind: 'number', cell: ({ total, currency }) => format.money(total, currency) },
  { title: text.placed, kind: 'number', cell: ({ created_at }) => time(created_at) },
];

/** @param {import('../lib/forms.js').Values} values */
function submit({ id, ...filters }) {
  if (id) location.hash = path`#/orders/${id.replace("'", '')}`;
  else search('orders', filters);
}

/** @type {import('../main.js').View} */
export function ordersView({ query, signal }) {
  const typed = Object.fromEntries(FILTERS.map(({ name }) => [name, query.get(name)]));
  const filters = Object.fromEntries(
    FILTERS.map(({ name, input }) => [
      name === 'payment_reference' && PAYMENT_ID.test(typed[name] ?? '') ? 'payment_id' : name,
      input ? format.fromLocalInput(typed[name]) : typed[name],
    ]),
  );
  const isFiltered = Object.values(typed).some(Boolean);
  const finder = form(
    { class: 'filters', role: 'search' },
    submit,
    // An id may be pasted from an export, with its apostrophe.
    field({
      name: 'id',
      label: text.id,
      input: { inputmode: 'numeric', pattern: "\\s*'?\\d+\\s*", title: text.idHint },
    }),
    FILTERS.map((filter) => field({ ...filter, value: typed[filter.name] })),
    h(
      'div',
      { class: 'tools' },
      h('button', { class: 'primary' }, words.search),
      isFiltered && h('a', { href: '#/orders' }, text.clear),
    ),
  );
  const { trigger, progress } = exporter(filters, signal);
  const ifEmpty = isFiltered ? text.noMatch : text.none;
  return [
    heading(words.nav.orders, typed.buyer && eraseButton(typed.buyer), trigger),
    progress,
    h(
      'section',
      { class: 'card' },
      finder,
      pagedTable({ route: 'orders', query: filters, columns: COLUMNS, ifEmpty, signal }),
    ),
  ];
}
