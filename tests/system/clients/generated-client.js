// @ts-check
// Clients whose paths, parameters and bodies are typed by what openapi-typescript makes of docs/openapi.yaml.
// They are what sale.test.js tests. Other tests use the Shop of tests/support.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import createClient from 'openapi-fetch';
import { checkedFetch } from '../../support/document.js';

/** @typedef {import("openapi-fetch").Client<import("./generated/api.js").paths>} Client */
/** @typedef {import("./generated/api.js").components["schemas"]} Schemas */

/** @type {(baseUrl: string, token?: string) => Client} */
export const connect = (baseUrl, token) =>
  createClient({ baseUrl, fetch: checkedFetch, headers: token ? { Authorization: `Bearer ${token}` } : {} });

export const newKey = () => ({ 'Idempotency-Key': randomUUID() });

/** @param {{id: string}} thing */
export const at = ({ id }) => ({ params: { path: { id } } });

/**
 * The body of a call that must succeed.
 * @template Body
 * @param {number} status
 * @param {Promise<{data?: Body, error?: unknown, response: Response}>} call
 */
export async function answer(status, call) {
  const { data, error, response } = await call;
  assert.equal(response.status, status, `got ${response.status} ${JSON.stringify(error ?? data)}`);
  return /** @type {NonNullable<Body>} */ (data);
}

/**
 * The problem of a call that must be refused. The code must be one that the document gives for that operation.
 * @template {Schemas["Problem"]} Problem
 * @param {number} status
 * @param {NoInfer<Problem["code"]>} code
 * @param {Promise<{error?: Problem, response: Response}>} call
 */
export async function refusal(status, code, call) {
  const { error, response } = await call;
  assert.deepEqual([response.status, error?.status, error?.code], [status, status, code], error?.detail);
  return /** @type {Problem} */ (error);
}

/** @type {(staff: Client, sku: string, stock: number, terms?: Partial<Schemas["SkuTerms"]>) => Promise<unknown>} */
export function stock(staff, sku, stock, terms) {
  const skus = [{ sku, stock, title: sku, price: 1000, currency: 'EUR', ...terms }];
  return answer(200, staff.POST('/admin/v1/sku-imports', { body: { skus } }));
}

/** @param {Client} buyer @param {Schemas["NewOrder"]} body */
export const tryToPlace = (buyer, body, key = newKey()) =>
  buyer.POST('/v1/orders', { params: { header: { ...key, Prefer: 'wait=30' } }, body });

/** @param {Client} buyer @param {string} sku */
export async function place(buyer, sku, quantity = 1) {
  const order = await answer(201, tryToPlace(buyer, { lines: [{ sku, quantity }] }));
  assert.ok('id' in order);
  return order;
}

/** @type {(buyer: Client, order: Schemas["Order"], status: Schemas["OrderStatus"]) => Promise<Schemas["Order"]>} */
export async function reaches(buyer, order, status) {
  let latest = await answer(200, buyer.GET('/v1/orders/{id}', at(order)));
  while (latest.status !== status) {
    const header = { 'If-None-Match': `"${latest.version}"`, Prefer: 'wait=30' };
    latest = await answer(200, buyer.GET('/v1/orders/{id}', { params: { path: { id: order.id }, header } }));
  }
  return latest;
}

/** @param {string | null} url @param {string} method @param {object} body */
export async function tellSandbox(url, method, body) {
  const response = await fetch(String(url), { method, body: JSON.stringify(body) });
  assert.equal(response.status, 200, await response.text());
}

/** @param {Client} buyer @param {Schemas["Order"]} order */
export const startPaying = (buyer, order) =>
  answer(201, buyer.POST('/v1/orders/{id}/payments', { ...at(order), body: { provider: 'sandbox' } }));

/** @param {Client} buyer @param {Schemas["Order"]} order */
export async function pay(buyer, order) {
  await tellSandbox((await startPaying(buyer, order)).pay_url, 'POST', { outcome: 'succeeded' });
  return reaches(buyer, order, 'paid');
}
