// What every provider must do, shown through the real programs.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { eventually } from '../../support/wait.js';
import { AlipayDouble, refusal } from './doubles/alipay.js';
import { chinaTime, sum } from './doubles/double.js';
import { SandboxDriver } from './doubles/sandbox.js';
import { StripeDouble, stripeError } from './doubles/stripe.js';
import { failure, WechatDouble } from './doubles/wechat.js';
import { PRICE, ProviderShop } from './provider-shop.js';

const CONCURRENCY = 8;
const [stripe, alipay, wechat, sandbox] = [
  new StripeDouble(),
  new AlipayDouble(),
  new WechatDouble(),
  new SandboxDriver(),
];
const providers = [stripe, alipay, wechat, sandbox];
const shop = new ProviderShop();
const startedAt = Date.now();

async function expectTotals(provider, order, { payable = 0, charged = 0, refunded = 0 }) {
  assert.deepEqual(await provider.totals(order), { payable, charged, refunded });
}

async function during(provider, faults, action) {
  await provider.setFaults(faults);
  try {
    return await action();
  } finally {
    await provider.setFaults({});
  }
}

function badCallbacks(provider, payment) {
  const claim = (options) => provider.claimOfPayment(payment, options);
  const cheap = provider.claimOfPayment({ ...payment, amount: 1 });
  const altered = provider === alipay ? cheap.body.replace('total_amount=0.01', 'total_amount=12.30') : claim().body;
  return {
    forged: claim({ isForged: true }),
    altered: { ...cheap, body: altered },
    unsigned: { body: claim().body.replace(/&sign=[^&]*/, '') },
    empty: { ...claim(), body: '' },
    ...(provider !== alipay && { stale: claim({ age: 310 }), early: claim({ age: -310 }) }), // Alipay sets no limit
    ...(provider !== sandbox && { "another merchant's": claim({ isForAnotherMerchant: true }) }),
  };
}

function conforms(provider) {
  it('proves its credentials', async () => {
    assert.match(await shop.stack.command('provider', 'check', provider.name), /accepts the credentials/);
  });

  it('is paid once, however often the callback comes', async () => {
    const { order, payment } = await shop.paying(provider);
    assert.equal(payment.action, provider.action);
    assert.deepEqual(await shop.startPaying(order, provider), payment);
    assert.ok(await provider.pay(payment, { callbacks: 10 }));
    const { payments } = await shop.reaches(order, 'paid');
    assert.deepEqual(
      payments.map(({ status, amount }) => [status, amount]),
      [['succeeded', PRICE]],
    );
    await expectTotals(provider, order, { charged: PRICE });
  });

  for (const method of provider.methods)
    it(`is paid by the method ${method}`, async () => {
      const { data } = await shop.send({ as: 'ada', route: 'GET /v1/providers' });
      assert.deepEqual(data.find(({ name }) => name === provider.name).methods, provider.methods);
      const order = await shop.order();
      const request = shop.attempt(order, provider);
      const payment = await shop.send({ ...request, body: { ...request.body, method, openid: 'oBuyer1' } }, 201);
      const action = { qr: 'qr', in_app: 'invoke', app: 'invoke' }[method] ?? 'redirect';
      assert.deepEqual(
        [payment.method, payment.action, Boolean(payment.pay_url)],
        [method, action, action !== 'invoke'],
      );
      assert.ok(await provider.pay(payment));
      await shop.reaches(order, 'paid');
    });

  it('books a refund that was made in its dashboard, beside one of ours', async () => {
    const { order, payment } = await shop.paid(provider);
    await shop.refundReaches(order, await shop.refund(order, 200), 'succeeded');
    await provider.refundInDashboard(payment, 300);
    const { refunds, refundable } = await shop.reaches(order, (it) => it.refunded_total === 500);
    assert.deepEqual([refunds[1].outside, refunds[1].amount, refundable], [true, 300, PRICE - 500]);
  });

  it('finds a payment whose callback is lost, by polling', async () => {
    const { order, payment } = await shop.paying(provider);
    assert.ok(await provider.pay(payment, { callbacks: 0 }));
    await shop.reaches(order, 'paid');
  });

  it('cannot be paid once it is cancelled', async () => {
    const { order, payment } = await shop.paying(provider);
    await shop.cancel(order);
    await shop.reaches(order, 'cancelled');
    assert.equal(await provider.pay(payment), false);
    await expectTotals(provider, order, {});
  });

  it('is closed at the deadline', async () => {
    const { order } = await shop.paying(provider, { pay_window: '3s' });
    assert.equal((await shop.reaches(order, 'cancelled')).cancel_reason, 'timeout');
    await expectTotals(provider, order, {});
  });

  it('is paid when the close finds the money there', async () => {
    const { order, payment } = await shop.paying(provider);
    assert.ok(await provider.pay(payment, { callbacks: 0 }));
    await shop.cancel(order);
    await shop.reaches(order, 'paid');
  });

  it('opens one payable attempt although replies are lost', async () => {
    const order = await shop.order();
    await during(provider, { lose_replies: 1 }, async () => {
      await shop.tryToPay(order, provider, 0);
      await shop.afterCalls('attempt', (await shop.read(order)).payments[0], provider === alipay ? 1 : 2);
    });
    assert.ok(await provider.pay(await shop.startPaying(order, provider)));
    await shop.reaches(order, 'paid');
    await expectTotals(provider, order, { charged: PRICE });
  });

  it('keeps an order while the provider is down, and refunds money that comes after a forced cancel', async () => {
    const { order, payment } = await shop.paying(provider);
    await during(provider, { down: true }, async () => {
      await shop.cancel(order);
      await shop.afterCalls('attempt', payment, 3);
      assert.equal((await shop.read(order)).status, 'paying');
      await shop.staffDo(order, 'cancel', { reason: 'Stuck', force: true });
      assert.ok(await provider.pay(payment));
    });
    const refund = await eventually('a refund begins', async () => (await shop.read(order)).refunds[0]);
    await shop.refundReaches(order, refund, 'succeeded');
    assert.equal((await shop.read(order)).status, 'cancelled');
    await expectTotals(provider, order, { charged: PRICE, refunded: PRICE });
  });

  it('refunds in parts, each once although a reply is lost', async () => {
    const { order } = await shop.paid(provider);
    const first = await during(provider, { lose_replies: 1 }, async () => {
      const refund = await shop.refund(order, 205);
      await shop.afterCalls('refund', refund, 1);
      return refund;
    });
    await shop.refundReaches(order, first, 'succeeded');
    await expectTotals(provider, order, { charged: PRICE, refunded: 205 });
    await shop.refundReaches(order, await shop.refund(order), 'succeeded');
    await shop.reaches(order, 'refunded');
    await expectTotals(provider, order, { charged: PRICE, refunded: PRICE });
  });

  it('sends a refund again that never arrived', async () => {
    const { order } = await shop.paid(provider);
    const refund = await during(provider, { down: true }, async () => {
      const refund = await shop.refund(order, 300);
      await shop.afterCalls('refund', refund, 1);
      return refund;
    });
    await shop.refundReaches(order, refund, 'succeeded');
    await expectTotals(provider, order, { charged: PRICE, refunded: 300 });
  });

  it('is not changed by bad callbacks', async () => {
    const { order, payment } = await shop.paying(provider);
    for (const [what, callback] of Object.entries(badCallbacks(provider, payment)))
      assert.equal((await provider.deliver(callback)).status, 401, what);
    assert.equal(await shop.stack.sql(`SELECT count(*) FROM payment.charge WHERE order_id = ${order.id}`), '0');
    await shop.cancel(order);
    await shop.reaches(order, 'cancelled');
  });
}

describe('providers', () => {
  before(() => shop.open(providers, () => ({ ORDERLY_PROVIDER_CONCURRENCY: String(CONCURRENCY) })));
  after(() => shop.close());

  describe('each', { concurrency: true }, () => {
    for (const provider of providers) describe(provider.name, { concurrency: 1 }, () => conforms(provider));
  });

  describe('bills', () => {
    /** China's day is not UTC's, and either may have turned during the run. */
    const days = () =>
      new Set(
        [startedAt, Date.now()].flatMap((at) =>
          [new Date(at).toISOString(), chinaTime(at)].map((time) => time.slice(0, 10)),
        ),
      );
    const dayInChina = () => chinaTime(wechat.movements[0].at).slice(0, 10);

    async function expectClean() {
      const reports = [];
      for (const day of days()) reports.push(await shop.reconcile(day));
      assert.equal(reports[0].exit, 0, JSON.stringify(reports[0]));
      assert.deepEqual(
        reports.flatMap(({ findings, errors }) => [...findings, ...errors]),
        [],
      );
      const bills = reports.flatMap((report) => report.bills);
      const rowsOf = ({ name }) =>
        sum(
          bills.filter(({ provider }) => provider === name),
          'rows',
        );
      assert.deepEqual(
        [stripe, alipay, wechat].map(rowsOf),
        [stripe.transactions, alipay.movements, wechat.movements].map((it) => it.length),
      );
      assert.ok(rowsOf(sandbox) > 0);
      const totals = bills.filter(({ provider }) => provider === 'stripe').flatMap((bill) => bill.totals);
      assert.deepEqual([sum(totals, 'fees'), sum(totals, 'disputes')], [sum(stripe.transactions, 'fee'), PRICE]);
    }

    it('agree with the records, also after a bounce and in a currency that Stripe counts its own way', async () => {
      const { order } = await shop.paid(stripe, { currency: 'ISK' });
      const refund = await shop.refund(order, 200);
      await shop.refundReaches(order, refund, 'succeeded');
      await stripe.bounce(refund.id);
      await shop.refundReaches(order, refund, 'bounced');
      await stripe.dispute((await shop.paid(stripe)).payment, 'needs_response', 1);
      await expectClean();
    });

    it('are fetched again after a rate limit, an expired link and a damaged file', async () => {
      const damage = async (perform) => ({ status: 200, body: (await perform()).body.subarray(0, -200) });
      stripe.script('bill', 'bill', (perform) => perform());
      stripe.script('bill', 'bill', () => stripeError(429, 'rate_limit'), 4);
      alipay.script('bill', 'download', () => ({ status: 404, body: 'This link has expired.' }));
      wechat.script('bill', 'download', damage);
      await expectClean();
    });

    it('are not taken for empty when they are not ready', async () => {
      wechat.script('bill', 'bill', (perform) => perform({ answer: failure(400, 'STATEMENT_CREATING') }));
      alipay.script('bill', 'bill', (perform) => perform({ answer: refusal('isp.bill_not_exist') }));
      const { exit, findings, errors } = await shop.reconcile(dayInChina());
      assert.deepEqual([exit, findings, errors.length], [2, [], 2]);
      assert.match(errors.join('\n'), /alipay.*\n.*wechat.*not ready/);
    });

    it('show money that never reached the records', async () => {
      for (const double of [alipay, wechat]) {
        const [first] = double.movements;
        const trade = { ...first.trade, out_trade_no: 'P1_1', trade_no: '2026999', transaction_id: '4200999' };
        double.movements.push({ ...first, trade });
      }
      stripe.charge({ amount_total: 100, currency: 'cny', metadata: { attempt: 'P1_1' } });
      const found = [];
      for (const day of days()) found.push(...(await shop.reconcile(day)).findings);
      assert.deepEqual(found.map(({ provider }) => provider).sort(), ['alipay', 'stripe', 'wechat']);
    });
  });

  for (const provider of providers)
    it(`${provider.name} is paid by what the bad callbacks imitate`, async () => {
      const { order, payment } = await shop.paying(provider);
      await provider.notify(provider.claimOfPayment(payment, provider === alipay ? {} : { age: 280 }));
      await shop.reaches(order, 'paid');
    });

  for (const provider of providers)
    it(`${provider.name} is not paid by another amount`, async () => {
      const { order, payment } = await shop.paying(provider);
      await provider.notify(provider.claimOfPayment({ ...payment, amount: PRICE - 1 }));
      assert.equal((await shop.exception(order, 'wrong_amount')).amount, PRICE - 1);
      await shop.reaches(order, 'pending_payment');
    });

  const refuseRefund = new Map([
    [stripe, (isFinal) => () => stripeError(400, isFinal ? 'charge_not_refundable' : 'balance_insufficient')],
    [
      alipay,
      (isFinal) => (perform) =>
        perform({ answer: refusal(isFinal ? 'ACQ.TRADE_HAS_CLOSE' : 'ACQ.SELLER_BALANCE_NOT_ENOUGH') }),
    ],
    [
      wechat,
      (isFinal) => (perform) => perform({ answer: failure(403, isFinal ? 'USER_ACCOUNT_ABNORMAL' : 'NOT_ENOUGH') }),
    ],
  ]);
  for (const [provider, refuse] of refuseRefund) {
    it(`${provider.name} fails a refund for good, and a retry replaces it once`, async () => {
      const { order } = await shop.paid(provider);
      provider.script(order, 'refund', refuse(true));
      const failed = await shop.refund(order, 300);
      await shop.refundReaches(order, failed, 'failed');
      const retry = () => shop.staffDo(order, `refunds/${failed.id}/retry`, {});
      const [again, repeat] = [await retry(), await retry()];
      assert.deepEqual([again.id === failed.id, repeat.id], [false, again.id]);
      await shop.refundReaches(order, again, 'succeeded');
      await expectTotals(provider, order, { charged: PRICE, refunded: 300 });
    });

    it(`${provider.name} holds a refund while the balance is short, and pays it under the same id`, async () => {
      const { order } = await shop.paid(provider);
      provider.script(order, 'refund', refuse(false));
      const held = await shop.refund(order, 300);
      await shop.exception(order, 'refund_needs_attention');
      await shop.refundReaches(order, held, 'succeeded');
      assert.deepEqual(
        (await shop.exceptionsOf(order)).map(({ status }) => status),
        ['resolved'],
      );
      await expectTotals(provider, order, { charged: PRICE, refunded: 300 });
    });
  }

  it('a slow one gets only its allowance of calls, and delays no other', async () => {
    const stuck = await Promise.all(Array.from({ length: CONCURRENCY + 2 }, () => shop.order()));
    await during(stripe, { latency_ms: Infinity }, async () => {
      for (const order of stuck) await shop.tryToPay(order, stripe, 0);
      const creates = () => stuck.flatMap((order) => stripe.requestsAbout(order, 'create')).length;
      await eventually('its allowance is used up', () => creates() >= CONCURRENCY / 2);
      await Promise.all([alipay, wechat, sandbox].map((provider) => shop.paid(provider)));
      assert.equal(creates(), CONCURRENCY / 2);
    });
    for (const order of stuck) await shop.startPaying(order, stripe);
  });
});
