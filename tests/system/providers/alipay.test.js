// What is particular to Alipay: by page pay with keys, and by QR code with certificates.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { AlipayDouble, refusal } from './doubles/alipay.js';
import { chinaTime, loseReply } from './doubles/double.js';
import { bare, keysOf } from './doubles/keys.js';
import { PRICE, ProviderShop, RETURN_URL } from './provider-shop.js';

function tradesThatDoNotExistYet(shop, alipay) {
  async function cancelledBeforeTheVisit() {
    const order = await shop.order();
    const payment = await shop.startPaying(order, alipay);
    await shop.cancel(order);
    assert.ok((await shop.gapAfter('attempt', payment, alipay, 'close')).gap >= 10_000);
    await shop.hurry(order, 'the close is repeated', () => alipay.requestsAbout(order, 'close').length > 1);
    assert.equal((await shop.read(order)).status, 'paying');
    return { order, payment };
  }

  it('keeps an order whose trade does not exist yet, since it can still be paid', async () => {
    const { order, payment } = await cancelledBeforeTheVisit();
    assert.ok(await alipay.pay(payment));
    await shop.reaches(order, 'paid');
  });

  it('closes that trade once it comes to exist', async () => {
    const { order, payment } = await cancelledBeforeTheVisit();
    await alipay.visit(payment);
    await shop.hurry(order, 'it is cancelled', async () => (await shop.read(order)).status === 'cancelled');
    assert.equal(await alipay.pay(payment), false);
  });

  it('counts it as closed only a margin after its deadline, and still watches it', async () => {
    const { order, payment } = await cancelledBeforeTheVisit();
    const expiredFor = async (time) => {
      const { calls } = await shop.afterCalls('attempt', payment, 1);
      await shop.stack.sql(`UPDATE payment.attempt SET called_at = now() - interval '1 hour', due_at = now(),
                      expires_at = now() - interval '${time}' WHERE id = '${payment.id}'`);
      return shop.afterCalls('attempt', payment, calls + 1);
    };
    assert.equal((await expiredFor('1 s')).status, 'open');
    await expiredFor('31 s');
    await shop.reaches(order, 'cancelled');
    assert.ok(await alipay.pay(payment, { callbacks: 0 })); // as if Alipay's clock were far behind
    await shop.hurry(order, 'the money is returned', () => alipay.totals(order).refunded === PRICE);
  });

  it('takes nothing but CNY', async () => {
    const order = await shop.order({ currency: 'USD' });
    assert.match((await shop.tryToPay(order, alipay)).body.detail, /did not open/);
    assert.deepEqual(alipay.requestsAbout(order), []);
  });
}

describe('Alipay', { concurrency: true }, () => {
  describe('by page pay, with two trusted keys', { concurrency: 1 }, () => {
    const [shop, alipay] = [new ProviderShop(), new AlipayDouble()];
    const trusted = () => ['next', 'provider'].map((name) => bare(keysOf(name).publicKey)).join();
    before(() => shop.open([alipay], () => ({ ORDERLY_ALIPAY_PUBLIC_KEY: trusted() })));
    after(() => shop.close());

    tradesThatDoNotExistYet(shop, alipay);

    it("makes the link that Alipay's own library makes, without a call", async () => {
      const order = await shop.order();
      const payment = await shop.startPaying(order, alipay);
      const ours = new URL(payment.pay_url).searchParams;
      const theirs = alipay.merchant.pageExecute('alipay.trade.page.pay', 'GET', {
        timestamp: ours.get('timestamp'),
        notifyUrl: alipay.callbackUrl,
        returnUrl: RETURN_URL,
        bizContent: {
          out_trade_no: payment.id,
          total_amount: '12.30',
          subject: '茶杯  A B  50% off  1+1 2   more',
          time_expire: chinaTime(Date.parse(order.expires_at)),
          product_code: 'FAST_INSTANT_TRADE_PAY',
        },
      });
      const apartFromTheLibrarysName = (query) => ({ ...Object.fromEntries(query), alipay_sdk: '', sign: '' });
      assert.deepEqual(apartFromTheLibrarysName(ours), apartFromTheLibrarysName(new URL(theirs).searchParams));
      assert.deepEqual(alipay.requestsAbout(order), []);
      await alipay.visit(payment); // which verifies the signature
    });

    for (const [title, subject] of [
      ['茶'.repeat(200), /^茶{42}$/],
      ['/=&', /^P\d+_1$/],
    ])
      it(`makes a subject of the title ${title.slice(0, 3)}`, async () => {
        const { payment } = await shop.paying(alipay, { title });
        assert.match(alipay.trades.get(payment.id).subject, subject);
      });

    for (const [what, changes] of Object.entries({
      'an empty value that is not signed': { body: '' },
      'an empty value that is signed': { body: '', signsEmpty: true },
      'fields that are new, with escapes of their own': { Zeta: '100%25 + a&b=c', a_new_one: '%' },
      'the second trusted key': { keys: keysOf('next') },
      'the status TRADE_FINISHED': { trade_status: 'TRADE_FINISHED' },
      'an amount with one decimal': { total_amount: '12.3' },
    }))
      it(`is paid by a notice with ${what}`, async () => {
        const { order, payment } = await shop.paying(alipay);
        await alipay.notify(alipay.claimOfPayment(payment, changes));
        await shop.reaches(order, 'paid');
      });

    it('is paid by a notice in GBK', async () => {
      const { order, payment } = await shop.paying(alipay);
      await alipay.notify(alipay.noticeInGbk(payment));
      await shop.reaches(order, 'paid');
    });

    it("makes the order string for an app that Alipay's own library makes", async () => {
      const order = await shop.order({ title: 'Tea' });
      const payment = await shop.buyerDoes(order, 'payments', { provider: 'alipay', method: 'app' });
      const ours = new URLSearchParams(payment.parameters.order_string);
      const bizContent = {
        out_trade_no: payment.id,
        total_amount: '12.30',
        subject: 'Tea',
        time_expire: chinaTime(Date.parse(order.expires_at)),
        product_code: 'QUICK_MSECURITY_PAY',
      };
      const theirs = alipay.merchant.sdkExecute('alipay.trade.app.pay', {
        timestamp: ours.get('timestamp'),
        notifyUrl: alipay.callbackUrl,
        bizContent,
      });
      const unsigned = (query) => ({ ...Object.fromEntries(query), alipay_sdk: '', sign: '' });
      assert.deepEqual(unsigned(ours), unsigned(new URLSearchParams(theirs)));
    });

    it('is not paid by the notice of a refund that has a paid status', async () => {
      const { payment } = await shop.paying(alipay);
      for (const mark of [{ out_biz_no: 'R1' }, { gmt_refund: '2026-03-01 19:40:09.123' }, { refund_fee: '5.00' }])
        await alipay.notify(alipay.claimOfPayment(payment, mark));
      assert.equal((await shop.afterCalls('attempt', payment, 1)).status, 'open');
    });

    it("refuses another application's notice, and one that cannot be read", async () => {
      const { payment } = await shop.paying(alipay);
      const statusOf = async (notice) => (await alipay.deliver(notice)).status;
      const good = alipay.claimOfPayment(payment);
      assert.equal(await statusOf(alipay.claimOfPayment(payment, { app_id: '2021000000000002' })), 401);
      for (const more of ['&x=%00', '&x=%ff', '&x=%', '&total_amount=99.00', '&x'])
        assert.equal(await statusOf({ body: good.body + more }), 401, more);
      for (const total_amount of ['12.301', '-12.30', '1e3', '0.00'])
        assert.equal(await statusOf(alipay.claimOfPayment(payment, { total_amount })), 422, total_amount);
      assert.equal((await shop.afterCalls('attempt', payment, 1)).status, 'open');
    });

    it('stays paid when a full refund closes the trade', async () => {
      const { order, payment } = await shop.paid(alipay);
      await shop.refundReaches(order, await shop.refund(order), 'succeeded');
      await alipay.notify(alipay.notice(alipay.trades.get(payment.id)));
      await shop.hurry(order, 'it is queried', () => alipay.requestsAbout(order, 'query').length > 0);
      assert.equal(alipay.trades.get(payment.id).trade_status, 'TRADE_CLOSED');
      assert.equal((await shop.afterCalls('attempt', payment, 2)).status, 'paid');
    });

    for (const [what, options] of Object.entries({
      unsigned: { keys: null },
      'signed by a stranger': { keys: keysOf('merchant') },
      'about another trade': { change: { out_trade_no: 'P1_1' } },
    }))
      it(`believes no answer that is ${what}`, async () => {
        const { order, payment } = await shop.paying(alipay);
        const answer = {
          code: '10000',
          out_trade_no: payment.id,
          trade_no: '1',
          total_amount: '12.30',
          trade_status: 'TRADE_SUCCESS',
        };
        for (const operation of ['close', 'query'])
          alipay.script(order, operation, (perform) => perform({ answer, ...options }), Infinity);
        await shop.cancel(order);
        assert.equal((await shop.afterCalls('attempt', payment, 3)).status, 'open');
      });

    it('waits 10 s after an unclear refund before it asks', async () => {
      const { order } = await shop.paid(alipay);
      for (const act of [loseReply, (perform) => perform({ change: { fund_change: 'N' } })]) {
        alipay.script(order, 'refund', act);
        const refund = await shop.refund(order, 100);
        const { status, gap } = await shop.gapAfter('refund', refund, alipay, 'refund');
        assert.deepEqual([status, gap >= 10_000], ['pending', true]);
        await shop.refundReaches(order, refund, 'succeeded');
      }
      assert.deepEqual([alipay.requestsAbout(order, 'refund').length, alipay.totals(order).refunded], [2, 200]);
    });

    it('sends a refund again after a system error, and fails one that cannot be partial', async () => {
      const { order } = await shop.paid(alipay);
      for (const [answer, status] of [
        [refusal('ACQ.SYSTEM_ERROR'), 'succeeded'],
        [refusal('isp.unknow-error', '20000'), 'succeeded'],
        [refusal('ACQ.NOT_ALLOW_PARTIAL_REFUND'), 'failed'],
      ]) {
        alipay.script(order, 'refund', (perform) => perform({ answer }));
        await shop.refundReaches(order, await shop.refund(order, 100), status);
      }
      assert.equal(alipay.totals(order).refunded, 200);
    });

    it('leaves a refund whose id Alipay knows with another amount to a person', async () => {
      const { order } = await shop.paid(alipay);
      alipay.script(order, 'refund', (perform) => perform({ answer: refusal('ACQ.DISCORDANT_REPEAT_REQUEST') }));
      await shop.refund(order, 100);
      assert.match((await shop.exception(order, 'refund_needs_attention')).detail, /DISCORDANT/);
    });
  });

  describe('by QR code, with certificates', { concurrency: 1 }, () => {
    const [shop, alipay] = [new ProviderShop(), new AlipayDouble({ action: 'qr', usesCertificates: true })];
    before(() => shop.open([alipay]));
    after(() => shop.close());

    tradesThatDoNotExistYet(shop, alipay);

    it('repeats a create unchanged after a lost reply, a system error and a rate limit', async () => {
      const order = await shop.order();
      alipay.script(order, 'create', loseReply);
      for (const answer of [refusal('ACQ.SYSTEM_ERROR'), refusal('isv.app-call-limited', '40005')])
        alipay.script(order, 'create', (perform) => perform({ answer }));
      const payment = await shop.startPaying(order, alipay);
      const [, , limited, last] = alipay.requestsAbout(order, 'create');
      assert.ok(last.at - limited.at > 700);
      assert.equal(payment.action, 'qr');
      assert.ok(await alipay.pay(payment));
      await shop.reaches(order, 'paid');
    });

    it('fails a create that Alipay refuses', async () => {
      const order = await shop.order();
      alipay.script(order, 'create', (perform) => perform({ answer: refusal('ACQ.ACCESS_FORBIDDEN') }));
      assert.match((await shop.tryToPay(order, alipay)).body.detail, /did not open/);
    });

    it('ends an attempt with its code, after two hours', async () => {
      const { payment } = await shop.paying(alipay, { pay_window: '1d' });
      assert.ok(alipay.trades.get(payment.id).time_expire <= chinaTime(Date.now() + 2 * 3600_000));
    });

    it("does not trust the authority in Alipay's chain to sign notices", async () => {
      const { payment } = await shop.paying(alipay);
      assert.equal((await alipay.deliver(alipay.claimOfPayment(payment, { keys: keysOf('authority') }))).status, 401);
    });

    it('pays two refunds of one trade, of which Alipay takes one in three seconds', async () => {
      const { order } = await shop.paid(alipay);
      alipay.spacesRefunds = true;
      const refunds = [await shop.refund(order, 100), await shop.refund(order, 200)];
      for (const refund of refunds) await shop.afterCalls('refund', refund, 1);
      assert.ok(alipay.totals(order).refunded < 300);
      alipay.spacesRefunds = false;
      for (const refund of refunds) await shop.refundReaches(order, refund, 'succeeded');
      assert.equal(alipay.totals(order).refunded, 300);
    });
  });
});
