// Sales by day and by SKU, in the reader's time zone.
import { getAll, path } from '../lib/api.js';
import { h, patch } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { field, form, search } from '../lib/forms.js';
import { words } from '../lib/language.js';
import { region } from '../lib/loading.js';
import { Plot } from '../lib/plot.js';
import { card, empty, heading, table } from '../lib/widgets.js';
import { sum } from '../rules/health.js';
import { decimalsOf } from '../rules/money.js';

/** @import {SalesRow} from '../lib/types.js' */
/** @typedef {import('../lib/widgets.js').Column<SalesRow>} Column */

const DAY_MS = 86_400_000;
const USUAL_DAYS = 30;
const MAX_PAGES = 5;
const text = words.reports;

/** @type {Column[]} */
const FIGURES = [
  .../** @type {const} */ (['orders', 'units']).map(
    (name) => /** @type {Column} */ ({ title: text[name], kind: 'number', cell: (row) => format.number(row[name]) }),
  ),
  .../** @type {const} */ (['gross', 'discount', 'shipping', 'tax', 'refunded', 'net', 'included_tax']).map(
    (name) =>
      /** @type {Column} */ ({
        title: text[name],
        kind: 'number',
        cell: (row) => format.money(row[name], row.currency),
      }),
  ),
];

/** @type {Column} */
const DAY = { title: text.day, kind: 'wide', cell: ({ day }) => h('time', {}, day) };
/** @type {Column} */
const SKU = {
  title: words.stock.sku,
  kind: 'wide',
  cell: ({ sku }) => (sku ? h('a', { href: path`#/stock/${sku}` }, sku) : text.noSku),
};

/** @type {(day: string, later: number) => string} */
const dayAfter = (day, later) => new Date(Date.parse(day) + later * DAY_MS).toISOString().slice(0, 10);

/** @param {SalesRow[]} rows @param {string} from @param {string} to */
function plots(rows, from, to) {
  const steps = Math.max(1, (Date.parse(to) - Date.parse(from)) / DAY_MS);
  const labelOf = (/** @type {number} */ step) => dayAfter(from, step);
  /** @type {(some: SalesRow[], name: 'orders' | 'refunded' | 'net') => number[]} */
  const daily = (some, name) =>
    Array.from({ length: steps + 1 }, (_, step) => labelOf(step)).map((day) =>
      sum(some.filter((row) => row.day === day).map((row) => row[name])),
    );

  const counts = new Plot(text.orders);
  const orders = daily(rows, 'orders');
  counts.draw({
    steps,
    labelOf,
    figure: format.number(sum(orders)),
    caption: text.paidInPeriod,
    series: [{ name: text.orders, color: 'indigo', values: orders }],
  });
  const amounts = [...new Set(rows.map(({ currency }) => currency))].map((currency) => {
    const own = rows.filter((row) => row.currency === currency);
    const [net, refunded] = [daily(own, 'net'), daily(own, 'refunded')];
    const show = (/** @type {number} */ amount) => format.money(amount, currency);
    const showTick = (/** @type {number} */ amount) => format.compact(amount / 10 ** decimalsOf(currency));
    const plot = new Plot(`${text.net} · ${currency}`, { show, showTick });
    plot.draw({
      steps,
      labelOf,
      figure: show(sum(net)),
      caption: text.afterRefunds,
      series: [
        { name: text.taken, color: 'green', values: net.map((amount, step) => amount + refunded[step]) },
        { name: text.refunded, color: 'amber', values: refunded },
      ],
    });
    return plot;
  });
  return [counts, ...amounts].map(({ element }) => element);
}

/** @type {import('../main.js').View} */
export function reportsView({ query, signal }) {
  const timezone = query.get('timezone') ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const to = query.get('to') ?? format.toLocalInput(new Date().toJSON()).slice(0, 10);
  const from = query.get('from') ?? (Date.parse(to) ? dayAfter(to, 1 - USUAL_DAYS) : to);
  const date = { type: 'date', required: true };
  const figures = h('div', { class: 'plots' });
  const read = (/** @type {string} */ by) => getAll('reports/sales', { from, to, timezone, by }, MAX_PAGES);
  const { element } = region({
    signal,
    load: () => Promise.all([read('day'), read('sku')]),
    show([days, skus]) {
      patch(figures); // a plot's handlers do not survive patching
      if (!days.data.length) return h('section', { class: 'card' }, empty(text.none));
      figures.append(...plots(days.data, from, to));
      const bestFirst = skus.data.toSorted((/** @type {SalesRow} */ a, /** @type {SalesRow} */ b) => b.units - a.units);
      return [
        card(text.byDay, table([DAY, ...FIGURES], days.data.toReversed())),
        card(text.bySku, table([SKU, ...FIGURES], bestFirst), skus.next_cursor && empty(text.moreSkus)),
      ];
    },
  });
  const period = form(
    { class: 'filters', role: 'search' },
    (values) => search('reports', values),
    field({ name: 'from', label: text.from, value: from, input: date }),
    field({ name: 'to', label: text.to, value: to, input: date }),
    field({ name: 'timezone', label: text.timezone, value: timezone }),
    h('div', { class: 'tools' }, h('button', { class: 'primary' }, words.search)),
  );
  return [heading(words.nav.reports), h('section', { class: 'card' }, period), figures, element];
}
