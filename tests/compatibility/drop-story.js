// The part of the story with providers, a webhook and a waitlist.
import assert from 'node:assert/strict';
import { Receiver } from '../support/receiver.js';
import { STAFF } from '../support/shop.js';
import { eventually } from '../support/wait.js';
import { AlipayDouble } from '../system/providers/doubles/alipay.js';
import { StripeDouble } from '../system/providers/doubles/stripe.js';
import { WechatDouble } from '../system/providers/doubles/wechat.js';
import { onLoopback, RETURN_URL } from '../system/providers/provider-shop.js';

async function sellThrough(shop, provider) {
  const lines = [{ sku: 'tea', quantity: 2, unit_price: 1200, discount: 100, included_tax: 190 }];
  const terms = { currency: 'CNY', shipping_fee: 300, external_ref: provider.name, email: 'ada@shop.example' };
  const order = await shop.staff('POST /orders', { buyer: provider.name, lines, ...terms }, 201);
  const request = shop.attempt(order, provider);
  const payment = await shop.send({ ...request, body: { ...request.body, return_url: RETURN_URL } }, 201);
  await provider.visit(payment);
  assert.ok(await provider.pay(payment));
  await shop.ship(await shop.reaches(order, 'paid'));
  if (provider.name === 'stripe') {
    await shop.staffDo(order, 'refunds', {
      lines: [{ sku: 'tea', quantity: 1, returned: true }],
      restock: true,
      reason: 'Damp',
    });
    await shop.reaches(order, (latest) => latest.refunded_total > 0);
  }
  await shop.buyerDoes(order, 'complete');
}

/** Starts and stops the stack. The webhook ends paused, so that nothing calls its port later. Counts the orders. */
export async function sellThroughProviders(shop, settings) {
  const doubles = await Promise.all(
    [new StripeDouble(), new AlipayDouble(), new WechatDouble()].map((it) => it.start()),
  );
  const receiver = await new Receiver().start();
  try {
    const origins = { ORDERLY_ALLOWED_ORIGINS: new URL(RETURN_URL).origin };
    await shop.stack.start(onLoopback(Object.assign(origins, settings, ...doubles.map((it) => it.settings))));
    await receiver.subscribe(shop, { types: ['order.paid'] });
    await shop.stock('tea', 20, { currency: 'CNY' });
    for (const double of doubles) {
      double.callbackUrl = `${shop.stack.status.callback_url}/callbacks/${double.name}`;
      await sellThrough(shop, double);
    }
    await eventually('the webhook has every payment', async () => {
      const { data } = await shop.staff(`GET ${receiver.route}/deliveries?status=delivered`);
      return data.length === doubles.length;
    });
    await eventually('the providers have had their last queries', async () => {
      await shop.stack.sql('UPDATE payment.attempt SET due_at = now() WHERE due_at > now() AND NOT is_leased');
      return (await shop.stack.sql('SELECT count(due_at) FROM payment.attempt')) === '0';
    });
    await shop.staff(`PATCH ${receiver.route}`, { paused: true });
    await shop.stack.stopOrderly();
    return doubles.length;
  } finally {
    for (const server of [...doubles, receiver]) server.stop();
  }
}

/** Leaves an entry in each of three states. Returns who should read what. */
export async function openDrop(shop) {
  const entry = '/v1/sales/runner/entry';
  const startsAt = new Date(shop.stack.now() + 3000).toISOString();
  await shop.stock('shoe', 2);
  const terms = { title: 'Runner', skus: ['shoe'], starts_at: startsAt, limit_per_buyer: 1 };
  await shop.staff('PUT /sales/runner', { ...terms, waitlist: { offer_window: '1h' } });
  const buyers = ['runner-a', 'runner-b', 'runner-c'];
  for (const as of buyers) await shop.send({ as, route: `PUT ${entry}`, body: { sku: 'shoe', quantity: 1 } });
  const winner = await eventually('the draw is made', async () => {
    for (const as of buyers) if ((await shop.send({ as, route: `GET ${entry}` })).status === 'offered') return as;
  });
  await shop.pay(await shop.place(winner, { shoe: 1 }));
  const [webhook] = (await shop.staff('GET /webhooks')).data;
  const forStaff = ['sales/runner', 'sales/runner/entries', `webhooks/${webhook.id}/deliveries?status=delivered`];
  return [...buyers.map((as) => [as, entry]), ...forStaff.map((path) => [STAFF, `/admin/v1/${path}`])];
}
