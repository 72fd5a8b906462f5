// What a real shop asks of its own back end. Under `orderly up --demo`, the gateway stands in for one.
import { NoAnswer, Refusal } from './orderly.js';

/** @typedef {{sale_sku: string, sale_units: number, console_url: string}} Shop */
/** @typedef {{id: string, lines: import('./orderly.js').Units[], coupon: string, country: string}} Basket */
/**
 * @typedef {{quote: string, order: {currency: string, discount: number, shipping_fee: number, expected_total: number,
 *   tax?: number, shipping_tax?: number, included_tax?: number, shipping_included_tax?: number}}} Quote
 */

const TIMEOUT_MS = 15_000;
const RENEW_EARLY_MS = 60_000;

/**
 * @param {string} path
 * @param {RequestInit} [request]
 */
async function ask(path, request) {
  const reply = await fetch(path, { ...request, signal: AbortSignal.timeout(TIMEOUT_MS) })
    .then(async (response) => ({ status: response.status, body: await response.json() }))
    .catch(() => null);
  if (!reply || reply.status === 429 || reply.status >= 500) throw new NoAnswer(`${path} did not answer.`);
  if (reply.status >= 400) throw new Refusal(reply.body);
  return reply.body;
}

/** @returns {Promise<Shop>} */
export const describeShop = () => ask('/demo/shop');

/**
 * @param {string} token
 * @param {boolean} waitlist
 * @returns {Promise<import('./orderly.js').Sku>}
 */
export const startSale = (token, waitlist) =>
  ask('/demo/sales', {
    method: 'POST',
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify({ waitlist }),
  });

/**
 * @param {string} token
 * @param {Basket} basket
 * @returns {Promise<Quote>}
 */
export const quoteBasket = (token, basket) =>
  ask('/demo/quotes', { method: 'POST', headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(basket) });

/** @param {string} text */
export const qrCodeUrl = (text) => `/demo/qr-code?text=${encodeURIComponent(text)}`;

export const randomName = () => crypto.randomUUID().slice(0, 8);

/**
 * A `getToken` for orderly.js, which keeps its token until that is about to expire.
 * @param {string} name
 * @returns {() => Promise<string>}
 */
export function signInAs(name) {
  let token = '';
  let renewAt = 0;
  /** @type {Promise<void> | null} Shared by the calls that need a token at the same time. */
  let renewal = null;
  async function renew() {
    try {
      const signedIn = await ask('/demo/sign-ins', { method: 'POST', body: JSON.stringify({ name }) });
      token = signedIn.token;
      renewAt = Date.now() + 1000 * signedIn.expires_in - RENEW_EARLY_MS;
    } finally {
      renewal = null;
    }
  }
  return async () => {
    if (Date.now() >= renewAt) renewal ??= renew();
    await renewal;
    return token;
  };
}
