// What is particular to WeChat Pay, in the middle of changing its keys.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { eventually } from '../../support/wait.js';
import { loseReply } from './doubles/double.js';
import { certify, keysOf } from './doubles/keys.js';
import { failure, WechatDouble } from './doubles/wechat.js';
import { PRICE, ProviderShop } from './provider-shop.js';

const OLD_API_KEY = '0123456789abcdef0123456789abcdef';
const platform = { serial: '0A57F09EFDC096DE15EBE81A47057A7232F1B8E1', keys: keysOf('next') };
const wechat = new WechatDouble();
const shop = new ProviderShop();

const failing = (status, code, options) => (perform) => perform({ answer: failure(status, code), ...options });

function settings() {
  const issuer = { keys: keysOf('authority'), certificate: certify(keysOf('authority'), '/CN=Root') };
  const certificate = certify(platform.keys, '/CN=Platform', { issuer, serial: platform.serial });
  return {
    ORDERLY_WECHAT_PUBLIC_KEY: wechat.signer.keys.publicKey + certificate,
    ORDERLY_WECHAT_API_V3_KEY: `${wechat.apiKey},${OLD_API_KEY}`,
    ORDERLY_WECHAT_API_URL: `${wechat.url},${wechat.secondUrl}`,
  };
}

describe('WeChat Pay', () => {
  before(() => shop.open([wechat], settings));
  after(() => shop.close());

  it('refuses a probe among callbacks, and takes the good one that follows', async () => {
    const { order, payment } = await shop.paying(wechat);
    const { status, body } = await wechat.deliver(wechat.claimOfPayment(payment, { isProbe: true }));
    assert.deepEqual([status, JSON.parse(body).code], [401, 'FAIL']);
    assert.equal((await shop.afterCalls('attempt', payment, 1)).status, 'open');
    assert.ok(await wechat.pay(payment));
    await shop.reaches(order, 'paid');
  });

  for (const [what, options] of Object.entries({
    'is a probe': { isProbe: true },
    'is unsigned': { isUnsigned: true },
    'is five minutes old': { age: 300 },
    'names an unknown key': { signer: { ...platform, serial: 'ABCD' } },
  }))
    it(`asks again after a reply that ${what}, also an empty one`, async () => {
      const order = await shop.order();
      wechat.script(order, 'create', (perform) => perform(options));
      wechat.script(order, 'close', (perform) => perform({ answer: [204], ...options }));
      const payment = await shop.startPaying(order, wechat);
      assert.equal(payment.pay_url, wechat.trades.get(payment.id).code_url, 'the repeat killed the first code');
      await shop.cancel(order);
      await shop.reaches(order, 'cancelled');
      assert.deepEqual([wechat.requestsAbout(order, 'create').length, wechat.totals(order).payable], [2, 0]);
    });

  for (const [what, options] of Object.entries({
    'a platform certificate': { signer: platform },
    'the previous APIv3 key': { apiKey: OLD_API_KEY },
    'no associated data': { associated_data: '' },
  }))
    it(`is paid in full, despite a coupon, by a callback with ${what}`, async () => {
      const { order, payment } = await shop.paying(wechat);
      assert.ok(await wechat.pay(payment, options));
      assert.equal((await shop.reaches(order, 'paid')).payments[0].amount, PRICE);
    });

  it("refuses a callback for another app, under another APIv3 key, or with one key's id and another's signature", async () => {
    const { payment } = await shop.paying(wechat);
    for (const options of [
      { appid: 'wx2' },
      { apiKey: 'x'.repeat(32) },
      { signer: { ...wechat.signer, keys: platform.keys } },
    ])
      assert.equal((await wechat.deliver(wechat.claimOfPayment(payment, options))).status, 401);
    assert.equal((await shop.afterCalls('attempt', payment, 1)).status, 'open');
  });

  it('repeats a create after a system error or a rate limit, in either spelling, at each host in turn', async () => {
    const order = await shop.order();
    wechat.script(order, 'create', failing(500, 'SYSTEM_ERROR'));
    wechat.script(order, 'create', failing(403, 'FREQUENCYLIMITED'));
    await shop.startPaying(order, wechat);
    const requests = wechat.requestsAbout(order, 'create');
    assert.deepEqual(
      requests.map(({ headers }) => `https://${headers.host}`),
      [wechat.url, wechat.secondUrl, wechat.url],
    );
    assert.ok(requests[2].at - requests[1].at > 700);
  });

  it('fails a create that is refused, or is not in CNY', async () => {
    const [refused, foreign] = [await shop.order(), await shop.order({ currency: 'HKD' })];
    wechat.script(refused, 'create', failing(403, 'NO_AUTH'));
    for (const order of [refused, foreign])
      assert.match((await shop.tryToPay(order, wechat)).body.detail, /did not open/);
    assert.deepEqual(wechat.requestsAbout(foreign), []);
  });

  it('ends an attempt with its code, after two hours', async () => {
    const { payment } = await shop.paying(wechat, { pay_window: '1d' });
    assert.equal(Math.round((Date.parse(wechat.trades.get(payment.id).time_expire) - Date.now()) / 3600_000), 2);
  });

  it('closes an attempt whose create is delayed, and never gives out its code', async () => {
    const order = await shop.order();
    let land;
    wechat.script(
      order,
      'create',
      (perform) =>
        new Promise((resolve) => {
          land = () => resolve(perform());
        }),
    );
    await shop.tryToPay(order, wechat, 0);
    await eventually('the create is on its way', () => land);
    await shop.cancel(order);
    const { payments } = await shop.reaches(order, 'cancelled');
    await eventually(
      'it is closed',
      async () => (await shop.afterCalls('attempt', payments[0], 2)).status === 'closed',
    );
    land();
    await shop.hurry(order, 'it is checked again', () => wechat.requestsAbout(order, 'query').length > 1);
    assert.equal((await shop.afterCalls('attempt', payments[0], 3)).pay_url, null);
  });

  it('does not take "no such order" as closed once the buyer has a code', async () => {
    const { order, payment } = await shop.paying(wechat);
    for (const operation of ['close', 'query'])
      wechat.script(order, operation, failing(404, 'ORDER_NOT_EXIST'), Infinity);
    await shop.cancel(order);
    assert.equal((await shop.afterCalls('attempt', payment, 3)).status, 'open');
  });

  it('reads the state REFUND as paid', async () => {
    const { order, payment } = await shop.paying(wechat);
    assert.ok(await wechat.pay(payment, { callbacks: 0 }));
    wechat.trades.get(payment.id).trade_state = 'REFUND';
    await shop.hurry(order, 'it is paid', async () => (await shop.read(order)).status === 'paid');
  });

  async function acceptedRefund() {
    const { order } = await shop.paid(wechat);
    const refund = await shop.refund(order, 300);
    const { status, gap } = await shop.gapAfter('refund', refund, wechat, 'refund');
    assert.deepEqual(
      [status, gap >= 60_000],
      ['pending', true],
      'a 200 means only accepted, and the query waits a minute',
    );
    return { order, refund };
  }

  for (const [theirs, ours] of [
    ['SUCCESS', 'succeeded'],
    ['CLOSED', 'failed'],
  ])
    it(`ends a refund by the callback REFUND.${theirs}`, async () => {
      const { refund } = await acceptedRefund();
      await wechat.endRefund(refund.id, theirs);
      assert.equal((await shop.afterCalls('refund', refund, 1)).status, ours);
    });

  it('leaves an abnormal refund to a person, and picks up the outcome', async () => {
    const { order, refund } = await acceptedRefund();
    await wechat.endRefund(refund.id, 'ABNORMAL');
    await shop.exception(order, 'refund_needs_attention');
    wechat.refunds.get(refund.id).status = 'SUCCESS';
    await shop.refundReaches(order, refund, 'succeeded');
  });

  it("leaves a minute between one order's refunds", async () => {
    const { order, refund } = await acceptedRefund();
    const second = await shop.afterCalls('refund', await shop.refund(order, 100), 0);
    assert.ok(Date.parse(second.due_at) - wechat.requestsAbout(refund, 'refund')[0].at > 59_000);
  });

  it('refuses a method that it lacks, and one without what it needs', async () => {
    const order = await shop.order();
    for (const [method, field] of [
      ['page', 'method'],
      ['in_app', 'openid'],
    ])
      assert.equal((await shop.buyerDoes(order, 'payments', { provider: 'wechat', method }, 422)).field, field);
  });

  it('fails a refund only on a signed refusal', async () => {
    const { order } = await shop.paid(wechat);
    for (const [act, status] of [
      [failing(403, 'USER_ACCOUNT_ABNORMAL'), 'failed'],
      [failing(403, 'USER_ACCOUNT_ABNORMAL', { isProbe: true }), 'succeeded'],
      [failing(403, 'USER_ACCOUNT_ABNORMAL', { isUnsigned: true }), 'succeeded'],
      [failing(401, 'SIGN_ERROR'), 'succeeded'],
      [loseReply, 'succeeded'],
    ]) {
      wechat.script(order, 'refund', act);
      await shop.refundReaches(order, await shop.refund(order, 100), status);
    }
    assert.equal(wechat.totals(order).refunded, 400);
  });
});

describe('WeChat Pay without a public key', () => {
  const [fetching, double] = [new ProviderShop(), new WechatDouble()];
  const issuer = { keys: keysOf('authority'), certificate: certify(keysOf('authority'), '/CN=Root') };
  Object.assign(double, {
    signer: platform,
    certificates: [certify(platform.keys, '/CN=Platform', { issuer, serial: platform.serial })],
  });
  before(() => fetching.open([double], () => ({ ORDERLY_WECHAT_PUBLIC_KEY: '', ORDERLY_WECHAT_PUBLIC_KEY_ID: '' })));
  after(() => fetching.close());

  it('is paid under the platform certificate that it fetches', async () => {
    assert.match(await fetching.stack.command('provider', 'check', 'wechat'), /accepts the credentials/);
    assert.equal((await fetching.paid(double)).order.status, 'paid');
  });
});
