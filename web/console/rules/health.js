// Whether the sale is healthy. The limits for trouble are those of the alert rules, over a shorter time.

/**
 * @typedef {import('../lib/types.js').Sample} Sample
 * @typedef {{kind: 'down' | 'database' | 'frozen', service: string}
 *   | {kind: 'failing' | 'unpayable' | 'queued' | 'backlog' | 'lag' | 'slow' | 'deadLetters' | 'exceptions', value: number}} Symptom
 * @typedef {Symptom & {isGrave: boolean}} Concern
 */

/** The refusals that are Orderly's fault. Being sold out is not. */
export const FAILURES = ['overloaded', 'unavailable', 'internal_error', 'request_expired'];

const MAX_FAILING_SHARE = 0.005;
const MAX_UNPAYABLE_SHARE = 0.05;
const MAX_BACKLOG = 10_000;
const MAX_LAG_MS = 30_000;
const NOTABLE_LAG_MS = 5000;
const NOTABLE_LATENCY_MS = 2000;
const FAILING_SECONDS = 60;
const SLOW_SECONDS = 10;

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {Sample} sample */
export const refusalsIn = ({ refused }) => sum(Object.values(refused));

/** @param {Sample[]} samples */
function failingShare(samples) {
  const failed = sum(samples.flatMap(({ refused }) => FAILURES.map((code) => refused[code] ?? 0)));
  return failed && failed / sum(samples.map((sample) => sample.placed + refusalsIn(sample)));
}

/**
 * The gravest first.
 * @param {import('../lib/types.js').Live} live
 * @param {{payments: number, findings: number, deadLetters: number}} waiting
 * @returns {Concern[]}
 */
export function concernsOf({ processes, order_databases: databases, data }, { payments, findings, deadLetters }) {
  const { backlog = 0, backlog_age_ms: lag = 0 } = data.at(-1) ?? {};
  const failing = failingShare(data.slice(-FAILING_SECONDS));
  const latency = Math.max(0, ...data.slice(-SLOW_SECONDS).map((sample) => sample.latency_p99_ms ?? 0));
  const lately = (/** @type {(sample: Sample) => number} */ count) => sum(data.slice(-FAILING_SECONDS).map(count));
  const [opened, queued, unstarted] = [
    lately((it) => it.payments_opened),
    lately((it) => it.payments_queued),
    lately((it) => it.payments_not_started),
  ];
  /** @type {(Concern | false)[]} */
  const concerns = [
    ...Object.entries(processes).map(
      ([service, count]) => count === 0 && { kind: /** @type {const} */ ('down'), service, isGrave: true },
    ),
    ...databases.map(
      ({ name, up }) =>
        !up && processes.order > 0 && { kind: /** @type {const} */ ('database'), service: name, isGrave: true },
    ),
    failing > MAX_FAILING_SHARE && { kind: 'failing', value: failing, isGrave: true },
    unstarted > 0 && {
      kind: 'unpayable',
      value: unstarted,
      isGrave: unstarted / (opened + unstarted) > MAX_UNPAYABLE_SHARE,
    },
    queued > 0 && { kind: 'queued', value: queued, isGrave: false },
    backlog > MAX_BACKLOG && { kind: 'backlog', value: backlog, isGrave: true },
    lag > NOTABLE_LAG_MS && { kind: 'lag', value: lag, isGrave: lag > MAX_LAG_MS },
    latency > NOTABLE_LATENCY_MS && { kind: 'slow', value: latency, isGrave: false },
    ...databases.map(
      ({ name, frozen_shards }) =>
        frozen_shards > 0 && { kind: /** @type {const} */ ('frozen'), service: name, isGrave: false },
    ),
    deadLetters > 0 && { kind: 'deadLetters', value: deadLetters, isGrave: false },
    payments + findings > 0 && { kind: 'exceptions', value: payments + findings, isGrave: false },
  ];
  return concerns.filter((concern) => concern !== false);
}
