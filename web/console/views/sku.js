// One SKU: its counts, terms and ledger.
import { get, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { words } from '../lib/language.js';
import { pagedTable, region } from '../lib/loading.js';
import { termFacts } from '../lib/terms.js';
import { backTo, card, facts, heading, notice, time } from '../lib/widgets.js';
import { countButton, skuButtons } from './sku-actions.js';
import { COUNTS, stateBadge, stockBar } from './sku-parts.js';
import { SKU_RULES } from './sku-rules.js';

const text = words.stock;

/** @type {import('../lib/widgets.js').Column<import('../lib/types.js').LedgerEntry>[]} */
const LEDGER_COLUMNS = [
  { title: words.when, cell: ({ at }) => time(at) },
  { title: words.reason, kind: 'wide', cell: ({ reason }) => reason ?? format.NOTHING },
  { title: words.by, cell: ({ actor }) => actor },
  { title: text.change, kind: 'number', cell: ({ delta }) => h('b', {}, format.signed(delta)) },
  { title: text.totalStocked, kind: 'number', cell: ({ total }) => format.number(total) },
];

/** @param {import('../lib/types.js').Sku} sku */
function show(sku) {
  const counts = COUNTS.map((count) =>
    h('div', {}, h('dt', { class: `keyed ${count}` }, text[count]), h('dd', {}, format.number(sku[count]))),
  );
  const terms = facts([
    [text.sku, sku.sku],
    [text.price, format.money(sku.price, sku.currency)],
    [text.onHand, sku.on_hand === null ? text.onHandUnknown : format.number(sku.on_hand)],
    [text.countedAt, sku.counted_at && time(sku.counted_at)],
    [words.seller, sku.seller],
    [text.inSale, sku.sale && h('a', { href: path`#/sales/${sku.sale}` }, sku.sale)],
    ...termFacts(SKU_RULES, sku),
    [text.counting, sku.counting_earlier_orders ? words.yes : null],
  ]);
  return [
    heading([h('span', {}, sku.title), stateBadge(sku)], countButton(sku), skuButtons(sku)),
    h('div', {}, sku.shortfall > 0 && notice('warning', text.shortfall(format.number(sku.shortfall)))),
    h(
      'div',
      { class: 'columns' },
      card(text.units, h('div', { class: 'counts' }, h('dl', {}, counts), stockBar(sku))),
      card(text.terms, terms),
    ),
  ];
}

/** @type {import('../main.js').View} */
export function skuView({ id, signal }) {
  const route = path`skus/${id}`;
  const timing = { signal, everyMs: 2000 };
  return [
    backTo('stock'),
    region({ load: () => get(route), show, ...timing }).element,
    card(
      text.ledger,
      pagedTable({ route: `${route}/ledger`, columns: LEDGER_COLUMNS, ifEmpty: text.noLedger, ...timing }),
    ),
  ];
}
