// One buyer with one idempotency key, and the staff who serve that order.
import { STAFF } from '../../support/shop.js';
import { sleep } from '../../support/wait.js';

export const PAY_WINDOW_MS = 2500;
/** A `sofa` can be paid for a day, so that unpaid orders outlast the run. The scarce SKUs keep selling out. */
export const SKUS = {
  kettle: { price: 2500, stock: 100_000_000 },
  mug: { price: 700, stock: 100_000_000, terms: { limit_per_buyer: 3, one_unpaid_order: true, seller: 'pottery' } },
  sofa: { price: 90_000, stock: 100_000_000, terms: { pay_window: '1d' } },
  ticket: { price: 4000, stock: 20, isScarce: true },
  sample: { price: 0, stock: 20, isScarce: true },
  shoe: { price: 9000, stock: 20, isScarce: true },
};
/** Its pace leaves units free while entries wait. */
export const DROP = { title: 'Drop', skus: ['shoe'], waitlist: { offer_window: '2s', offers_per_second: 8 } };
const ENTRY = '/v1/sales/drop/entry';
const BASKETS = [...Array(8).fill('kettle'), 'mug', 'kettle mug', 'sofa', 'ticket', 'mug ticket', 'sample', 'shoe'];
const REFUSALS = ['sold_out', 'offer_required', 'request_expired'];
/** A request that has had only silence and 503 for this long is recorded as a surprise. */
const TIMEOUT_MS = 90_000;
const SILENCE_MS = 15_000; // after which one try counts as dropped
const BRIEF_MS = 250;

const isUnanswered = ({ status }) => status === 0 || status === 503;

export class Client {
  constructor({ shop, record, tally, hasDrop }, name, dice) {
    Object.assign(this, { shop, record, tally, hasDrop, name, dice });
  }

  /** Asks either gateway. */
  async ask(method, path, body, headers) {
    const replica = this.dice.between(0, this.shop.stack.status.gateways.length - 1);
    const request = { as: path.startsWith('/admin') ? STAFF : this.name, route: `${method} ${path}`, body, headers };
    const answer = await this.shop.call(request, { replica, timeoutMs: SILENCE_MS });
    this.tally.add('requests');
    if (isUnanswered(answer)) this.tally.add(answer.status ? answer.body.code : 'dropped');
    return answer;
  }

  async repeat(send) {
    const beganAt = Date.now();
    for (let tries = 0; ; tries++) {
      const answer = await send();
      const now = Date.now();
      if (!isUnanswered(answer) || now > beganAt + TIMEOUT_MS) {
        if (tries > 0 || now > beganAt + BRIEF_MS) this.record.add('wait', this.name, beganAt, now, tries > 0);
        return answer;
      }
      await sleep(Math.min(25 << Math.min(tries, 5), 600) + this.dice.between(0, 50));
    }
  }

  /** Repeats a request until it is answered, which must be with one of the statuses. */
  async insist(statuses, method, path, body, headers) {
    const answer = await this.repeat(() => this.ask(method, path, body, headers));
    if (!statuses.includes(answer.status)) this.surprise(`${method} ${path}`, answer);
    return answer;
  }

  surprise(request, { status, body }) {
    this.record.add('surprise', this.name, `${request} was answered with ${status} ${body?.code} ${body?.detail}`);
  }
}

export class Shopper extends Client {
  see(order) {
    this.record.add('seen_order', this.name, order.id, order.version, order.status, order.total);
  }

  /** One request to place the order, followed to its outcome. */
  async request() {
    const headers = { 'idempotency-key': this.key, prefer: this.dice.chance(0.1) ? 'respond-async' : 'wait=1' };
    const sentAt = Date.now();
    let answer = await this.ask('POST', '/v1/orders', { lines: this.lines }, headers);
    const answeredAt = Date.now();
    const deadline = answer.status === 202 ? Date.parse(answer.body.deadline) : null;
    const location = answer.headers?.location;
    let lastUndecidedAt = null;
    while (answer.status === 202 && Date.now() < sentAt + TIMEOUT_MS) {
      await sleep(this.dice.between(10, 200));
      let askedAt;
      answer = await this.repeat(() => {
        askedAt = Date.now();
        return this.ask('GET', location, undefined, { prefer: 'wait=1' });
      });
      if (answer.status === 202) lastUndecidedAt = askedAt;
    }
    const order = answer.status === 200 || answer.status === 201 ? answer.body : null;
    const refusal = REFUSALS.find((code) => code === answer.body?.code);
    if (order) this.see(order);
    else if (!refusal && !isUnanswered(answer)) this.surprise('placing', answer);
    const times = [sentAt, answeredAt, deadline, lastUndecidedAt, Date.now()];
    this.record.add('request', this.name, ...times, order?.id, refusal);
    return { ...answer, order, refusal };
  }

  async place() {
    const tries = this.dice.chance(0.05) ? 2 : 1; // a double click
    const outcomes = await Promise.all(Array.from({ length: tries }, () => this.repeat(() => this.request())));
    if (outcomes.some(isUnanswered)) this.surprise('placing', { status: 503 });
    const order = outcomes.find((outcome) => outcome.order)?.order;
    return order ?? (this.dice.chance(0.3) ? this.place() : null);
  }

  async change(action, body, prefix = '') {
    const answer = await this.insist([200, 202, 409], 'POST', `${prefix}/v1/orders/${this.order.id}/${action}`, body);
    if (answer.status === 200 || answer.status === 202) this.see(answer.body);
  }

  /** Returns whether the provider took the money. */
  async payAt(payUrl, body) {
    const request = { as: 'sandbox', route: `POST ${new URL(payUrl).pathname}`, body };
    const send = () => this.shop.call(request, { timeoutMs: SILENCE_MS });
    const answer = body.force ? await send() : await this.repeat(send); // each forced call is a charge
    const isCharged = answer.status === 200 && body.outcome === 'succeeded';
    if (isCharged) this.record.add('charge', this.name, this.order.id, answer.body.id);
    return isCharged;
  }

  async pay() {
    const { dice, order } = this;
    const attempt = await this.insist([201, 409], 'POST', `/v1/orders/${order.id}/payments`, { provider: 'sandbox' });
    if (attempt.status !== 201) return false;
    const pay = (how) => this.payAt(attempt.body.pay_url, { outcome: 'succeeded', ...how });
    const expires = this.lines[0].sku !== 'sofa'; // closing an attempt is what finds a lost callback soon
    const ways = {
      plainly: () => pay(),
      withRepeatedCallbacks: () => pay({ callbacks: 4 }),
      withLateCallback: () => pay({ delay_ms: dice.between(100, PAY_WINDOW_MS + 500) }),
      withLostCallback: () => pay({ callbacks: expires ? 0 : 1 }),
      whileCancelling: async () => (await Promise.all([pay(), this.change('cancel')]))[0],
      afterCancelling: () => this.change('cancel').then(() => pay({ force: true })),
      twice: async () => (await pay()) && pay({ force: true }),
      tooLittle: () => pay({ amount: order.total - 1 }).then(() => false),
      declined: () => pay({ outcome: 'failed' }),
      never: () => false,
    };
    return (dice.chance(0.4) ? ways.plainly : dice.pick(Object.values(ways)))();
  }

  /** Reads the order until it is paid or cancelled, for a while. */
  async isPaidSoon() {
    for (let reads = 0; reads < 8; reads++) {
      await sleep(20 << Math.min(reads, 5));
      const { status, body } = await this.insist([200], 'GET', `/v1/orders/${this.order.id}`);
      if (status !== 200) return false;
      this.see(body);
      if (body.paid_at || body.status === 'cancelled') return Boolean(body.paid_at);
    }
    return false;
  }

  async refund(key) {
    const { sku } = this.dice.pick(this.lines);
    const restocks = this.dice.chance(0.6);
    const what = restocks ? { lines: [{ sku, quantity: 1 }], restock: true } : this.dice.pick([{}, { amount: 100 }]);
    const path = `/admin/v1/orders/${this.order.id}/refunds`;
    const headers = { 'idempotency-key': `${this.name}-${key}` };
    const send = () => this.insist([201, 409, 422], 'POST', path, { ...what, reason: 'returned' }, headers);
    for (const { status, body } of await Promise.all(this.dice.chance(0.3) ? [send(), send()] : [send()]))
      if (status === 201) this.record.add('refund', this.name, key, body.id, body.amount, restocks ? sku : null);
  }

  async serve() {
    if (this.dice.chance(0.5)) await this.change('ship', { carrier: 'post', tracking_number: this.name }, '/admin');
    if (this.dice.chance(0.5)) await this.refund('first');
    if (this.dice.chance(0.1)) await this.refund('second');
  }

  /** Returns whether an offer came, and is wanted. */
  async waitForOffer() {
    let { body } = await this.insist([200, 201], 'PUT', ENTRY, this.lines[0]);
    for (let polls = 0; polls < 5 && body?.status === 'waiting'; polls++) {
      await sleep(300);
      ({ body } = await this.insist([200], 'GET', ENTRY));
    }
    if (body?.status === 'offered') return this.dice.chance(0.8);
    this.record.add('withdrawal', this.name, Date.now());
    await this.insist([200], 'DELETE', ENTRY);
    return false;
  }

  /** Returns whether an order came of it. */
  async buy() {
    const { dice } = this;
    this.key = `key-${dice.between(0, 9)}`; // keys are the buyer's own, so others use the same
    const basket = dice.pick(BASKETS.filter((it) => this.hasDrop || it !== 'shoe')).split(' ');
    this.lines = basket.map((sku) => ({ sku, quantity: sku === 'shoe' ? 1 : dice.between(1, 3) }));
    for (const { sku, quantity } of this.lines) this.record.add('line', this.name, sku, quantity, SKUS[sku].price);
    if (basket[0] === 'shoe' && dice.chance(0.7) && !(await this.waitForOffer())) return false;
    this.order = await this.place();
    return Boolean(this.order);
  }

  async followUp() {
    const { dice } = this;
    if (this.order.total === 0) await this.serve();
    else if (dice.chance(0.1)) await this.change('cancel');
    else if (dice.chance(0.2) && (await this.pay()) && dice.chance(0.5) && (await this.isPaidSoon()))
      await this.serve();
    if (dice.chance(0.05)) await this.request();
  }
}
