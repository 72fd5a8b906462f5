// Simulated buyers. Each signs in and goes through orderly.js as a visitor does.
import { randomName, signInAs } from './back-end.js';
import { NoAnswer, Orderly, Refusal } from './orderly.js';

/** @typedef {'paid' | 'cancelled' | 'walkedAway' | 'refused' | 'unanswered'} Outcome */
/** @typedef {Record<'arrived' | Outcome, number>} Tally */

const MOST_BUYERS = 1000;
const MOST_AT_ONCE = 60;
const ARRIVALS_PER_SECOND = 15;
const LONGEST_THOUGHT_MS = 1500;
const PATIENCE_MS = 20_000;
/** Of a browser's six connections to the gateway, the visitor keeps the rest. */
const CONNECTIONS = 3;
/** What buyers do with an order, in turn. */
const HABITS = ['pay', 'pay', 'cancel', 'pay', 'decline', 'pay', 'pay', 'walkAway', 'pay', 'pay'];

/** @returns {Tally} */
export const emptyTally = () => ({ arrived: 0, paid: 0, cancelled: 0, walkedAway: 0, refused: 0, unanswered: 0 });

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

/** @param {typeof globalThis.fetch} fetch */
function newBuyer(fetch) {
  const items = new Map();
  return new Orderly({
    baseUrl: location.origin,
    getToken: signInAs(`crowd-${randomName()}`),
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
 * @param {'succeeded' | 'failed'} outcome
 */
async function visitSandbox(buyer, orderId, outcome) {
  const { pay_url } = await buyer.startPayment(orderId, 'sandbox');
  const request = { method: 'POST', body: JSON.stringify({ outcome }), signal: AbortSignal.timeout(PATIENCE_MS) };
  await fetch(pay_url, request).catch(() => Promise.reject(new NoAnswer('The sandbox did not answer.')));
  return buyer.waitForPayment(orderId);
}

/**
 * @param {Orderly} buyer
 * @param {string} sku
 * @param {string} habit
 * @param {AbortSignal} signal
 * @returns {Promise<Outcome>}
 */
async function shop(buyer, sku, habit, signal) {
  try {
    let order = await buyer.placeOrder({ lines: [{ sku, quantity: 1 }] });
    await sleep(Math.random() * LONGEST_THOUGHT_MS, signal);
    if (habit === 'walkAway') return 'walkedAway';
    if (habit !== 'cancel') order = await visitSandbox(buyer, order.id, habit === 'pay' ? 'succeeded' : 'failed');
    if (!order.paid_at) order = await buyer.cancelOrder(order.id);
    return order.paid_at ? 'paid' : 'cancelled';
  } catch (error) {
    if (error instanceof Refusal) return 'refused';
    if (error instanceof NoAnswer) return 'unanswered';
    throw error;
  }
}

/**
 * Resolves once every buyer has left.
 * @param {object} crowd
 * @param {string} crowd.sku
 * @param {number} crowd.size
 * @param {number} crowd.delayMs Before the first arrives.
 * @param {Tally} crowd.tally Counts them as they come and go.
 * @param {AbortSignal} crowd.signal No more arrive once it is aborted.
 */
export async function sendCrowd({ sku, size, delayMs, tally, signal }) {
  const inShop = atMost(MOST_AT_ONCE);
  const onConnection = atMost(CONNECTIONS);
  const visits = Array.from({ length: Math.min(size, MOST_BUYERS) }, async (_, number) => {
    await sleep(delayMs + (1000 * number) / ARRIVALS_PER_SECOND, signal);
    await inShop(async () => {
      if (signal.aborted) return;
      tally.arrived++;
      const buyer = newBuyer((url, request) => onConnection(() => fetch(url, request)));
      const outcome = await shop(buyer, sku, HABITS[number % HABITS.length], signal);
      tally[outcome]++;
    });
  });
  await Promise.all(visits);
}
