// Counts on hand, search, reports, exports and staff tokens, over two order databases.
import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { checkedCall } from '../../support/document.js';
import { keyed, Shop, STAFF } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';

const DAY_MS = 86_400_000;
const dayIn = (timeZone, time = Date.now()) => new Date(time).toLocaleDateString('en-CA', { timeZone });
const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);

describe('the back office', () => {
  const stack = new Stack();
  const shop = new Shop(stack, checkedCall);
  const count = (sku, on_hand, more) => shop.staff(`PUT /skus/${sku}/stock`, { on_hand, ...more });
  const paid = async (buyer, quantities) => shop.pay(await shop.place(buyer, quantities));

  const comesTo = (sku, wanted) =>
    eventually(`${sku} has ${JSON.stringify(wanted)}`, async () => {
      const latest = await shop.staff(`GET /skus/${sku}`);
      return Object.entries(wanted).every(([name, value]) => latest[name] === value);
    });

  before(() => stack.start({ ORDERLY_BUYER_RATE: '0' }, ['--order-databases=2']));
  after(() => stack.stop());

  describe('a count on hand', () => {
    it('leaves room for held and unsent units, and not for those that have left', async () => {
      await shop.stock('cup', 100);
      await shop.ship(await paid('ada', { cup: 30 }));
      await comesTo('cup', { on_hand: 70, available: 70 });
      const file = join(stack.folder, 'count.csv');
      await writeFile(file, 'Count of Monday\n\nSKU;On hand\ncup;70\n');
      assert.match(await stack.command('sku', 'import', file), /0 changed, 1 unchanged/);
      await paid('bob', { cup: 5 });
      await shop.place('cy', { cup: 2 });
      assert.equal((await count('cup', 60)).available, 53);
    });

    it('allows for the parcels and deliveries since it was made', async () => {
      await shop.stock('jug', 20);
      const order = await paid('ada', { jug: 4 });
      const counted_at = new Date().toISOString();
      await shop.ship(order);
      await shop.staff('POST /skus/jug/stock', { delta: 10 });
      await count('jug', 19, { counted_at });
      await comesTo('jug', { on_hand: 25, available: 25 });
    });

    it('is right when the news of an earlier parcel comes after it', async () => {
      await shop.stock('pot', 10);
      const order = await paid('ada', { pot: 4 });
      await shop.ship(order);
      await count('pot', 6);
      await comesTo('pot', { on_hand: 6, available: 6, shortfall: 0 });
    });

    it('tells operators of a shortfall, which the next units that return make up', async () => {
      await shop.stock('pan', 5);
      await paid('ada', { pan: 3 });
      const unpaid = await shop.place('bob', { pan: 2 });
      await count('pan', 4);
      await comesTo('pan', { available: 0, shortfall: 1 });
      await eventually('operators are told', async () =>
        (await shop.staff('GET /exceptions?status=open')).data.some(({ kind }) => kind === 'stock_shortfall'),
      );
      await shop.buyerDoes(unpaid, 'cancel');
      await comesTo('pan', { available: 1, shortfall: 0, on_hand: 4 });
    });
  });

  describe('sales', () => {
    const orders = [];
    const report = async (query) => (await shop.staff(`GET /reports/sales?${query}`)).data;
    const inFrancs = async (query) => (await report(query)).filter(({ currency }) => currency === 'CHF');

    before(async () => {
      await shop.stock('hat', 100, { title: '=SUM(A1);@x', currency: 'CHF' });
      await shop.stock('cap', 100, { currency: 'CHF' });
      for (let i = 0; i < 8; i++) {
        const lines = [
          { sku: 'hat', quantity: 2, unit_price: 1000, discount: 100, tax: 190 },
          { sku: i ? 'cap' : 'pot', quantity: 1, unit_price: 500, included_tax: 50 },
        ];
        const body = { buyer: `b${i}`, currency: 'CHF', lines, shipping_fee: 300, external_ref: `ref ${i}` };
        orders.push(await shop.pay(await shop.staff('POST /orders', body, 201)));
      }
      await shop.place('unpaid', { hat: 1 });
      await shop.staffDo(orders[1], 'ship', { carrier: 'Post', tracking_number: 'LOST' });
      await shop.staff(`PATCH /orders/${orders[1].id}`, { tracking_number: 'FOUND' });
      await shop.refundInFull(orders[2]);
    });

    it('are found by what support staff know', async () => {
      const ids = (some) =>
        some
          .map(({ id }) => id)
          .sort()
          .join();
      const finds = (query, wanted) =>
        eventually(query, async () => ids((await shop.staff(`GET /orders?${query}`)).data) === ids(wanted));
      await finds('sku=cap', orders.slice(1));
      await finds('sku=cap&status=refunded', [orders[2]]);
      await finds('tracking_number=FOUND', [orders[1]]);
      await finds('tracking_number=LOST', []);
      await finds('external_ref=ref%203', [orders[3]]);
      await finds(`payment_id=${orders[4].payments[0].id}`, [orders[4]]);
      await finds(`paid_from=${orders[5].paid_at}&paid_to=${orders[7].paid_at}`, orders.slice(5, 7));
    });

    it('add up alike by day, in any time zone, and by SKU', async () => {
      const wanted = {
        units: 24,
        gross: 20_000,
        discount: 800,
        tax: 1520,
        included_tax: 400,
        shipping: 2400,
        refunded: 2890,
        net: 20_230,
      };
      await eventually('the refund is counted', async () => sum(await inFrancs(''), 'refunded'));
      for (const query of ['by=day', 'by=sku', 'timezone=Pacific/Kiritimati', 'timezone=Asia/Kathmandu']) {
        const rows = await inFrancs(query);
        assert.deepEqual(Object.fromEntries(Object.keys(wanted).map((name) => [name, sum(rows, name)])), wanted, query);
      }
      for (const zone of ['Pacific/Kiritimati', 'Pacific/Pago_Pago'])
        assert.equal((await inFrancs(`timezone=${zone}`))[0].day, dayIn(zone, orders[0].paid_at));
      assert.deepEqual(await report(`to=${dayIn('UTC', Date.now() - 2 * DAY_MS)}`), []);
      await shop.refusal({ as: STAFF, route: 'GET /admin/v1/reports/sales?timezone=Mars' }, 422, 'invalid_request');
    });

    it('are exported with the same totals, and with no formula', async () => {
      const read = async (what) =>
        (await stack.command('export', what, '--format=jsonl')).split('\n').map((line) => JSON.parse(line));
      const money = (await read('money')).filter(({ currency }) => currency === 'CHF');
      assert.equal(sum(money, 'amount'), sum(await inFrancs(''), 'net'));
      assert.equal((await read('orders')).filter(({ sku }) => sku === 'hat').length, 9);
      assert.match(await stack.command('export', 'orders'), /,"hat","'=SUM\(A1\);'@x",,2,10\.00,/);
    });

    it('stay the same when their shards move', async () => {
      const figures = () => Promise.all([report('by=day'), report('by=sku')]);
      const before = await figures();
      const shards =
        await stack.sql(`SELECT string_agg(shard::text, ',') FROM orders.ownership, generate_series(0, 63) AS shard
                                      WHERE shards >> shard & 1 = 1`);
      await stack.command('shard', 'move', `--shards=${shards}`, '--to=1');
      await eventually('the moved orders are searchable', async () => {
        const { status, body } = await shop.call({ as: STAFF, route: 'GET /admin/v1/orders?sku=cap' });
        return status === 200 && body.data.length === 7;
      });
      assert.deepEqual(await figures(), before);
    });
  });

  it('makes tokens that can do no more than their maker, and that expire', async () => {
    const expires_at = new Date(Date.now() + DAY_MS).toISOString();
    const make = (as, body) => keyed({ as, route: 'POST /admin/v1/tokens', body });
    shop.tokens.lead = (await shop.send(make(STAFF, { name: 'lead', scopes: ['read', 'operate'], expires_at }))).token;
    await shop.refusal(make('lead', { name: 'wider', scopes: ['refund'] }), 422, 'invalid_request');
    await shop.refusal(make('lead', { name: 'longer', scopes: ['read'] }), 422, 'invalid_request');
    const made = await shop.send(make('lead', { name: 'temp', scopes: ['read'], expires_at }));
    assert.equal(Date.parse(made.expires_at), Date.parse(expires_at));
    shop.tokens.temp = made.token;
    const reading = { as: 'temp', route: 'GET /admin/v1/skus' };
    await shop.send(reading);
    await stack.sql("UPDATE gateway.staff_token SET expires_at = now() WHERE name = 'temp'");
    await shop.refusal(reading, 401, 'unauthenticated');
  });
});
