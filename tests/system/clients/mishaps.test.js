// Payments that must wait, and money that moves without Orderly asking.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { methodFor } from '../../../web/client/orderly.js';
import { checkedCall } from '../../support/document.js';
import { Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';

describe('payments that go wrong', () => {
  const shop = new Shop(new Stack(), checkedCall);
  shop.staffPrefer = 'wait=0';
  const atSandbox = ({ payments }, what, body) =>
    shop.send({ as: 'sandbox', route: `POST /charges/${payments[0].id}/${what}`, body });
  const paid = async () => shop.pay(await shop.place('ada', { tea: 1 }));
  const queued = (order, kind) =>
    eventually(`operators see ${kind}`, async () =>
      (await shop.staff(`GET /exceptions?order_id=${order.id}`)).data.find((it) => it.kind === kind),
    );
  const reconcile = (...options) =>
    shop.stack
      .command('reconcile', '--json', '--date', new Date().toISOString().slice(0, 10), ...options)
      .catch(({ stdout }) => stdout)
      .then(JSON.parse);

  before(async () => {
    await shop.stack.start({ ORDERLY_BUYER_RATE: '0', ORDERLY_PROVIDER_SANDBOX_RATE: '4' });
    await shop.stock('tea', 100);
    await shop.stock('brief', 100, { pay_window: '3s' });
  });
  after(() => shop.stack.stop());

  it('picks a method for the device', () => {
    const wechat = { methods: ['qr', 'mobile_web', 'in_app', 'app'] };
    const agents = ['X11; Linux', 'iPhone Mobile/15E148', 'Android Mobile MicroMessenger/8'];
    assert.deepEqual(
      agents.map((agent) => methodFor(wechat, { openid: 'o1' }, agent)),
      ['qr', 'mobile_web', 'in_app'],
    );
    assert.equal(methodFor(wechat, {}, agents[2]), 'mobile_web');
  });

  it('serves buyers in their turn, and none loses an order for waiting longer than its window', async () => {
    const orders = [];
    for (let i = 0; i < 24; i++) {
      orders.push(await shop.place(`buyer${i}`, { brief: 1 }));
      await shop.call(shop.attempt(orders[i], undefined, 'wait=0'));
    }
    const last = orders.at(-1);
    await shop.reaches(last, ({ payments }) => payments[0].expected_at);
    const { status, headers, body } = await shop.call(shop.attempt(last, undefined, 'wait=0'));
    assert.deepEqual([status, Date.parse(body.expected_at) > Date.parse(last.expires_at)], [503, true]);
    assert.ok(new Headers(headers).get('retry-after') >= 1);
    await shop.payAtSandbox((await shop.reaches(last, ({ payments }) => payments[0].pay_url)).payments[0]);
    assert.ok((await shop.reaches(last, 'paid')).expires_at > last.expires_at);
    const { data } = await shop.send({ as: 'sandbox', route: 'GET /payments' });
    assert.deepEqual(
      data.map(({ order_id }) => order_id),
      orders.map(({ id }) => id),
    );
  });

  it('holds a disputed order, also once the dispute is lost, unless staff insist', async () => {
    const order = await paid();
    await atSandbox(order, 'dispute', {});
    await shop.reaches(order, ({ disputes }) => disputes[0]?.status === 'open');
    assert.equal((await shop.staffDo(order, 'prepare', {}, 409)).code, 'disputed');
    await atSandbox(order, 'dispute', { status: 'lost' });
    await queued(order, 'dispute_lost');
    assert.equal((await queued(order, 'dispute_opened')).status, 'resolved');
    await shop.staffDo(order, 'refunds', { reason: 'Asked' }, 409);
    assert.equal((await shop.staffDo(order, 'prepare', { force: true })).status, 'shipping');
  });

  it('notices an abandoned refund that is paid after all', async () => {
    const order = await paid();
    await shop.sandboxHas({ refunds: 'needs_attention' });
    const refund = await shop.refund(order);
    await queued(order, 'refund_needs_attention');
    await shop.staffDo(order, `refunds/${refund.id}/abandon`, {});
    await eventually(
      'its entry is resolved',
      async () => (await queued(order, 'refund_needs_attention')).status === 'resolved',
    );
    await shop.sandboxHas({});
    await queued(order, 'refund_paid_after_failure');
    assert.equal((await shop.reaches(order, 'refunded')).refunded_total, 1000);
  });

  it('tells the second person that an exception is resolved already', async () => {
    const [{ id }] = (await shop.staff('GET /exceptions?status=open')).data;
    await shop.staff(`POST /exceptions/${id}/resolve`, {});
    shop.tokens.colleague = await shop.stack.staffToken('colleague', ['operate']);
    await shop.refusal(
      { as: 'colleague', route: `POST /admin/v1/exceptions/${id}/resolve`, body: {} },
      409,
      'illegal_transition',
    );
  });

  it('finds on the bill what no callback told, and books the refund', async () => {
    const [refunded, disputed] = [await paid(), await paid()];
    await atSandbox(refunded, 'refund', { amount: 400, callbacks: 0 });
    await atSandbox(disputed, 'dispute', { callbacks: 0 });
    const found = async (...options) =>
      (await reconcile(...options)).findings.map(({ kind, repaired }) => `${kind} ${repaired}`).sort();
    assert.deepEqual(await found('--repair'), ['dispute_not_booked false', 'refund_not_booked true']);
    assert.equal((await shop.read(refunded)).refunded_total, 400);
    await atSandbox(disputed, 'dispute', {});
    await shop.reaches(disputed, ({ disputes }) => disputes.length);
    assert.deepEqual(await found(), []);
  });
});
