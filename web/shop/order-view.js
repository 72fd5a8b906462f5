// How an order looks to its buyer.
import { qrCodeUrl } from './back-end.js';
import { byId, element, setFacts, setText } from './dom.js';
import { formatDuration, formatMoney, lookUp, text } from './language.js';

/** @import {Order} from './orderly.js' */

/** @param {Order} order */
export const isPayable = (order) => ['pending_payment', 'paying'].includes(order.status) && !order.cancel_requested_at;

/** @param {Order} order */
const statusOf = (order) => lookUp(text().status, order.status) ?? order.status;

/** @param {Order} order */
const itemsOf = (order) => order.lines.map(({ title, quantity }) => `${title} × ${quantity}`).join(', ');

/** @param {Order} order */
function qrTextOf(order) {
  const attempt = order.payments.find(({ status }) => status === 'pending');
  return isPayable(order) && attempt?.action === 'qr' ? attempt.pay_url : null;
}

/** @param {Order} order */
function adviceFor(order) {
  const { advice } = text();
  if (order.status === 'cancelled') return lookUp(advice.cancelled, String(order.cancel_reason)) ?? '';
  if (order.status === 'paid') return advice.paid;
  if (order.status === 'pending_payment') return order.payments.at(-1)?.status === 'failed' ? advice.declined : '';
  if (order.status !== 'paying') return '';
  if (order.cancel_requested_at) return advice.cancelling;
  return qrTextOf(order) ? advice.scan : advice.paying;
}

/** @param {string | null} payUrl */
function drawQrCode(payUrl) {
  byId('qr').hidden = !payUrl;
  if (!payUrl) return;
  const image = /** @type {HTMLImageElement} */ (byId('qr-code'));
  image.alt = text().qrCode;
  if (image.getAttribute('src') !== qrCodeUrl(payUrl)) image.src = qrCodeUrl(payUrl);
  byId('qr-link').hidden = !/^https?:/.test(payUrl);
  byId('qr-link').setAttribute('href', payUrl);
}

/**
 * @param {Order} order
 * @param {number} now
 */
export function drawOrder(order, now) {
  /** @type {[string, string][]} */
  const facts = [
    [text().item, itemsOf(order)],
    [text().total, formatMoney(order.total, order.currency)],
    [text().orderId, order.id],
  ];
  if (order.note) facts.push([text().note, order.note]);
  setFacts(byId('order-facts'), facts);
  setText(byId('order-status'), statusOf(order));
  byId('order-status').dataset.tone = order.paid_at ? 'good' : order.status === 'cancelled' ? 'over' : 'open';
  setText(byId('order-advice'), adviceFor(order));
  const msLeft = Date.parse(String(order.expires_at)) - now - 1000; // `now` may be a second behind
  setText(byId('order-deadline'), isPayable(order) && msLeft > 0 ? text().payWithin(formatDuration(msLeft)) : '');
  drawQrCode(qrTextOf(order));
}

/** @param {Order[]} orders */
export function drawOtherOrders(orders) {
  const list = byId('other-orders');
  const rows = orders.map((order) => ({ href: `?order=${order.id}`, items: itemsOf(order), status: statusOf(order) }));
  if (list.dataset.shown === JSON.stringify(rows)) return;
  list.dataset.shown = JSON.stringify(rows);
  list.replaceChildren(
    ...rows.map(({ href, items, status }) =>
      element('li', {}, element('a', { href }, items), element('span', { className: 'quiet' }, status)),
    ),
  );
  byId('others').hidden = rows.length === 0;
}
