// Imports a spreadsheet of SKUs or counts, after showing what would change. The gateway reads the file.
import { call, getAll, newKey, path, post } from '../lib/api.js';
import { h, patch } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { ask, field, form } from '../lib/forms.js';
import { words } from '../lib/language.js';
import {
  aside,
  backTo,
  badge,
  button,
  card,
  empty,
  failure,
  heading,
  loading,
  notice,
  original,
  table,
} from '../lib/widgets.js';

/** @import {ImportedSku, Sku} from '../lib/types.js' */
/** @typedef {{row: number, sku: object}} Row */

const PART_BYTES = 32 * 1024;
const MAX_FILE_BYTES = 16 * 1024 * 1024;
const MAX_PAGES = 200;
const REQUEST = { skus: 100, bytes: 60_000 };
const ROWS_SHOWN = 200;
const text = words.import;

/** @param {File} file @param {Record<string, string>} options */
async function read(file, options) {
  if (!file.size || file.size > MAX_FILE_BYTES) throw new Error(text.badSize);
  const route = path`sku-files/${newKey()}`;
  const parts = Math.ceil(file.size / PART_BYTES);
  for (let part = 0; part < parts; part++) {
    const bytes = new Uint8Array(await file.slice(part * PART_BYTES, (part + 1) * PART_BYTES).arrayBuffer());
    await call('PUT', `${route}/${part + 1}`, { body: { data: btoa(String.fromCharCode(...bytes)) } });
  }
  return getAll(route, { ...options, parts }, MAX_PAGES);
}

/** @param {Row[]} rows @param {boolean} dry_run @returns {Promise<ImportedSku[]>} */
async function send(rows, dry_run) {
  /** @type {object[][]} */
  const requests = [[]];
  let bytes = 0;
  for (const { sku } of rows) {
    const size = new Blob([JSON.stringify(sku)]).size + 1;
    bytes += size;
    if (requests[requests.length - 1].length === REQUEST.skus || bytes > REQUEST.bytes) {
      requests.push([]);
      bytes = size;
    }
    requests[requests.length - 1].push(sku);
  }
  const outcomes = [];
  for (const skus of requests) outcomes.push(...(await post('sku-imports', { skus, dry_run })).data);
  return outcomes;
}

/** @type {(title: string, show: (sku: Sku) => string, kind?: 'number') => import('../lib/widgets.js').Column<ImportedSku>} */
const change = (title, show, kind) => ({
  title,
  kind,
  cell: ({ before, after }) =>
    after && [h('span', {}, show(after)), before && show(before) !== show(after) && aside(text.was(show(before)))],
});

/** @type {import('../lib/widgets.js').Column<ImportedSku>[]} */
const COLUMNS = [
  { title: words.stock.sku, kind: 'wide', cell: ({ sku, detail }) => [sku, original(detail)] },
  { title: words.status, cell: ({ outcome }) => badge(text.outcomes, outcome) },
  change(words.stock.title, ({ title }) => title),
  change(words.stock.price, ({ price, currency }) => format.money(price, currency), 'number'),
  change(words.stock.available, ({ available }) => format.number(available), 'number'),
];

/** @param {HTMLElement} place @param {File} file @param {Record<string, string>} options */
async function preview(place, file, options) {
  const { data: rows, faults, layout, skipped } = await read(file, options);
  if (faults.length) {
    const list = faults.map((/** @type {string} */ fault) => h('li', {}, fault));
    return notice('bad', [h('strong', {}, text.hasFaults), h('ul', { lang: 'en' }, list)]);
  }
  const plan = await send(rows, true);
  const having = (/** @type {string} */ outcome) => plan.filter((each) => each.outcome === outcome);
  const [created, changed, unchanged, refused] = ['created', 'changed', 'unchanged', 'refused'].map(having);
  const summary = text.summary(created.length, changed.length, unchanged.length, skipped);
  const apply = () =>
    ask({
      text: text.apply,
      subject: `${file.name} · ${summary}`,
      fields: [],
      act: () => send(rows, false).then(() => patch(place, notice('good', `${text.apply.done} ${summary}`))),
    });
  const shown = refused.length ? refused : [...created, ...changed];
  return [
    refused.length
      ? notice('bad', text.hasFaults)
      : notice('info', summary, button(text.apply.label, apply, { look: 'primary', disabled: !shown.length })),
    shown.length > 0 &&
      card(
        `${file.name} · ${layout}`,
        table(COLUMNS, shown.slice(0, ROWS_SHOWN)),
        shown.length > ROWS_SHOWN && empty(words.orders.moreLines(shown.length - ROWS_SHOWN)),
      ),
  ];
}

/** @type {import('../main.js').View} */
export function importView() {
  const result = h('div', { class: 'stack' });
  const chooser = field({ name: 'file', label: text.file, input: { type: 'file', required: true } });
  let previews = 0;
  /** @param {import('../lib/forms.js').Values} values */
  async function submit({ file: _, ...options }) {
    const thisOne = ++previews;
    patch(result, loading());
    const [file] = chooser.querySelector('input')?.files ?? [];
    const content = await preview(result, file, options).catch(failure);
    if (thisOne === previews) patch(result, content);
  }
  function discard() {
    previews++;
    patch(result);
  }
  const options = form(
    { class: 'filters', oninput: discard },
    submit,
    chooser,
    field({ name: 'currency', label: text.currency, input: { pattern: '[A-Za-z]{3}', placeholder: 'USD' } }),
    field({
      name: 'decimal',
      label: text.decimal,
      choices: { '': text.asTheFileShows, point: '1,234.50', comma: '1.234,50' },
    }),
    field({
      name: 'date_order',
      label: text.dates,
      choices: { '': text.asTheFileShows, dmy: '27/11/2026', mdy: '11/27/2026', ymd: '2026/11/27' },
    }),
    field({ name: 'timezone', label: words.reports.timezone, value: Intl.DateTimeFormat().resolvedOptions().timeZone }),
    field({
      name: 'encoding',
      label: text.encoding,
      choices: { '': 'UTF-8', 'windows-1252': 'Windows-1252', gb18030: 'GBK / GB18030', 'utf-16': 'UTF-16' },
    }),
    h('div', { class: 'tools' }, h('button', { class: 'primary' }, text.preview)),
  );
  return [backTo('stock'), heading(text.title), aside(text.about), h('section', { class: 'card' }, options), result];
}
