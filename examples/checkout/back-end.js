// A shop's back end: guests, coupons, VAT, shipping and returns. docs/checkout.md explains it.
import { createHmac, randomUUID } from 'node:crypto';

const { ORDERLY_JWT_SECRET, ORDERLY_QUOTE_SECRET, ORDERLY_ADMIN_URL, ORDERLY_ADMIN_TOKEN } = process.env;

const PRICES = { coat: 19900, scarf: 3000 };
const COUPONS = { COAT20: { sku: 'coat', discount: 2000 } };
const COUNTRIES = { DE: { vat: 19, shipping: 595 }, FR: { vat: 20, shipping: 900 } };

function sign(secret, typ, claims, minutes) {
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
  const exp = Math.floor(Date.now() / 1000) + 60 * minutes;
  const content = `${encode({ alg: 'HS256', typ })}.${encode({ ...claims, exp })}`;
  return `${content}.${createHmac('sha256', secret).update(content).digest('base64url')}`;
}

export function signInGuest() {
  const buyer = `guest-${randomUUID()}`;
  return { buyer, token: sign(ORDERLY_JWT_SECRET, 'JWT', { sub: buyer }, 120) };
}

export function quote(buyer, basket) {
  const { vat, shipping } = COUNTRIES[basket.country];
  const vatIn = (amount) => Math.round((amount * vat) / (100 + vat));
  const coupon = COUPONS[basket.coupon];
  const lines = basket.lines.map(({ sku, quantity }) => {
    const discount = coupon?.sku === sku ? coupon.discount : 0;
    const unit_price = PRICES[sku];
    return { sku, quantity, unit_price, discount, included_tax: vatIn(unit_price * quantity - discount) };
  });
  const order = {
    currency: 'EUR',
    lines,
    shipping_fee: shipping,
    shipping_included_tax: vatIn(shipping),
    shipping_address: { country: basket.country },
    external_ref: basket.id,
  };
  return sign(ORDERLY_QUOTE_SECRET, 'orderly-quote+jwt', { sub: buyer, jti: basket.id, order }, 15);
}

async function post(route, body, key = randomUUID()) {
  const headers = { Authorization: `Bearer ${ORDERLY_ADMIN_TOKEN}`, 'Idempotency-Key': key };
  const response = await fetch(`${ORDERLY_ADMIN_URL}/admin/v1/${route}`, {
    method: 'POST',
    headers,
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

export async function refundReturn(order, returnId, lines) {
  const refund = { lines: lines.map((line) => ({ ...line, returned: true })), reason: 'Returned' };
  const { amount } = await post(`orders/${order.id}/refunds/preview`, refund);
  return post(`orders/${order.id}/refunds`, { ...refund, expected_amount: amount }, returnId);
}

export function receiveReturn(order, returnId, lines) {
  return post(`orders/${order.id}/restocks`, { lines }, returnId);
}

export function sendAgain(order, lines) {
  const { id, buyer, shipping_address } = order;
  const free = lines.map((line) => ({ ...line, unit_price: 0 }));
  return post('orders', { buyer, replaces: id, ignore_sale_rules: true, lines: free, shipping_address }, `again-${id}`);
}
