import { h } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { field, form, search } from '../lib/forms.js';
import { words } from '../lib/language.js';
import { pagedTable } from '../lib/loading.js';
import { button, heading } from '../lib/widgets.js';
import { createSku, skuButtons } from './sku-actions.js';
import { COUNT_COLUMNS, SKU_COLUMN, STATE_COLUMN } from './sku-parts.js';

const text = words.stock;

/** @type {import('./sku-parts.js').Column[]} */
const COLUMNS = [
  SKU_COLUMN,
  STATE_COLUMN,
  { title: text.price, kind: 'number', cell: ({ price, currency }) => format.money(price, currency) },
  ...COUNT_COLUMNS,
  { title: words.actions, kind: 'actions', cell: skuButtons },
];

/** @type {import('../main.js').View} */
export function stockView({ query, signal }) {
  const typed = query.get('sku') ?? '';
  const sku = typed.replace(/\s*,\s*/g, ',');
  const finder = form(
    { class: 'filters single', role: 'search' },
    (values) => search('stock', values),
    field({ name: 'sku', label: text.find, value: typed, input: { type: 'search', placeholder: text.findHint } }),
    h('div', { class: 'tools' }, h('button', {}, words.search)),
  );
  const ifEmpty = sku ? text.noMatch : text.none;
  return [
    heading(
      words.nav.stock,
      button(words.import.title, () => search('import', {}), { scope: 'catalog' }),
      button(text.create.short, createSku, { scope: 'catalog', look: 'primary' }),
    ),
    h(
      'section',
      { class: 'card' },
      finder,
      pagedTable({ route: 'skus', query: { sku }, columns: COLUMNS, ifEmpty, signal, everyMs: 2000 }),
    ),
  ];
}
