// The sale as it happens, over all replicas.
import { get } from '../lib/api.js';
import { h, patch } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { nameOf, words } from '../lib/language.js';
import { repeat } from '../lib/loading.js';
import { bySecond, Plot } from '../lib/plot.js';
import { waiting } from '../lib/queues.js';
import { heading, icon } from '../lib/widgets.js';
import { concernsOf, FAILURES, refusalsIn, sum } from '../rules/health.js';
import { liveStock } from './live-stock.js';

/**
 * @typedef {import('../lib/types.js').Sample} Sample
 * @typedef {import('../lib/types.js').Live} Live
 * @typedef {Record<'orders' | 'payments' | 'refusals' | 'latency' | 'backlog', Plot>} Plots
 */

const KEPT_SECONDS = 300;
const RATE_SECONDS = 5;
const MINUTES = [1, 5];

/** @type {Record<string, string>} */
const REFUSAL_COLORS = { sold_out: 'amber', rate_limited: 'violet', limit_exceeded: 'sky', not_on_sale: 'teal' };

const text = words.live;

/** @param {Sample[]} known @returns {Promise<Live>} */
async function readLive(known) {
  const live = await get('live', { after: known.at(-1)?.at });
  return { ...live, data: [...known, ...live.data].slice(-KEPT_SECONDS - 1) };
}

/** @param {import('../rules/health.js').Concern} concern */
function describe(concern) {
  if ('service' in concern) return text.concerns[concern.kind](concern.service);
  const { kind, value } = concern;
  if (kind === 'deadLetters' || kind === 'exceptions') return h('a', { href: '#/attention' }, text.concerns[kind]);
  const show = {
    failing: format.percent,
    unpayable: format.number,
    queued: format.number,
    backlog: format.number,
    lag: format.duration,
    slow: format.duration,
  }[kind];
  return text.concerns[kind](show(value));
}

/**
 * @param {import('../lib/widgets.js').Tone} tone @param {string} title
 * @param {import('../lib/dom.js').Child[]} reasons @param {Live['processes']} processes
 */
function verdict(tone, title, reasons, processes = {}) {
  const replicas = Object.entries(processes).map(([service, count]) =>
    h('li', { class: count ? 'good' : 'bad' }, service, h('b', {}, String(count))),
  );
  return h(
    'section',
    { class: `verdict ${tone}` },
    icon(tone),
    h(
      'div',
      { class: 'message' },
      h('h2', { 'aria-live': 'polite' }, title),
      h(
        'ul',
        {},
        reasons.map((reason) => h('li', {}, reason)),
      ),
    ),
    replicas.length > 0 && h('ul', { class: 'replicas', 'aria-label': text.replicas }, replicas),
  );
}

/** @param {Live} live */
function judge(live) {
  const concerns = concernsOf(live, waiting);
  if (concerns.some(({ isGrave }) => isGrave))
    return verdict('bad', text.trouble, concerns.map(describe), live.processes);
  if (concerns.length) return verdict('warning', text.watch, concerns.map(describe), live.processes);
  const isQuiet = live.data.slice(-60).every((sample) => sample.placed + refusalsIn(sample) === 0);
  return verdict('good', text.healthy, [isQuiet ? text.quiet : text.allWell], live.processes);
}

/** @param {Plots} plots @param {Sample[]} samples @param {number} seconds */
function drawPlots(plots, samples, seconds) {
  const latest = samples.at(-1);
  const endsAt = latest ? Date.parse(latest.at) : Date.now();
  const byTime = new Map(samples.map((sample) => [Date.parse(sample.at), sample]));
  const slots = Array.from({ length: seconds + 1 }, (_, second) => byTime.get(endsAt - (seconds - second) * 1000));
  const shown = slots.filter((sample) => sample !== undefined);

  /** @type {(name: string, color: string, read: (sample: Sample) => number | null) => import('../lib/plot.js').Series} */
  const line = (name, color, read) => ({ name, color, values: slots.map((sample) => (sample ? read(sample) : null)) });
  /** @param {(sample: Sample) => number} read */
  function rate(read) {
    const perSecond = sum(shown.slice(-RATE_SECONDS).map(read)) / RATE_SECONDS;
    const figure = format.number(perSecond < 10 ? perSecond : Math.round(perSecond));
    return {
      ...bySecond(endsAt, seconds),
      figure,
      caption: text.perSecond(format.number(sum(shown.map(read))), seconds / 60),
    };
  }

  plots.orders.draw({
    ...rate(({ placed }) => placed),
    series: [
      line(text.placed, 'indigo', ({ placed }) => placed),
      line(text.cancelled, 'slate', ({ cancelled }) => cancelled),
    ],
  });
  plots.payments.draw({ ...rate(({ paid }) => paid), series: [line(text.paid, 'green', ({ paid }) => paid)] });

  const codes = [...new Set(shown.flatMap(({ refused }) => Object.keys(refused)))].sort();
  const reasons = codes.map((code) => {
    const color = FAILURES.includes(code) ? 'red' : (REFUSAL_COLORS[code] ?? 'slate');
    return line(nameOf(words.refusals, code), color, ({ refused }) => refused[code] ?? 0);
  });
  plots.refusals.draw({
    ...rate(refusalsIn),
    series: codes.length ? reasons : [line(text.refused, 'slate', refusalsIn)],
  });

  const p99 = shown.slice(-RATE_SECONDS).findLast((sample) => sample.latency_p99_ms !== null)?.latency_p99_ms ?? null;
  plots.latency.draw({
    ...bySecond(endsAt, seconds),
    figure: p99 === null ? format.NOTHING : format.duration(p99),
    caption: text.latencyCaption,
    series: [
      line('p50', 'sky', (sample) => sample.latency_p50_ms),
      line('p99', 'violet', (sample) => sample.latency_p99_ms),
    ],
  });
  plots.backlog.draw({
    ...bySecond(endsAt, seconds),
    figure: format.number(latest?.backlog ?? 0),
    caption: text.backlogCaption(format.duration(latest?.backlog_age_ms ?? 0)),
    series: [line(text.waiting, 'teal', ({ backlog }) => backlog)],
  });
}

/** @type {import('../main.js').View} */
export function liveView({ query, signal }) {
  const minutes = MINUTES.find((each) => String(each) === query.get('minutes')) ?? MINUTES[0];
  const health = h('div', {}, verdict('neutral', words.loading, [text.asking]));
  const stock = liveStock(minutes * 60, signal);
  const plots = {
    orders: new Plot(text.orders),
    payments: new Plot(text.payments),
    refusals: new Plot(text.refusals),
    latency: new Plot(text.latency, { show: format.duration }),
    backlog: new Plot(text.backlog),
  };
  const grid = h(
    'div',
    { class: 'plots stale' },
    Object.values(plots).map(({ element }) => element),
    stock.plot,
  );
  /** @type {Sample[]} */
  let samples = [];

  /** @param {() => boolean} isStale */
  async function update(isStale) {
    const live = await readLive(samples).catch((/** @type {Error} */ error) => error);
    if (isStale()) return;
    grid.classList.toggle('stale', live instanceof Error);
    if (live instanceof Error) return patch(health, verdict('bad', text.unknown, [live.message, text.tryingAgain]));
    samples = live.data;
    patch(health, judge(live));
    drawPlots(plots, samples, minutes * 60);
  }

  drawPlots(plots, samples, minutes * 60);
  repeat(update, { signal, everyMs: 1000 });
  const ranges = MINUTES.map((each) =>
    h('a', { href: `#/live?minutes=${each}`, 'aria-current': each === minutes && 'true' }, text.minutes(each)),
  );
  return [heading(words.nav.live, h('div', { class: 'segments' }, ranges)), health, grid, stock.table];
}
