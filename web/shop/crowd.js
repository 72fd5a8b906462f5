// Simulated buyers. Each signs in and goes through orderly.js as a visitor does.
import { randomName, signInAs } from './back-end.js';
import { NoAnswer, Orderly, Refusal } from './orderly.js';

/** @typedef {'scripts' | 'people' | 'cancelled' | 'refused' | 'unanswered'} Outcome The first two are winners. */
/** @typedef {Record<'arrived' | Outcome, number>} Tally */
/** @typedef {{sale: import('./orderly.js').Sale, startsAt: number, signal: AbortSignal}} Race */

const MOST_BUYERS = 1000;
const ONE_SCRIPT_IN = 5;
const ONE_CHANGE_OF_MIND_IN = 11;
const FASTEST_PERSON_MS = 1000;
const SLOWEST_PERSON_MS = 2500;
const PATIENCE_MS = 30_000;
/** Of a browser's six connections to the gateway, the visitor keeps the rest. */
const CONNECTIONS = 3;

/** @returns {Tally} */
export const emptyTally = () => ({ arrived: 0, scripts: 0, people: 0, cancelled: 0, refused: 0, unanswered: 0 });

/**
 * Ends early once the signal is aborted.
 * @param {number} durationMs
 * @param {AbortSignal} signal
 */
function sleep(durationMs, signal) {
  return new Promise((resolve) => {
    setTimeout(resolve, signal.aborted ? 0 : durationMs);
    signal.addEventListener('abort', resolve);
  });
}

/**
 * @param {number} most
 * @returns {<T>(task: () => Promise<T>) => Promise<T>} Runs a task once fewer than `most` are running.
 */
function atMost(most) {
  /** @type {((value?: unknown) => void)[]} */
  const waiting = [];
  let free = most;
  return async (task) => {
    if (free-- <= 0) await new Promise((resolve) => waiting.push(resolve));
    try {
      return await task();
    } finally {
      free++;
      waiting.shift()?.();
    }
  };
}

/**
 * @param {() => Promise<string>} getToken
 * @param {typeof globalThis.fetch} fetch
 */
function newBuyer(getToken, fetch) {
  const items = new Map();
  return new Orderly({
    baseUrl: location.origin,
    getToken,
    patienceMs: PATIENCE_MS,
    fetch,
    storage: {
      getItem: (key) => items.get(key) ?? null,
      setItem: (key, value) => items.set(key, value),
      removeItem: (key) => items.delete(key),
    },
  });
}

/**
 * @param {Orderly} buyer
 * @param {string} orderId
 */
async function pay(buyer, orderId) {
  const { pay_url } = await buyer.startPayment(orderId, 'sandbox');
  const request = { method: 'POST', body: '{"outcome": "succeeded"}', signal: AbortSignal.timeout(PATIENCE_MS) };
  await fetch(pay_url, request).catch(() => Promise.reject(new NoAnswer('The sandbox did not answer.')));
  return buyer.waitForPayment(orderId);
}

/**
 * @param {Orderly} buyer
 * @param {number} number
 * @param {Race} race
 * @returns {Promise<Outcome>}
 */
async function shop(buyer, number, { sale, startsAt, signal }) {
  const isScript = number % ONE_SCRIPT_IN === 0;
  const units = { sku: sale.stock[number % sale.stock.length].sku, quantity: 1 };
  const reactionMs = isScript ? 0 : FASTEST_PERSON_MS + Math.random() * (SLOWEST_PERSON_MS - FASTEST_PERSON_MS);
  await sleep((sale.waitlist ? 0 : startsAt - performance.now()) + reactionMs, signal);
  signal.throwIfAborted();
  if (sale.waitlist) {
    await buyer.enter(sale.sale, units);
    await sleep(startsAt - performance.now(), signal);
    const entry = await buyer
      .waitForTurn(sale.sale, undefined, signal)
      .finally(() => signal.aborted && buyer.leave(sale.sale));
    if (entry?.status !== 'offered') return 'refused';
  }
  const { id } = await buyer.placeOrder({ lines: [units] });
  const changesMind = sale.waitlist && number % ONE_CHANGE_OF_MIND_IN === 1; // which passes the pair to the next
  const order = await (changesMind ? buyer.cancelOrder(id) : pay(buyer, id));
  if (!order.paid_at) return 'cancelled';
  return isScript ? 'scripts' : 'people';
}

/**
 * Resolves to the sale's stock, once every buyer has left.
 * @param {object} crowd
 * @param {import('./orderly.js').Sale} crowd.sale
 * @param {number} crowd.size
 * @param {number} crowd.delayMs Until the sale starts.
 * @param {Tally} crowd.tally Counts them as they come and go.
 * @param {AbortSignal} crowd.signal Those who have no order leave once it is aborted.
 */
export async function sendCrowd({ sale, size, delayMs, tally, signal }) {
  const race = { sale, startsAt: performance.now() + delayMs, signal };
  const onConnection = atMost(CONNECTIONS);
  const visit = async (/** @type {number} */ number) => {
    const getToken = signInAs(`crowd-${randomName()}`);
    try {
      await onConnection(getToken);
      tally.arrived++;
      const outcome = await shop(
        newBuyer(getToken, (url, request) => onConnection(() => fetch(url, request))),
        number,
        race,
      );
      tally[outcome]++;
    } catch (error) {
      if (error instanceof Refusal) tally.refused++;
      else if (error instanceof NoAnswer) tally.unanswered++;
      else if (!signal.aborted) throw error;
    }
  };
  const visits = Promise.all(Array.from({ length: Math.min(size, MOST_BUYERS) }, (_, number) => visit(number)));
  await sleep(delayMs / 2, signal); // by when the last drop's offers have come back
  const { stock } = await newBuyer(signInAs(''), fetch).getSale(sale.sale);
  await visits;
  return stock.reduce((sum, { available }) => sum + available, 0);
}
