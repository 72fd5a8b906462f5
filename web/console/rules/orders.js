// What can be done to an order, and what seems to be wrong with it. The order service has the last word.
import { sum } from './health.js';

/**
 * @typedef {import('../lib/types.js').Order} Order
 * @typedef {import('../lib/types.js').Hold} Hold
 * @typedef {import('../lib/types.js').Units} Units
 * @typedef {'ship' | 'refund' | 'restock' | 'deny' | 'recheck' | 'redrive' | 'close' | 'book' | 'extend'} Action
 * @typedef {'undecided' | 'overdue' | 'unclosed' | 'holdBehind' | 'paymentSilent' | 'refundSilent' | 'refundAsked'
 *   | 'refundOwed' | 'disputed'} Ailment
 */

const PATIENCE_MS = 60_000;

/** @param {Order} order */
const isOpenAndUnpaid = ({ status }) => ['reserving', 'pending_payment', 'paying'].includes(status);

/** @param {Order} order */
const promisedRefunds = ({ refunds }) => refunds.filter(({ automatic, status }) => !automatic && status !== 'failed');

/** @param {Order} order @param {{lines: Units[]}[]} taken @param {(line: Order['lines'][0]) => number} count */
function unitsLeft(order, taken, count = (line) => line.quantity) {
  const gone = taken.flatMap(({ lines }) => lines);
  return order.lines
    .map((line) => ({
      sku: line.sku,
      quantity: count(line) - sum(gone.filter((units) => units.sku === line.sku).map((units) => units.quantity)),
    }))
    .filter(({ quantity }) => quantity > 0);
}

/** @param {Order} order */
export const unitsToRefund = (order) => unitsLeft(order, promisedRefunds(order));
/** @param {Order} order */
export const unitsToShip = (order) => unitsLeft(order, [], (line) => line.unsent);

/** A pending refund may be about to restock some itself. @param {Order} order */
export const unitsToRestock = (order) =>
  unitsLeft(
    order,
    order.refunds.filter(({ status, restock }) => restock && status === 'pending'),
    (line) => line.cancelled + line.returned - line.restocked,
  );

/** @param {Order} order */
export const isDisputed = ({ disputes }) => disputes.some(({ status }) => status === 'open' || status === 'lost');

/** @type {(refund: import('../lib/types.js').Refund) => ('retry' | 'abandon' | 'confirm')[]} */
export function waysOutOf({ status, replaced_by }) {
  if (status === 'pending') return ['retry', 'confirm', 'abandon'];
  return status === 'succeeded' || replaced_by ? [] : ['retry', 'confirm'];
}

/**
 * By currency: every charge, also one of the wrong amount, less what has gone back and what banks have taken.
 * @param {Order} order
 */
export function moneyHeld({ payments, refunds, disputes, currency }) {
  /** @type {Map<string, number>} */
  const held = new Map();
  const add = (/** @type {string} */ code, /** @type {number} */ amount) =>
    held.set(code, (held.get(code) ?? 0) + amount);
  for (const payment of payments) if (payment.reference) add(payment.currency, payment.amount);
  /** @type {(id: string | null) => string} */
  const currencyOf = (id) => payments.find((payment) => payment.id === id)?.currency ?? String(currency);
  for (const it of refunds) if (it.status === 'succeeded' && it.amount) add(currencyOf(it.payment_id), -it.amount);
  for (const it of disputes) if (it.status === 'lost') add(currencyOf(it.payment_id), -it.amount);
  return [...held];
}

/** @type {(order: Order) => Action[]} */
export function actionsFor(order) {
  const { status } = order;
  const isPayable = status === 'pending_payment' || status === 'paying';
  const applies = {
    ship: ['paid', 'shipping', 'shipped', 'completed'].includes(status) && unitsToShip(order).length,
    refund: order.paid_at && (order.refundable || unitsToRefund(order).length),
    restock: order.paid_at && unitsToRestock(order).length,
    deny: order.refund_request,
    book: isPayable,
    extend: isPayable && !order.cancel_requested_at,
    recheck: order.payments.length,
    redrive: true,
    close: isOpenAndUnpaid(order),
  };
  return /** @type {Action[]} */ (Object.keys(applies)).filter((action) => applies[action]);
}

/** @param {Order} order @param {Hold} hold */
function isHoldBehind(order, hold) {
  if (isOpenAndUnpaid(order)) return false;
  /** @param {string} sku */
  const restocked = (sku) => order.lines.find((line) => line.sku === sku)?.restocked ?? 0;
  return hold.lines.some((line) => line.state === 'held' || line.restocked < restocked(line.sku));
}

/**
 * The first thing that is amiss, with the actions to try in turn.
 * @param {Order} order @param {Hold | null} hold @param {number} now
 * @returns {{ailment: Ailment, remedies: Action[]} | null}
 */
export function diagnose(order, hold, now) {
  /** @param {string | null} time */
  const isLongAgo = (time) => time !== null && now - Date.parse(time) > PATIENCE_MS;
  /** @param {import('../lib/types.js').Transfer} transfer */
  const isSilent = ({ status, created_at }) => status === 'pending' && isLongAgo(created_at);
  const { status } = order;

  if (status === 'reserving' && isLongAgo(order.created_at))
    return { ailment: 'undecided', remedies: ['redrive', 'close'] };
  if (status === 'pending_payment' && isLongAgo(order.expires_at))
    return { ailment: 'overdue', remedies: ['redrive', 'close'] };
  if (status === 'paying' && (isLongAgo(order.expires_at) || isLongAgo(order.cancel_requested_at)))
    return { ailment: 'unclosed', remedies: ['recheck', 'close'] };
  if (hold && isHoldBehind(order, hold)) return { ailment: 'holdBehind', remedies: ['redrive'] };
  if (status === 'paying' && order.payments.some(isSilent)) return { ailment: 'paymentSilent', remedies: ['recheck'] };
  if (isDisputed(order) && unitsToShip(order).length) return { ailment: 'disputed', remedies: [] };
  if (order.refunds.some(isSilent)) return { ailment: 'refundSilent', remedies: ['recheck', 'redrive'] };
  if (order.refund_owed) return { ailment: 'refundOwed', remedies: ['refund'] };
  if (order.refund_request) return { ailment: 'refundAsked', remedies: ['refund', 'deny'] };
  return null;
}
