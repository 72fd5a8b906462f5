// Saves the orders of a search as a CSV file, which is put together here from the API's pages.
import { get } from '../lib/api.js';
import { h, patch } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { words } from '../lib/language.js';
import { button, failure, notice } from '../lib/widgets.js';
import { CSV_HEADER, csvRow } from '../rules/csv.js';

const MAX_ORDERS = 50_000;
const MAX_PAGES = 2000;
const KEEP_FILE_MS = 60_000;

const text = words.orders.export;

/** @param {import('../lib/api.js').Query} filters @param {AbortSignal} signal @param {(count: number) => void} report */
async function collect(filters, signal, report) {
  /** @type {string[]} */
  const rows = [];
  let cursor = null;
  let oldest = '';
  let pages = 0;
  do {
    report(rows.length);
    /** @type {import('../lib/types.js').Page<import('../lib/types.js').Order>} */
    const page = await get('orders', { ...filters, cursor, limit: Math.min(100, MAX_ORDERS - rows.length) });
    signal.throwIfAborted();
    rows.push(...page.data.map(csvRow));
    oldest = page.data.at(-1)?.created_at ?? oldest;
    cursor = page.next_cursor;
  } while (cursor && rows.length < MAX_ORDERS && ++pages < MAX_PAGES);
  return { rows, oldest, isWhole: !cursor };
}

/** @param {string[]} rows @param {boolean} isWhole */
function save(rows, isWhole) {
  const stamp = format.toLocalInput(new Date().toISOString()).replaceAll(':', '');
  const href = URL.createObjectURL(new Blob([CSV_HEADER, ...rows], { type: 'text/csv' }));
  h('a', { href, download: `orders-${stamp}${isWhole ? '' : '-partial'}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}

/** @param {import('../lib/api.js').Query} filters @param {AbortSignal} signal */
export function exporter(filters, signal) {
  const progress = h('div');
  const trigger = button(text.label, run);

  async function run() {
    if (trigger.ariaDisabled) return;
    trigger.ariaDisabled = 'true';
    const stopper = new AbortController();
    /** @param {number} count */
    const report = (count) =>
      patch(
        progress,
        notice(
          'info',
          text.progress(format.number(count)),
          button(text.stop, () => stopper.abort()),
        ),
      );
    try {
      const { rows, oldest, isWhole } = await collect(filters, AbortSignal.any([signal, stopper.signal]), report);
      const count = format.number(rows.length);
      if (rows.length) save(rows, isWhole);
      if (isWhole)
        patch(progress, rows.length ? notice('good', text.done(count)) : notice('info', words.orders.noMatch));
      else patch(progress, notice('warning', oldest ? text.partial(count, format.dateTime(oldest)) : text.tooWide));
    } catch (error) {
      patch(progress, !stopper.signal.aborted && failure(error, button(words.retry, run)));
    }
    trigger.ariaDisabled = null;
  }

  return { trigger, progress };
}
