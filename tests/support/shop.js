// What buyers and staff do, both while a data set is written and after it is opened.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { eventually } from '../support/stack.js';

/** The staff token with every scope. */
export const STAFF = 'back-office';

export const keyed = (request, prefer = 'wait=30') => ({
  ...request,
  headers: { 'idempotency-key': randomUUID(), prefer },
});

export const placement = (as, lines, more, prefer) =>
  keyed({ as, route: 'POST /v1/orders', body: { lines: linesOf(lines), ...more } }, prefer);

export const linesOf = (quantities) => Object.entries(quantities).map(([sku, quantity]) => ({ sku, quantity }));

export class Shop {
  constructor(site) {
    this.site = site;
  }

  /** The body of a request that must succeed. */
  async send(request) {
    const { status, body } = await this.site.call(request);
    assert.ok(status < 300, `${request.route}: ${status} ${JSON.stringify(body)}`);
    return body;
  }

  staff(route, body) {
    return this.send(keyed({ as: STAFF, route: route.replace(' ', ' /admin/v1'), body }));
  }

  staffDo(order, action, body = {}) {
    return this.staff(`POST /orders/${order.id}/${action}`, body);
  }

  buyerDoes(order, action, body = {}) {
    return this.send({ as: order.buyer, route: `POST /v1/orders/${order.id}/${action}`, body });
  }

  place(...words) {
    return this.send(placement(...words));
  }

  /** `wanted` is a status, or a function of the order. */
  reaches(order, wanted) {
    return eventually(`the order of ${order.buyer} is ${wanted}`, async () => {
      const latest = await this.staff(`GET /orders/${order.id}`);
      return (typeof wanted === 'string' ? latest.status === wanted : wanted(latest)) && latest;
    });
  }

  /** Returns a function that plays the buyer at the sandbox. */
  async startPaying(order) {
    const { pay_url } = await this.buyerDoes(order, 'payments', { provider: 'sandbox' });
    const route = `POST ${new URL(pay_url).pathname}`; // an attempt may be from a sandbox on another port
    return (more) => this.send({ as: 'sandbox', route, body: { outcome: 'succeeded', ...more } });
  }

  async pay(order) {
    await (await this.startPaying(order))();
    return this.reaches(order, 'paid');
  }

  ship(order, lines) {
    return this.staffDo(order, 'ship', { carrier: 'Post', tracking_number: 'A1', lines: lines && linesOf(lines) });
  }

  /** Takes an open order on to `completed`, or to `refunded` if its buyer has asked for that. */
  async finish(order) {
    const steps = {
      pending_payment: () => this.pay(order),
      paying: () => this.pay(order),
      paid: () => this.ship(order),
      shipping: () => this.ship(order),
      shipped: () => this.buyerDoes(order, 'complete'),
      refunding: () => this.refund(order),
    };
    return steps[order.status] ? this.finish(await steps[order.status]()) : order;
  }

  /** Returns all that is left. */
  async refund(order) {
    await this.staffDo(order, 'refunds', { reason: 'Returned' });
    return this.reaches(order, 'refunded');
  }

  /** Every page of the event feed from a cursor on. */
  async events(after) {
    const page = await this.send({
      as: STAFF,
      route: `GET /admin/v1/events?limit=100${after ? `&after=${after}` : ''}`,
    });
    return page.data.length ? [...page.data, ...(await this.events(page.next_cursor))] : [];
  }
}
