// What can be done to an order, and what seems to be wrong with it. The order service has the last word.
import { sum } from './health.js';

/**
 * @typedef {import('../lib/types.js').Order} Order
 * @typedef {import('../lib/types.js').Hold} Hold
 * @typedef {import('../lib/types.js').Units} Units
 * @typedef {'ship' | 'refund' | 'restock' | 'deny' | 'recheck' | 'redrive' | 'close'} Action
 * @typedef {'undecided' | 'overdue' | 'unclosed' | 'holdBehind' | 'paymentSilent' | 'refundSilent' | 'refundAsked'
 *   | 'refundOwed'} Ailment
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

/** @type {(order: Order) => Action[]} */
export function actionsFor(order) {
  const { status } = order;
  const applies = {
    ship: ['paid', 'shipping', 'shipped', 'completed'].includes(status) && unitsToShip(order).length,
    refund: order.paid_at && (order.refundable || unitsToRefund(order).length),
    restock: order.paid_at && unitsToRestock(order).length,
    deny: order.refund_request,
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
  if (order.refunds.some(isSilent)) return { ailment: 'refundSilent', remedies: ['recheck', 'redrive'] };
  if (order.refund_owed) return { ailment: 'refundOwed', remedies: ['refund'] };
  if (order.refund_request) return { ailment: 'refundAsked', remedies: ['refund', 'deny'] };
  return null;
}
