// Webhooks, as a receiver that uses the Standard Webhooks library sees them.
import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { after, afterEach, before, describe, it } from 'node:test';
import { Webhook } from 'standardwebhooks';
import { checkedCall } from '../../support/document.js';
import { Receiver } from '../../support/receiver.js';
import { Shop, STAFF } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';

const SETTINGS = { ORDERLY_BUYER_RATE: '0' };
const OPTIONS = ['--order-databases=2'];

describe('webhooks', () => {
  const stack = new Stack();
  const shop = new Shop(stack, checkedCall);
  const receivers = [];
  let buyers = 0;

  async function subscribe(terms) {
    receivers.push(await new Receiver().start());
    return receivers.at(-1).subscribe(shop, terms);
  }
  const place = (sku = 'kettle') => shop.place(`buyer-${++buyers}`, { [sku]: 1 });
  const placeMany = (count) => Promise.all(Array.from({ length: count }, () => place()));
  const hears = (receiver, order, type) => eventually(`${type} arrives`, () => receiver.typesOf(order).includes(type));
  const deliveries = async (receiver, status) =>
    (await shop.staff(`GET ${receiver.route}/deliveries?status=${status}`)).data;

  before(async () => {
    await stack.start(SETTINGS, OPTIONS);
    await shop.stock('kettle', 10_000);
  });
  afterEach(async () => {
    for (const receiver of receivers.splice(0)) {
      if (receiver.route) await shop.staff(`DELETE ${receiver.route}`);
      receiver.stop();
      assert.deepEqual(receiver.unverified, []);
    }
  });
  after(() => stack.stop());

  it('delivers each event as the feed shows it, singly or in batches, and only the types asked for', async () => {
    const { next_cursor } = await shop.staff('GET /events?after=now');
    const [single, batched, paid] = [
      await subscribe(),
      await subscribe({ batch: true }),
      await subscribe({ types: ['order.paid'] }),
    ];
    const orders = await placeMany(8);
    for (const order of orders) await shop.finish(order);
    for (const receiver of [single, batched]) {
      for (const order of orders) await hears(receiver, order, 'order.completed');
      const feed = await shop.events(next_cursor);
      for (const { id } of orders) {
        const own = ({ order_id }) => order_id === id;
        assert.deepEqual(receiver.events.filter(own), feed.filter(own));
      }
    }
    assert.ok(batched.calls.every(({ body }) => body.startsWith('[')));
    await eventually('each payment arrives', () => paid.events.length === orders.length);
    assert.deepEqual([...new Set(paid.events.map(({ type }) => type))], ['order.paid']);
  });

  it('tells those who ask that a SKU has sold out and is back', async () => {
    const [asking, other] = [await subscribe({ types: ['sku.sold_out', 'sku.back_in_stock'] }), await subscribe()];
    await shop.stock('last', 1);
    const order = await place('last');
    await shop.buyerDoes(order, 'cancel');
    await eventually(
      'it is back',
      () => asking.events.at(-1)?.type === 'sku.back_in_stock' && asking.events.length > 1,
    );
    assert.deepEqual(
      asking.events.slice(-2).map(({ type, sku, quantity }) => [type, sku, quantity]),
      [
        ['sku.sold_out', 'last', 0],
        ['sku.back_in_stock', 'last', 1],
      ],
    );
    await hears(other, order, 'order.cancelled');
    assert.equal(other.events.length, 2);
  });

  it("repeats a refused delivery under its id, and holds back only that order's later events", async () => {
    const receiver = await subscribe();
    let refusedId;
    receiver.answer = ({ headers }) => {
      refusedId ??= headers['webhook-id'];
      return headers['webhook-id'] === refusedId ? 500 : 204;
    };
    const held = await shop.pay(await place());
    await hears(receiver, await shop.pay(await place()), 'order.paid');
    await eventually('it is repeated', async () => (await deliveries(receiver, 'pending')).at(-1).attempts > 1);
    assert.deepEqual(receiver.typesOf(held), []);
    receiver.answer = () => 200;
    await hears(receiver, held, 'order.paid');
    assert.deepEqual(receiver.typesOf(held), ['order.placed', 'order.paid']);
  });

  it('is not delayed by an endpoint that never answers, and follows no redirect', async () => {
    const [silent, moved, sound] = [await subscribe(), await subscribe(), await subscribe()];
    const target = await new Receiver().start();
    receivers.push(target);
    silent.answer = () => new Promise(() => {});
    moved.answer = () => [307, { location: target.url }];
    for (const order of await placeMany(100)) await hears(sound, order, 'order.placed');
    assert.ok((await deliveries(silent, 'pending')).every(({ last_result }) => last_result === null));
    await eventually('a redirect is a failure', async () => (await shop.staff(`GET ${moved.route}`)).failures > 0);
    assert.deepEqual(target.calls, []);
  });

  it('gives up after three days, goes on with later events, and replays', async () => {
    const receiver = await subscribe();
    receiver.answer = ({ body }) => (body.includes('"order.placed"') ? 500 : 204);
    const order = await shop.pay(await place());
    await eventually('both wait', async () => (await deliveries(receiver, 'pending')).length === 2);
    await stack.sql(`UPDATE gateway.delivery SET changed_at = now() - interval '73 hours'
                     WHERE status = 'pending' AND event_type = 'order.placed'`);
    await hears(receiver, order, 'order.paid');
    assert.deepEqual(
      (await deliveries(receiver, 'failed')).map(({ last_result }) => last_result),
      ['HTTP 500'],
    );
    assert.equal((await shop.staff(`GET ${receiver.route}`)).has_failed_deliveries, true);
    receiver.answer = () => 204;
    assert.equal((await shop.staff(`POST ${receiver.route}/replay`, {})).deliveries, 1);
    await hears(receiver, order, 'order.placed');
  });

  it('keeps events while paused, and signs with both secrets after a rotation', async () => {
    const receiver = await subscribe();
    await shop.staff(`PATCH ${receiver.route}`, { paused: true });
    const order = await place();
    await eventually('it waits', async () => (await deliveries(receiver, 'pending')).length);
    assert.deepEqual(receiver.calls, []);
    const { secret } = await shop.staff(`POST ${receiver.route}/rotate`, {});
    assert.equal((await shop.staff(`PATCH ${receiver.route}`, { paused: false })).secret, null);
    await hears(receiver, order, 'order.placed');
    const [{ body, headers }] = receiver.calls;
    assert.notEqual(secret, receiver.secret);
    assert.equal(new Webhook(secret).verify(body, headers).order_id, order.id);
    await shop.staff(`POST ${receiver.route}/test`, {}, 201);
    await eventually('the test arrives', () => receiver.events.at(-1).type === 'webhook.test');
  });

  it('loses nothing while the receiver is down, gateways are killed and the broker is wiped', async () => {
    const both = [await subscribe(), await subscribe({ batch: true })];
    for (const receiver of both) receiver.answer = () => 503;
    const orders = await placeMany(30);
    process.kill(stack.status.processes.find(({ name }) => name === 'gateway').pid, 'SIGKILL');
    await stack.stopOrderly();
    await rm(join(stack.dir, 'nats'), { recursive: true });
    await stack.start(SETTINGS, OPTIONS);
    orders.push(...(await placeMany(30)));
    for (const order of orders) await shop.buyerDoes(order, 'cancel');
    for (const receiver of both) {
      receiver.answer = () => 204;
      await shop.staff(`POST ${receiver.route}/replay`, {}); // spares the wait for the next attempt
      for (const order of orders) {
        await hears(receiver, order, 'order.cancelled');
        assert.deepEqual(receiver.typesOf(order), ['order.placed', 'order.cancelled']);
      }
    }
  });

  it('refuses an address that is not listed, when saving and when connecting', async () => {
    const receiver = await subscribe();
    await stack.stopOrderly();
    await stack.start({ ...SETTINGS, ORDERLY_WEBHOOK_ALLOWED_NETWORKS: '127.0.0.2' }, OPTIONS);
    const request = { as: STAFF, route: 'POST /admin/v1/webhooks', body: { url: receiver.url } };
    assert.equal((await shop.refusal(request, 422, 'invalid_request')).field, 'url');
    await shop.staff(`POST ${receiver.route}/test`, {});
    const result = await eventually('it is tried', async () => (await deliveries(receiver, 'pending'))[0].last_result);
    assert.match(result, /its address is private/);
    assert.deepEqual(receiver.calls, []);
  });
});
