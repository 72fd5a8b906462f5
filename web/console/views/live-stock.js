// Stock as it drains. The API has only the present counts, so the past is what this tab has seen.
import { get } from '../lib/api.js';
import * as format from '../lib/format.js';
import { words } from '../lib/language.js';
import { region } from '../lib/loading.js';
import { bySecond, Plot } from '../lib/plot.js';
import { aside, card, empty, table } from '../lib/widgets.js';
import { sum } from '../rules/health.js';
import { COUNT_COLUMNS, SKU_COLUMN, STATE_COLUMN } from './sku-parts.js';

/** @typedef {import('../lib/types.js').Sku} Sku */

const KEPT_MS = 305_000;
const RATE_MS = 10_000;
const LONGEST_GAP_MS = 5000;
const MAX_FOLLOWED = 50;
const MAX_ROWS = 8;
const COLORS = ['indigo', 'amber', 'teal', 'violet'];

const text = words.live;

/** Oldest first. @type {{at: number, available: Map<string, number>}[]} */
let readings = [];
/** The SKUs of recent orders. @type {string[]} */
let followed = [];

/** The newest SKUs and, if there are more than a page holds, those that are being ordered. */
async function readSkus() {
  /** @type {import('../lib/types.js').Page<Sku>} */
  const { data: newest, next_cursor } = await get('skus', { limit: 100 });
  if (!next_cursor) return newest;
  /** @type {import('../lib/types.js').Order[]} */
  const orders = (await get('orders', { limit: 20 })).data;
  const ordered = orders.flatMap(({ lines }) => lines.map(({ sku }) => sku));
  followed = [...new Set([...ordered, ...followed])].slice(0, MAX_FOLLOWED);
  const missing = followed.filter((name) => !newest.some(({ sku }) => sku === name));
  /** @type {Sku[]} */
  const older = missing.length ? (await get('skus', { sku: missing.join() })).data : [];
  return [...older, ...newest];
}

/** Units gone in the last `ms`, and how many a second that is. @param {Sku} sku @param {number} ms */
function drained({ sku, available }, ms) {
  const now = readings[readings.length - 1].at;
  const first = readings.find((reading) => reading.at >= now - ms && reading.available.has(sku));
  const gone = (first?.available.get(sku) ?? available) - available;
  return { gone, perSecond: first && gone > 0 ? (1000 * gone) / (now - first.at) : 0 };
}

/** @param {Sku} sku */
function pace(sku) {
  const { perSecond } = drained(sku, RATE_MS);
  if (!perSecond || !sku.available) return format.NOTHING;
  const left = format.duration(Math.ceil(sku.available / perSecond) * 1000);
  return [text.rate(format.number(perSecond < 10 ? perSecond : Math.round(perSecond))), aside(text.goneIn(left))];
}

/** @param {Plot} plot @param {Sku[]} skus @param {number} seconds */
function draw(plot, skus, seconds) {
  const endsAt = Date.now();
  const slots = Array.from({ length: seconds + 1 }, (_, second) => {
    const time = endsAt - (seconds - second) * 1000;
    return readings.findLast(({ at }) => at <= time && at > time - LONGEST_GAP_MS);
  });
  const series = skus
    .map(({ sku }) => sku)
    .sort() // so that they keep their colours
    .map((name, index) => ({
      name,
      color: COLORS[index],
      values: slots.map((slot) => slot?.available.get(name) ?? null),
    }));
  const figure = skus.length ? format.number(sum(skus.map(({ available }) => available))) : format.NOTHING;
  plot.draw({ ...bySecond(endsAt, seconds), series, figure, caption: text.stockCaption });
}

/** @param {number} seconds @param {AbortSignal} signal */
export function liveStock(seconds, signal) {
  const plot = new Plot(text.stock, { isFilled: false });

  /** @param {Sku[]} skus */
  function show(skus) {
    const reading = { at: Date.now(), available: new Map(skus.map(({ sku, available }) => [sku, available])) };
    readings = [...readings.filter(({ at }) => at > reading.at - KEPT_MS), reading];
    const gone = new Map(skus.map((sku) => [sku, Math.abs(drained(sku, seconds * 1000).gone)]));
    const busiest = skus.toSorted((a, b) => Number(gone.get(b)) - Number(gone.get(a)) || b.reserved - a.reserved);
    const moving = busiest.filter((sku) => gone.get(sku));
    draw(plot, (moving.length ? moving : busiest).slice(0, COLORS.length), seconds);
    if (!skus.length) return empty(words.stock.none);
    return table(
      [SKU_COLUMN, STATE_COLUMN, ...COUNT_COLUMNS, { title: text.pace, kind: 'number', cell: pace }],
      busiest.slice(0, MAX_ROWS),
    );
  }

  draw(plot, [], seconds);
  return {
    plot: plot.element,
    table: card(text.busiest, region({ load: readSkus, show, signal, everyMs: 1000 }).element),
  };
}
