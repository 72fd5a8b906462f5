// What buyers and staff do at a stack's API, and what they do at the sandbox.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { call } from './http.js';
import { eventually } from './wait.js';

/** The member of staff who has every scope. */
export const STAFF = 'back-office';
const SANDBOX = { name: 'sandbox' };
const CALL_TIMEOUT_MS = 90_000;

/** The request under a new idempotency key. */
export const keyed = (request, prefer = 'wait=30') => ({
  ...request,
  headers: { 'idempotency-key': randomUUID(), prefer },
});

export const linesOf = (quantities) => Object.entries(quantities).map(([sku, quantity]) => ({ sku, quantity }));

/** As in placement('ada', { kettle: 2 }). */
export const placement = (as, quantities, more, prefer) =>
  keyed({ as, route: 'POST /v1/orders', body: { lines: linesOf(quantities), ...more } }, prefer);

export class Shop {
  /** Tokens by name. Any other name but STAFF is a buyer's. */
  tokens = {};
  staffPrefer = 'wait=30';

  /** `transport` carries the calls to Orderly. `checkedCall` holds them to the OpenAPI document. */
  constructor(stack, transport = call) {
    this.stack = stack;
    this.transport = transport;
  }

  #tokenOf(name) {
    return this.tokens[name] ?? (name === STAFF ? this.stack.status.admin_token : this.stack.buyerToken(name));
  }

  /**
   * Gives the status, headers and body. `route` is as in 'GET /v1/skus'. `as` names who asks, or is 'sandbox' to call
   * that. `options` are those of the transport, and `replica` chooses the gateway.
   */
  call({ as, route, body, headers }, { replica = 0, ...options } = {}) {
    const [method, path] = route.split(' ');
    const { gateways, admin_url, admin_urls = [admin_url], sandbox_url } = this.stack.status;
    const request = { method, body, headers, timeoutMs: CALL_TIMEOUT_MS, ...options };
    if (as === 'sandbox') return call(sandbox_url + path, request);
    const origin = (path.startsWith('/admin/') ? admin_urls : gateways)[replica];
    const authorization = `Bearer ${this.#tokenOf(as)}`;
    return this.transport(origin + path, { ...request, headers: { authorization, ...headers } });
  }

  /** The body of a request that must have that status, or else any that is a success. */
  async send(request, expected) {
    const { status, body } = await this.call(request);
    const isExpected = expected ? status === expected : status >= 200 && status < 300;
    assert.ok(isExpected, `${request.route}: ${status} ${JSON.stringify(body)}`);
    return body;
  }

  /** The problem of a request that must be refused. */
  async refusal(request, status, code) {
    const problem = await this.send(request, status);
    assert.deepEqual([problem.status, problem.code], [status, code], problem.detail);
    return problem;
  }

  /** `route` leaves out /admin/v1. */
  staff(route, body, expected = route.startsWith('GET') ? 200 : undefined) {
    return this.send(keyed({ as: STAFF, route: route.replace(' ', ' /admin/v1'), body }, this.staffPrefer), expected);
  }

  staffDo(order, action, body, expected) {
    return this.staff(`POST /orders/${order.id}/${action}`, body, expected);
  }

  buyerDoes(order, action, body, expected) {
    return this.send({ as: order.buyer, route: `POST /v1/orders/${order.id}/${action}`, body }, expected);
  }

  stock(sku, units, terms) {
    const skus = [{ sku, stock: units, title: sku, price: 1000, currency: 'EUR', ...terms }];
    return this.staff('POST /sku-imports', { skus }, 200);
  }

  place(buyer, quantities, more) {
    return this.send(placement(buyer, quantities, more), 201);
  }

  read(order) {
    return this.staff(`GET /orders/${order.id}`);
  }

  /** `wanted` is a status, or a function of the order. */
  reaches(order, wanted) {
    return eventually(`order ${order.id} of ${order.buyer} is ${wanted}`, async () => {
      const latest = await this.read(order);
      return (typeof wanted === 'string' ? latest.status === wanted : wanted(latest)) && latest;
    });
  }

  /** The request that opens a payment attempt. */
  attempt(order, provider = SANDBOX, prefer) {
    const route = `POST /v1/orders/${order.id}/payments`;
    return keyed({ as: order.buyer, route, body: { provider: provider.name } }, prefer);
  }

  startPaying(order, provider) {
    return this.send(this.attempt(order, provider), 201);
  }

  /** The buyer's choice on the sandbox's page. Only its path counts: an attempt may be from a sandbox's earlier port. */
  payAtSandbox({ pay_url }, choice) {
    const route = `POST ${new URL(pay_url).pathname}`;
    return this.send({ as: 'sandbox', route, body: { outcome: 'succeeded', ...choice } }, 200);
  }

  sandboxHas(faults) {
    return this.send({ as: 'sandbox', route: 'PUT /faults', body: faults }, 200);
  }

  async pay(order) {
    await this.payAtSandbox(await this.startPaying(order));
    return this.reaches(order, 'paid');
  }

  ship(order, quantities) {
    const lines = quantities && linesOf(quantities);
    return this.staffDo(order, 'ship', { carrier: 'Post', tracking_number: 'A1', lines });
  }

  /** Returns the refund, which may be pending. Without an amount, it is of all that is left. */
  refund(order, amount) {
    return this.staffDo(order, 'refunds', { amount, reason: 'Returned' });
  }

  async refundInFull(order) {
    await this.refund(order);
    return this.reaches(order, 'refunded');
  }

  /** Takes an open order on to `completed`, or to `refunded` if its buyer has asked for that. */
  async finish(order) {
    const next = {
      pending_payment: () => this.pay(order),
      paying: () => this.pay(order),
      paid: () => this.ship(order),
      shipping: () => this.ship(order),
      shipped: () => this.buyerDoes(order, 'complete'),
      refunding: () => this.refundInFull(order),
    };
    return next[order.status] ? this.finish(await next[order.status]()) : order;
  }

  /** Every page of the event feed from a cursor on. */
  async events(after) {
    const route = `GET /admin/v1/events?limit=100${after ? `&after=${after}` : ''}`;
    const page = await this.send({ as: STAFF, route });
    return page.data.length ? [...page.data, ...(await this.events(page.next_cursor))] : [];
  }
}
