// A stack whose providers are doubles, and what the tests of providers do with it.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { keyed, Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';

export const PRICE = 1230;
export const TITLE = '茶杯 "A/B" 50% off, 1+1=2 & more';
export const RETURN_URL = 'http://127.0.0.1/back?to=a+b&c=%2F';

/** Refuses settings under which a provider that is on would be called at its real address. */
export function onLoopback(settings) {
  for (const kind of ['STRIPE', 'ALIPAY', 'WECHAT'])
    if (Object.keys(settings).some((name) => name.startsWith(`ORDERLY_${kind}_`)))
      for (const url of String(settings[`ORDERLY_${kind}_API_URL`]).split(','))
        assert.match(url, /^https?:\/\/127\.0\.0\.1:/);
  return settings;
}

export class ProviderShop extends Shop {
  staffPrefer = 'wait=0';
  #doubles;

  constructor() {
    super(new Stack());
  }

  /** `moreSettings` is called once the doubles have their addresses. */
  async open(doubles, moreSettings = () => ({})) {
    this.#doubles = await Promise.all(doubles.map((double) => double.start()));
    const own = { ORDERLY_BUYER_RATE: '0', ORDERLY_ALLOWED_ORIGINS: new URL(RETURN_URL).origin };
    await this.stack.start(onLoopback(Object.assign(own, ...doubles.map((it) => it.settings), moreSettings())));
    const { callback_url, sandbox_url } = this.stack.status;
    for (const double of doubles) double.callbackUrl = `${callback_url}/callbacks/${double.name}`;
    const saved = JSON.parse(await readFile(join(this.stack.dir, 'settings.json')));
    const sandbox = doubles.find(({ name }) => name === 'sandbox') ?? {};
    Object.assign(sandbox, { url: sandbox_url, secret: saved.ORDERLY_PROVIDER_SANDBOX_WEBHOOK_SECRET });
  }

  async close() {
    for (const double of this.#doubles) double.stop();
    await this.stack.stop();
  }

  async order(terms = {}) {
    const sku = randomUUID();
    await this.stock(sku, 1, { title: TITLE, price: PRICE, currency: 'CNY', ...terms });
    return this.place('ada', { [sku]: 1 });
  }

  attempt(...words) {
    const request = super.attempt(...words);
    return { ...request, body: { ...request.body, return_url: RETURN_URL } };
  }

  tryToPay(order, provider, waitSeconds = 30) {
    return this.call(this.attempt(order, provider, `wait=${waitSeconds}`));
  }

  /** A new order whose buyer has the provider's page open. */
  async paying(provider, terms) {
    const order = await this.order(terms);
    const payment = await this.startPaying(order, provider);
    await provider.visit(payment);
    return { order, payment };
  }

  async paid(provider, terms) {
    const { order, payment } = await this.paying(provider, terms);
    assert.ok(await provider.pay(payment));
    return { order: await this.reaches(order, 'paid'), payment };
  }

  cancel(order) {
    return this.call(keyed({ as: order.buyer, route: `POST /v1/orders/${order.id}/cancel` }, 'wait=0'));
  }

  /** Skips the gaps between calls about the order until `ask` is truthy. */
  hurry(order, what, ask) {
    const callNow = (table) =>
      `UPDATE payment.${table} SET due_at = now() WHERE order_id = ${order.id} AND due_at > now() AND NOT is_leased;`;
    return eventually(
      what,
      async () => (await ask()) || void (await this.stack.sql(callNow('attempt') + callNow('refund'))),
    );
  }

  refundReaches(order, { id }, status) {
    return this.hurry(order, `refund ${id} is ${status}`, async () =>
      (await this.read(order)).refunds.some((it) => it.id === id && it.status === status),
    );
  }

  /** The row of an attempt or a refund between two calls, once it has had that many. */
  afterCalls(table, { id }, calls) {
    const row = `SELECT * FROM payment.${table} WHERE id = '${id}'`;
    return eventually(`${id} has had ${calls} calls`, async () =>
      JSON.parse(
        (await this.stack.sql(`SELECT to_json(it) FROM (${row}) it WHERE calls >= ${calls} AND NOT is_leased`)) ||
          'null',
      ),
    );
  }

  /** The row after its first call of that operation, and the milliseconds from that call to the next. */
  async gapAfter(table, thing, provider, operation) {
    const { at } = await eventually(`the ${operation} comes`, () => provider.requestsAbout(thing, operation)[0]);
    const row = await this.afterCalls(table, thing, 1);
    return { ...row, gap: Date.parse(row.due_at) - at };
  }

  async exceptionsOf(order) {
    return (await this.staff('GET /exceptions?limit=100')).data.filter(({ order_id }) => order_id === order.id);
  }

  async exception(order, kind) {
    return eventually(`operators see ${kind}`, async () =>
      (await this.exceptionsOf(order)).find((it) => it.kind === kind),
    );
  }

  /** The JSON of `orderly reconcile` and its exit status. That China's day has not begun in UTC is no error here. */
  async reconcile(date) {
    const run = this.stack.command('reconcile', '--json', '--date', date);
    const { code, stdout } = await run.then(
      (stdout) => ({ code: 0, stdout }),
      (failure) => failure,
    );
    const report = JSON.parse(stdout);
    return { ...report, exit: code, errors: report.errors.filter((error) => !error.includes('has not begun')) };
  }
}
