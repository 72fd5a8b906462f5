// @ts-check
// One sale from catalogue to audit, through the generated client. Each step builds on the ones before it.
import assert from 'node:assert/strict';
import { createHmac, randomBytes } from 'node:crypto';
import { after, before, describe, it } from 'node:test';
import { exercised, operations, readRepositoryFile } from '../../support/document.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';
import * as shop from './generated-client.js';

const { answer, at, newKey, refusal } = shop;
const KETTLE = { params: { path: { sku: 'kettle' } } };
const ONE_KETTLE = { lines: [{ sku: 'kettle', quantity: 1 }] };

describe('a sale through the generated client', () => {
  const stack = new Stack();
  const bridgeSecret = randomBytes(32);
  /** @type {shop.Client} */ let visitor;
  /** @type {shop.Client} */ let ada;
  /** @type {shop.Client} */ let bob;
  /** @type {shop.Client} */ let staff;
  /** @type {shop.Schemas["Order"]} */ let adas;
  /** @type {shop.Schemas["Order"]} */ let bobs;

  before(async () => {
    await stack.start({
      ORDERLY_BUYER_RATE: '0',
      ORDERLY_PROVIDERS: 'bridge',
      ORDERLY_PROVIDER_BRIDGE_URL: 'http://127.0.0.1:1', // it only sends callbacks, and is never called
      ORDERLY_PROVIDER_BRIDGE_API_KEY: randomBytes(16).toString('hex'),
      ORDERLY_PROVIDER_BRIDGE_WEBHOOK_SECRET: `whsec_${bridgeSecret.toString('base64')}`,
    });
    const [gateway] = stack.status.gateways;
    visitor = shop.connect(gateway);
    ada = shop.connect(gateway, await stack.buyerToken('ada'));
    bob = shop.connect(gateway, await stack.buyerToken('bob'));
    staff = shop.connect(stack.status.admin_url, stack.status.admin_token);
  });
  after(() => stack.stop());

  it('serves the document, and says what it is', async () => {
    const served = await answer(200, visitor.GET('/openapi.yaml', { parseAs: 'text' }));
    assert.ok(served === readRepositoryFile('docs/openapi.yaml'), 'the gateway was built with another document');
    assert.equal(await answer(200, visitor.GET('/readyz', { parseAs: 'text' })), 'ready\n');
    assert.equal((await answer(200, staff.GET('/admin/v1/deployment'))).shadow, false);
    const packer = shop.connect(stack.status.admin_url, await stack.staffToken('packer', ['read', 'fulfil']));
    const { token } = await answer(200, packer.GET('/admin/v1/deployment'));
    assert.deepEqual(token, { name: 'packer', scopes: ['read', 'fulfil'] });
  });

  it('creates a SKU and stocks it once', async () => {
    const body = { title: 'Kettle', price: 2500, currency: 'EUR', seller: 'north', limit_per_buyer: 3 };
    await answer(201, staff.PUT('/admin/v1/skus/{sku}', { ...KETTLE, body }));
    const timed = { ...body, pay_window: '10m', sale_starts_at: '2020-01-01T09:00:00+01:00' };
    const edited = await answer(200, staff.PUT('/admin/v1/skus/{sku}', { ...KETTLE, body: timed }));
    assert.equal(Date.parse(edited.sale_starts_at ?? ''), Date.UTC(2020, 0, 1, 8));

    const adjust = (delta, header) =>
      staff.POST('/admin/v1/skus/{sku}/stock', { params: { ...KETTLE.params, header }, body: { delta } });
    const key = newKey();
    await answer(200, adjust(10, key));
    assert.equal((await answer(200, adjust(10, key))).available, 10);
    await refusal(422, 'idempotency_key_reused', adjust(11, key));
    await refusal(409, 'insufficient_stock', adjust(-11, newKey()));
    const ledger = await answer(200, staff.GET('/admin/v1/skus/{sku}/ledger', KETTLE));
    assert.deepEqual([ledger.data.length, ledger.data[0].total], [1, 10]);
  });

  it('imports the rest of the catalogue and shows it to anyone', async () => {
    const mug = { sku: 'mug 1/2 é', title: 'Mug', price: 500, currency: 'EUR', stock: 4 };
    const skus = [mug, { sku: 'kettle', title: 'Kettle', price: 2500, currency: 'EUR', stock: 10 }];
    const plan = await answer(200, staff.POST('/admin/v1/sku-imports', { body: { skus, dry_run: true } }));
    assert.deepEqual([plan.data[0].outcome, plan.data[1].outcome], ['created', 'unchanged']);
    await refusal(404, 'not_found', visitor.GET('/v1/skus/{sku}', { params: { path: mug } }));
    await answer(200, staff.POST('/admin/v1/sku-imports', { body: { skus } }));

    assert.equal((await answer(200, staff.GET('/admin/v1/skus/{sku}', { params: { path: mug } }))).available, 4);
    assert.equal((await answer(200, visitor.GET('/v1/skus/{sku}', KETTLE))).price, 2500);
    const named = await answer(200, visitor.GET('/v1/skus', { params: { query: { sku: `kettle,${mug.sku}` } } }));
    assert.equal(named.data.length, 2);
    const { next_cursor } = await answer(200, staff.GET('/admin/v1/skus', { params: { query: { limit: 1 } } }));
    const rest = await answer(200, staff.GET('/admin/v1/skus', { params: { query: { cursor: next_cursor ?? '' } } }));
    assert.deepEqual([rest.data[0].sku, rest.next_cursor], ['kettle', null]);
    assert.ok((await answer(200, visitor.GET('/v1/providers'))).data.some(({ name }) => name === 'sandbox'));
  });

  it('places an order once for each key', async () => {
    const key = newKey();
    const body = {
      lines: [{ sku: 'kettle', quantity: 2 }],
      expected_total: 5000,
      shipping_address: { name: 'Ada', country: 'FI', city: 'Oulu', line1: 'Rantakatu 1' },
      note: 'Ring twice',
      metadata: { coupon: { code: 'TEA' } },
    };
    const placed = await answer(201, shop.tryToPlace(ada, body, key));
    assert.ok('id' in placed);
    adas = placed;
    const repeat = await shop.tryToPlace(ada, body, key);
    assert.deepEqual([repeat.data, repeat.response.headers.get('Idempotent-Replayed')], [adas, 'true']);
    const query = { idempotency_key: key['Idempotency-Key'] };
    assert.deepEqual((await answer(200, ada.GET('/v1/orders', { params: { query } }))).data, [adas]);
    await refusal(422, 'idempotency_key_reused', shop.tryToPlace(ada, ONE_KETTLE, key));
    await refusal(404, 'not_found', bob.GET('/v1/orders/{id}', at(adas)));
  });

  it('says why an order is refused, with what a program needs', async () => {
    await shop.stock(staff, 'rare', 1);
    await shop.stock(staff, 'single', 5, { one_unpaid_order: true });
    await shop.stock(staff, 'paused', 5, { paused: true });
    await shop.stock(staff, 'fan', 5, { currency: 'JPY' });
    const order = (...skus) => shop.tryToPlace(ada, { lines: skus.map((sku) => ({ sku, quantity: 1 })) });
    await shop.place(bob, 'rare');
    const unpaid = await shop.place(ada, 'single');

    assert.equal((await refusal(409, 'sold_out', order('rare'))).may_return, true);
    assert.equal((await refusal(409, 'unpaid_order_exists', order('single'))).order_id, unpaid.id);
    assert.equal((await refusal(409, 'limit_exceeded', order('kettle', 'kettle'))).sku, 'kettle');
    assert.equal((await refusal(409, 'not_on_sale', order('paused'))).sku, 'paused');
    assert.equal((await refusal(422, 'unknown_sku', order('teapot'))).sku, 'teapot');
    await refusal(422, 'mixed_currency', order('kettle', 'fan'));
    const stale = shop.tryToPlace(ada, { ...ONE_KETTLE, expected_total: 1 });
    assert.equal((await refusal(409, 'price_changed', stale)).total, 2500);
    await refusal(413, 'too_large', shop.tryToPlace(ada, { ...ONE_KETTLE, note: 'x'.repeat(70_000) }));
  });

  it('rejects at compile time what the gateway rejects at run time', async () => {
    // @ts-expect-error: a quantity is a number
    const mistyped = shop.tryToPlace(ada, { lines: [{ sku: 'kettle', quantity: '1' }] });
    assert.equal((await refusal(422, 'invalid_request', mistyped)).field, 'lines[0].quantity');
    const keyless = await ada.POST('/v1/orders', { body: ONE_KETTLE });
    assert.equal(keyless.error?.code, 'malformed_request');
    // @ts-expect-error: only staff see it
    assert.equal((await answer(200, visitor.GET('/v1/skus/{sku}', KETTLE))).reserved, undefined);
  });

  const ticketOf = ({ response }) => ({ ticket: response.headers.get('Location').split('/').at(-1) });
  const AT_ONCE = { Prefer: 'respond-async' };
  const WAITING = { Prefer: 'wait=30' };

  it('follows a 202 to the order, which the buyer cancels', async () => {
    const path = await stack.whileFrozen('inventory', async () => {
      const queued = await bob.POST('/v1/orders', {
        params: { header: { ...newKey(), ...AT_ONCE } },
        body: ONE_KETTLE,
      });
      assert.equal(queued.data?.status, 'processing');
      await answer(202, bob.GET('/v1/order-requests/{ticket}', { params: { path: ticketOf(queued) } }));
      return ticketOf(queued);
    });
    const order = await answer(200, bob.GET('/v1/order-requests/{ticket}', { params: { path, header: WAITING } }));
    assert.ok('id' in order);

    await shop.startPaying(bob, order);
    await stack.whileFrozen('sandbox', () => answer(202, bob.POST('/v1/orders/{id}/cancel', at(order))));
    assert.equal((await shop.reaches(bob, order, 'cancelled')).cancel_reason, 'buyer');
    await answer(200, bob.POST('/v1/orders/{id}/cancel', at(order)));
  });

  it('lets the back end order for a buyer, with its discount and fees', async () => {
    const body = { buyer: 'bob', lines: [{ sku: 'kettle', quantity: 2 }], discount: 1000, shipping_fee: 300, tax: 80 };
    const queued = await staff.POST('/admin/v1/orders', { params: { header: { ...newKey(), ...AT_ONCE } }, body });
    const params = { path: ticketOf(queued), header: WAITING };
    const order = await answer(200, staff.GET('/admin/v1/order-requests/{ticket}', { params }));
    assert.ok('id' in order);
    assert.deepEqual([order.placed_by, order.total], ['staff', 4380]);
    bobs = await shop.pay(bob, order);
  });

  it('takes the payment, and then no longer cancels', async () => {
    const header = { 'If-None-Match': `"${adas.version}"` };
    await answer(304, ada.GET('/v1/orders/{id}', { params: { path: adas, header } }));
    adas = await shop.pay(ada, adas);
    assert.deepEqual([adas.payments[0].status, adas.payments[0].amount], ['succeeded', 5000]);
    await refusal(409, 'illegal_transition', ada.POST('/v1/orders/{id}/cancel', at(adas)));
  });

  it('ships in two parcels, corrects, and completes', async () => {
    const ship = (body) => answer(200, staff.POST('/admin/v1/orders/{id}/ship', { ...at(adas), body }));
    assert.equal((await answer(200, staff.POST('/admin/v1/orders/{id}/prepare', at(adas)))).status, 'shipping');
    assert.equal((await ship({ carrier: 'Post', tracking_number: 'A1', ...ONE_KETTLE })).status, 'shipping');
    await refusal(409, 'illegal_transition', ada.POST('/v1/orders/{id}/complete', at(adas)));
    const { shipments } = await ship({ carrier: 'Post', tracking_number: 'A2', reason: 'The rest' });

    const body = { shipping_address: { city: 'Turku' }, shipment_id: shipments[1].id, tracking_number: 'B2' };
    const corrected = await answer(200, staff.PATCH('/admin/v1/orders/{id}', { ...at(adas), body }));
    assert.deepEqual(corrected.shipping_address, { ...adas.shipping_address, city: 'Turku' });
    assert.equal(corrected.shipments[1].tracking_number, 'B2');
    assert.equal((await answer(200, ada.POST('/v1/orders/{id}/complete', at(adas)))).status, 'completed');
  });

  it('denies a request for a refund, and keeps the history', async () => {
    const ask = ada.POST('/v1/orders/{id}/refund-requests', { ...at(adas), body: { reason: 'Too loud' } });
    assert.equal((await answer(200, ask)).refund_request?.reason, 'Too loud');
    const asking = await answer(200, staff.GET('/admin/v1/orders', { params: { query: { refund_request: 'open' } } }));
    assert.deepEqual([asking.data.length, asking.data[0].id], [1, adas.id]);
    await answer(200, staff.POST('/admin/v1/orders/{id}/refund-requests/deny', at(adas)));

    const history = await answer(200, ada.GET('/v1/orders/{id}/history', at(adas)));
    const statuses = history.data.map(({ to }) => to).reverse();
    assert.equal(
      statuses.join(' '),
      'reserving pending_payment paying paid shipping shipped completed refunding completed',
    );
    const forStaff = await answer(200, staff.GET('/admin/v1/orders/{id}/history', at(adas)));
    assert.equal(forStaff.data[0].actor, 'local-admin');
  });

  it("refunds a line's share, then the rest", async () => {
    /** @param {Partial<shop.Schemas["Refund"]>} part */
    const refund = (part) =>
      staff.POST('/admin/v1/orders/{id}/refunds', {
        params: { path: bobs, header: newKey() },
        body: { reason: 'Dented', ...part },
      });
    await refusal(409, 'refund_exceeds_payment', refund({ amount: 4381 }));
    const share = await answer(201, refund({ ...ONE_KETTLE, restock: true }));
    assert.equal(share.amount, 2040, 'it bears half of the discount and of the tax');
    assert.equal((await answer(201, refund({}))).amount, 2340);
    await shop.reaches(bob, bobs, 'refunded');
    const order = await answer(200, staff.GET('/admin/v1/orders/{id}', at(bobs)));
    assert.deepEqual([order.refunded_total, order.lines[0].restocked], [4380, 1]);
  });

  it('lets the buyer correct an address, and staff preview a refund and restock later', async () => {
    const order = await shop.place(bob, 'fan', 2);
    const body = { shipping_address: { city: 'Kyoto' } };
    assert.equal(
      (await answer(200, bob.PATCH('/v1/orders/{id}', { ...at(order), body }))).shipping_address?.city,
      'Kyoto',
    );
    await shop.pay(bob, order);
    const one = { lines: [{ sku: 'fan', quantity: 1 }], reason: 'Torn' };
    const { amount } = await answer(
      200,
      staff.POST('/admin/v1/orders/{id}/refunds/preview', { ...at(order), body: one }),
    );
    const params = { path: order, header: newKey() };
    await answer(
      201,
      staff.POST('/admin/v1/orders/{id}/refunds', { params, body: { ...one, expected_amount: amount } }),
    );
    await eventually(
      'it is refunded',
      async () => (await answer(200, bob.GET('/v1/orders/{id}', at(order)))).refunded_total,
    );
    await answer(
      201,
      staff.POST('/admin/v1/orders/{id}/restocks', { params: { path: order, header: newKey() }, body: one }),
    );
  });

  it('runs a sale with a waitlist', async () => {
    await shop.stock(staff, 'shoe', 0);
    const drop = { params: { path: { sale: 'drop' } } };
    const body = { title: 'Drop', skus: ['shoe'], starts_at: '2020-01-01T00:00:00Z', waitlist: { offer_window: '1m' } };
    await answer(201, staff.PUT('/admin/v1/sales/{sale}', { ...drop, body }));
    assert.equal((await answer(200, visitor.GET('/v1/sales/{sale}', drop))).draw?.seed?.length, 64);
    for (const buyer of [ada, bob])
      await answer(201, buyer.PUT('/v1/sales/{sale}/entry', { ...drop, body: { sku: 'shoe', quantity: 1 } }));
    assert.equal((await answer(200, bob.GET('/v1/sales/{sale}/entry', drop))).position, 2);
    await shop.stock(staff, 'shoe', 1);
    const { data } = await answer(200, staff.GET('/admin/v1/sales/{sale}/entries', drop));
    assert.deepEqual(
      data.map(({ buyer, status }) => `${buyer} ${status}`),
      ['ada offered', 'bob waiting'],
    );
    await answer(
      200,
      staff.DELETE('/admin/v1/sales/{sale}/entries/{buyer}', { params: { path: { sale: 'drop', buyer: 'ada' } } }),
    );
    assert.equal((await answer(200, staff.GET('/admin/v1/sales'))).data[0].entries?.offered, 1);
    await answer(200, bob.DELETE('/v1/sales/{sale}/entry', drop));
    assert.equal((await answer(200, staff.GET('/admin/v1/sales/{sale}', drop))).stock[0].state, 'on_sale');
    await answer(200, staff.DELETE('/admin/v1/sales/{sale}', drop));
  });

  it('returns money that comes after an operator has cancelled', async () => {
    const order = await shop.place(bob, 'kettle');
    const { pay_url } = await shop.startPaying(bob, order);
    const body = { reason: 'Fraud check', force: true };
    await answer(200, staff.POST('/admin/v1/orders/{id}/cancel', { ...at(order), body }));
    await shop.tellSandbox(pay_url, 'POST', { outcome: 'succeeded', force: true });
    await eventually('the money is back', async () => {
      const { refunds } = await answer(200, bob.GET('/v1/orders/{id}', at(order)));
      return refunds[0]?.automatic && refunds[0].status === 'succeeded';
    });
  });

  it('rechecks and re-drives an order, and shows its hold and who did what', async () => {
    await answer(200, staff.POST('/admin/v1/orders/{id}/recheck', { ...at(bobs), body: { reason: 'Unsure' } }));
    await answer(200, staff.POST('/admin/v1/orders/{id}/redrive', { ...at(bobs), body: { reason: 'Stuck?' } }));
    const { lines } = await answer(200, staff.GET('/admin/v1/orders/{id}/hold', at(bobs)));
    assert.deepEqual(lines, [{ sku: 'kettle', state: 'sold', quantity: 2, restocked: 1 }]);
    const { data } = await answer(200, staff.GET('/admin/v1/orders/{id}/audit', at(bobs)));
    assert.equal(data.map(({ reason }) => reason).join(), 'Stuck?,Unsure,Dented,Dented,Dented');
  });

  it('lists dead letters, replays one and discards another', async () => {
    const deadLetters = () =>
      eventually('two are dead letters', async () => {
        const query = /** @type {const} */ ({ service: 'inventory' });
        const { data } = await answer(200, staff.GET('/admin/v1/dead-letters', { params: { query } }));
        return data.length === 2 && data;
      });
    const orders = [await shop.place(bob, 'fan'), await shop.place(bob, 'fan')];
    await stack.sql("ALTER TABLE inventory.hold ADD CONSTRAINT mistake CHECK (state <> 'released') NOT VALID");
    for (const order of orders) await answer(200, bob.POST('/v1/orders/{id}/cancel', at(order)));
    const [first, second] = await deadLetters();
    await stack.sql('ALTER TABLE inventory.hold DROP CONSTRAINT mistake');

    await answer(200, staff.POST('/admin/v1/dead-letters/{id}/replay', at(first)));
    const discard = staff.POST('/admin/v1/dead-letters/{id}/discard', { ...at(second), body: { reason: 'Test' } });
    assert.equal((await answer(200, discard)).kind, 'SettleStock');
  });

  it('finds orders', async () => {
    /** @param {import("./generated/api.js").operations["searchOrders"]["parameters"]["query"]} query */
    const find = async (query) =>
      (await answer(200, staff.GET('/admin/v1/orders', { params: { query } }))).data.map(({ id }) => id);
    assert.deepEqual(await find({ buyer: 'bob', status: 'refunded', from: '2020-01-01T00:00:00+02:00' }), [bobs.id]);
    assert.deepEqual(await find({ payment_reference: adas.payments[0].reference ?? '' }), [adas.id]);
    assert.deepEqual(await find({ to: adas.created_at }), []);
    assert.notDeepEqual(await find({ status: 'rejected' }), []);
    await eventually('the seller sees it', async () => (await find({ seller: 'north' })).includes(adas.id));
  });

  it("tells an order's story in the feed", async () => {
    const events = [];
    for (let after, isEmpty = false; !isEmpty; ) {
      const page = await answer(200, staff.GET('/admin/v1/events', { params: { query: { after, limit: 7 } } }));
      events.push(...page.data.filter(({ order_id }) => order_id === adas.id));
      after = page.next_cursor;
      isEmpty = page.data.length === 0;
    }
    assert.equal(
      events.map(({ type }) => type.replace('order.', '')).join(' '),
      'placed paid shipping shipment_added shipment_added shipped corrected completed ' +
        'refund_requested refunding refund_denied resumed',
    );
    assert.deepEqual(events[0].metadata, { coupon: { code: 'TEA' } });
  });

  it('queues a charge for an unknown payment, for an operator to resolve', async () => {
    /** @type {shop.Schemas["Callback"]} */
    const body = {
      type: 'payment.updated',
      data: { id: 'stray', status: 'succeeded', charges: [{ reference: 'ch_1', amount: 700, currency: 'EUR' }] },
    };
    const header = { 'webhook-id': 'event_1', 'webhook-timestamp': Math.floor(Date.now() / 1000) };
    const signed = `${header['webhook-id']}.${header['webhook-timestamp']}.${JSON.stringify(body)}`;
    const send = (secret) =>
      shop.connect(stack.status.callback_url).POST('/callbacks/{provider}', {
        params: { path: { provider: 'bridge' }, header },
        headers: { 'webhook-signature': `v1,${createHmac('sha256', secret).update(signed).digest('base64')}` },
        body,
      });
    await refusal(401, 'unauthenticated', send(randomBytes(32)));
    await answer(204, send(bridgeSecret));

    const { data } = await answer(200, staff.GET('/admin/v1/exceptions', { params: { query: { status: 'open' } } }));
    assert.deepEqual([data.length, data[0].kind, data[0].source], [1, 'unknown_payment', 'payments']);
    assert.equal(data[0].amount, 700);
    const resolve = staff.POST('/admin/v1/exceptions/{id}/resolve', {
      ...at(data[0]),
      body: { resolution: 'Not ours' },
    });
    assert.equal((await answer(200, resolve)).resolved_by, 'local-admin');
  });

  it("erases a buyer's personal data, keeps the accounts, and audits that", async () => {
    const erase = staff.POST('/admin/v1/buyers/{buyer}/erase', { params: { path: { buyer: 'ada' } } });
    assert.equal((await answer(200, erase)).orders_erased, 1);
    const order = await answer(200, staff.GET('/admin/v1/orders/{id}', at(adas)));
    assert.deepEqual([order.shipping_address, order.note, order.total], [null, null, 5000]);
    const { data } = await answer(200, staff.GET('/admin/v1/audit', { params: { query: { limit: 100 } } }));
    assert.deepEqual([data[0].actor, data[0].path], ['local-admin', '/admin/v1/buyers/ada/erase']);
  });

  it('shows the sale second by second', async () => {
    const live = (query) => answer(200, staff.GET('/admin/v1/live', { params: { query } }));
    const { data, processes } = await eventually('the live view has a payment and a refusal', async () => {
      const seen = await live({});
      return seen.data.some((it) => it.paid > 0) && seen.data.some((it) => it.refused.sold_out > 0) && seen;
    });
    assert.deepEqual(Object.keys(processes), ['gateway', 'order', 'inventory', 'payment-callback', 'timeout']);
    assert.notEqual((await live({ after: data[0].at })).data[0]?.at, data[0].at);
  });

  it('gives an order time for a bank transfer, books it, and settles its refund by hand', async () => {
    const order = await answer(
      201,
      staff.POST('/admin/v1/orders', { params: { header: newKey() }, body: { buyer: 'cy', ...ONE_KETTLE } }),
    );
    assert.ok('id' in order);
    const expires_at = new Date(Date.now() + 86_400_000).toISOString();
    assert.equal(
      (await answer(200, staff.POST('/admin/v1/orders/{id}/extend', { ...at(order), body: { expires_at } })))
        .expires_at,
      expires_at,
    );
    const book = (amount) =>
      staff.POST('/admin/v1/orders/{id}/payments', {
        ...at(order),
        body: { provider: 'by-hand', amount, reference: 'T-1' },
      });
    await refusal(422, 'invalid_request', book(order.total - 1));
    assert.equal((await answer(201, book(order.total))).id, (await answer(201, book(order.total))).id);
    const refund = await answer(
      201,
      staff.POST('/admin/v1/orders/{id}/refunds', {
        params: { path: order, header: newKey() },
        body: { reason: 'Asked' },
      }),
    );
    const named = { params: { path: { id: order.id, refund: refund.id } }, body: {} };
    assert.equal(
      (await answer(200, staff.POST('/admin/v1/orders/{id}/refunds/{refund}/abandon', named))).status,
      'failed',
    );
    assert.equal(
      (await answer(200, staff.POST('/admin/v1/orders/{id}/refunds/{refund}/retry', named))).status,
      'pending',
    );
    assert.equal(
      (await answer(200, staff.POST('/admin/v1/orders/{id}/refunds/{refund}/confirm', named))).status,
      'succeeded',
    );
    assert.equal((await answer(200, staff.GET('/admin/v1/orders/{id}', at(order)))).status, 'refunded');
  });

  it('counts stock, reads a file, reports, and manages webhooks and tokens', async () => {
    const counting = { params: { ...KETTLE.params, header: newKey() }, body: { on_hand: 50 } };
    assert.equal((await answer(200, staff.PUT('/admin/v1/skus/{sku}/stock', counting))).on_hand, 50);
    const part = { params: { path: { file: 'count', part: '1' } }, body: { data: btoa('sku,on_hand\nkettle,7') } };
    await answer(200, staff.PUT('/admin/v1/sku-files/{file}/{part}', part));
    const reading = { params: { path: { file: 'count' }, query: { parts: 1 } } };
    const file = await answer(200, staff.GET('/admin/v1/sku-files/{file}', reading));
    assert.deepEqual(file.data, [{ row: 2, sku: { sku: 'kettle', on_hand: 7 } }]);
    await eventually(
      'sales are counted',
      async () => (await answer(200, staff.GET('/admin/v1/reports/sales'))).data.length,
    );

    const terms = { url: 'http://127.0.0.1:1/never-called', paused: true };
    const webhook = at(await answer(201, staff.POST('/admin/v1/webhooks', { body: terms })));
    await answer(200, staff.PATCH('/admin/v1/webhooks/{id}', { ...webhook, body: { batch: true } }));
    assert.equal((await answer(200, staff.GET('/admin/v1/webhooks/{id}', webhook))).batch, true);
    await answer(200, staff.POST('/admin/v1/webhooks/{id}/rotate', webhook));
    await answer(200, staff.POST('/admin/v1/webhooks/{id}/replay', webhook));
    assert.deepEqual((await answer(200, staff.GET('/admin/v1/webhooks/{id}/deliveries', webhook))).data, []);
    await answer(201, staff.POST('/admin/v1/webhooks/{id}/test', webhook));
    await answer(200, staff.DELETE('/admin/v1/webhooks/{id}', webhook));
    assert.deepEqual((await answer(200, staff.GET('/admin/v1/webhooks'))).data, []);

    await answer(201, staff.POST('/admin/v1/tokens', { body: { name: 'auditor', scopes: ['read'] } }));
    await answer(200, staff.DELETE('/admin/v1/tokens/{name}', { params: { path: { name: 'auditor' } } }));
    const { data } = await answer(200, staff.GET('/admin/v1/tokens'));
    assert.ok(data.find(({ name }) => name === 'auditor')?.revoked_at);
  });

  it('has used every operation of the document', () => {
    const unused = operations.map(({ name }) => name).filter((name) => !exercised.has(name));
    assert.deepEqual(unused, []);
  });
});
