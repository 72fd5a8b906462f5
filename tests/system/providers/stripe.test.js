// What is particular to Stripe.
import assert from 'node:assert/strict';
import { globalAgent } from 'node:https';
import { after, before, describe, it } from 'node:test';
import Stripe from 'stripe';
import { eventually } from '../../support/wait.js';
import { loseReply, unixNow } from './doubles/double.js';
import { StripeDouble, stripeError } from './doubles/stripe.js';
import { PRICE, ProviderShop, RETURN_URL, TITLE } from './provider-shop.js';

const OLD_SECRET = 'whsec_TheOneBeforeTheRoll';
const stripe = new StripeDouble();
const shop = new ProviderShop();

const formOf = ({ body }) => Object.fromEntries(new URLSearchParams(body));
const keysUsed = (order, operation) =>
  new Set(stripe.requestsAbout(order, operation).map(({ headers }) => headers['idempotency-key']));
const apiError = (shouldRetry) => stripeError(500, undefined, { type: 'api_error', shouldRetry });

describe('Stripe', () => {
  before(() =>
    shop.open([stripe], () => ({
      ORDERLY_STRIPE_WEBHOOK_SECRET: `${stripe.secret}, ${OLD_SECRET}`,
      ORDERLY_STRIPE_METHODS: 'card, link',
    })),
  );
  after(() => shop.close());

  it("creates a session as Stripe's own library does", async () => {
    const order = await shop.order();
    const request = shop.attempt(order, stripe);
    const payment = await shop.send({
      ...request,
      body: { ...request.body, email: 'ada@example.com', locale: 'zh-Hans' },
    });
    const reference = await new StripeDouble().start();
    const client = new Stripe(reference.key, {
      host: '127.0.0.1',
      port: new URL(reference.url).port,
      httpAgent: globalAgent,
    });
    const ours = formOf(stripe.requestsAbout(order, 'create')[0]);
    await client.checkout.sessions
      .create({
        mode: 'payment',
        success_url: RETURN_URL,
        cancel_url: RETURN_URL,
        line_items: [
          { quantity: 1, price_data: { currency: 'cny', unit_amount: PRICE, product_data: { name: TITLE } } },
        ],
        client_reference_id: payment.id,
        metadata: { attempt: payment.id },
        payment_intent_data: { metadata: { attempt: payment.id } },
        expires_at: Number(ours.expires_at),
        customer_email: 'ada@example.com',
        locale: 'zh',
        allowed_payment_method_types: ['card', 'link'],
        adaptive_pricing: { enabled: false },
      })
      .finally(() => reference.stop());
    assert.deepEqual(ours, formOf(reference.requests[0]));
    assert.ok(ours.expires_at - unixNow() > 55 * 60, 'a late repeat must still clear the 30 minutes');
  });

  it('keeps a session within a day when the pay window is longer', async () => {
    const { order } = await shop.paying(stripe, { pay_window: '7d' });
    assert.equal(Math.round((formOf(stripe.requestsAbout(order, 'create')[0]).expires_at - unixNow()) / 3600), 23);
  });

  for (const [currency, price, theirs, part, theirPart] of [
    ['JPY', 500, 500, 100, 100],
    ['ISK', 500, 50000, 100, 10000],
    ['MGA', 50000, 500, 10000, 100],
    ['HUF', 50050, 50050, 150, 150],
    ['KWD', 1230, 1230, 230, 230],
  ])
    it(`counts ${currency} in Stripe's unit, there and back`, async () => {
      const { order } = await shop.paid(stripe, { currency, price });
      await shop.refundReaches(order, await shop.refund(order, part), 'succeeded');
      assert.deepEqual(stripe.totals(order), { payable: 0, charged: theirs, refunded: theirPart });
    });

  for (const [currency, price, requests] of [
    ['KWD', 1234, 0],
    ['MGA', 50050, 0],
    ['UGX', 5000, 0],
    ['BHD', 1230, 0],
    ['USD', 49, 1],
  ])
    it(`fails an attempt for ${price} ${currency} at once`, async () => {
      const order = await shop.order({ currency, price });
      assert.match((await shop.tryToPay(order, stripe)).body.detail, /did not open/);
      assert.equal(stripe.requestsAbout(order).length, requests);
    });

  for (const [shouldRetry, tries] of [
    ['false', 1],
    [undefined, 4],
  ])
    it(`gives up a create whose 500 is replayed (Stripe-Should-Retry: ${shouldRetry}), and the next attempt works`, async () => {
      const order = await shop.order();
      stripe.script(order, 'create', (perform) => perform(() => apiError(shouldRetry)));
      assert.match((await shop.tryToPay(order, stripe)).body.detail, /did not open/);
      assert.deepEqual([stripe.requestsAbout(order, 'create').length, keysUsed(order, 'create').size], [tries, 1]);
      assert.ok(await stripe.pay(await shop.startPaying(order, stripe)));
      await shop.reaches(order, 'paid');
    });

  it('repeats a create under its key after a 409, and whenever Stripe says to', async () => {
    const order = await shop.order();
    stripe.script(order, 'create', () => stripeError(409, 'idempotency_key_in_use', { type: 'idempotency_error' }));
    stripe.script(order, 'create', () => stripeError(400, 'lock_timeout', { shouldRetry: 'true' }));
    await shop.startPaying(order, stripe);
    assert.deepEqual([stripe.requestsAbout(order, 'create').length, keysUsed(order, 'create').size], [3, 1]);
  });

  for (const [what, limit, pause] of [
    ['429 with Retry-After', { ...stripeError(429, 'rate_limit'), headers: { 'Retry-After': '1' } }, 1500],
    ['400 rate_limit', stripeError(400, 'rate_limit'), 500],
  ])
    it(`pauses every create after a ${what}`, async () => {
      const [first, second] = [await shop.order(), await shop.order()];
      stripe.script(first, 'create', () => limit);
      await shop.tryToPay(first, stripe, 0);
      await shop.afterCalls('attempt', (await shop.read(first)).payments[0], 1);
      await Promise.all([first, second].map((order) => shop.startPaying(order, stripe)));
      const [limited, repeated] = stripe.requestsAbout(first, 'create');
      assert.ok(Math.min(repeated.at, stripe.requestsAbout(second, 'create')[0].at) - limited.at > pause);
    });

  it('makes no session for an attempt that only ever got 429', async () => {
    const order = await shop.order();
    stripe.script(order, 'create', () => stripeError(429, 'rate_limit'));
    await shop.tryToPay(order, stripe, 0);
    const [attempt] = (await shop.read(order)).payments;
    await shop.afterCalls('attempt', attempt, 1);
    await shop.cancel(order);
    await eventually('it is closed', async () => (await shop.afterCalls('attempt', attempt, 1)).status === 'closed');
    assert.equal(stripe.sessionOf(order), undefined);
  });

  it('sends a buyer without a return_url back to the shop', async () => {
    const order = await shop.order();
    await shop.buyerDoes(order, 'payments', { provider: 'stripe' }, 201);
    assert.equal(formOf(stripe.requestsAbout(order, 'create')[0]).success_url, 'http://127.0.0.1/');
  });

  it('fails the check of a key that cannot create a session', async () => {
    stripe.mayCreateSessions = false;
    await assert.rejects(shop.stack.command('provider', 'check', 'stripe'), ({ stderr }) =>
      /may not create/.test(stderr),
    );
    stripe.mayCreateSessions = true;
  });

  it('holds an order for a dispute but not for a warning, whatever order the events come in', async () => {
    const { order, payment } = await shop.paid(stripe);
    const warning = { id: 'issfr_1', payment_intent: stripe.sessionOf(order).payment_intent, fraud_type: 'misc' };
    await stripe.notify(stripe.event('radar.early_fraud_warning.created', warning));
    await shop.exception(order, 'fraud_warning');
    await shop.staffDo(order, 'prepare', {});
    await stripe.dispute(payment, 'under_review', 20);
    await shop.reaches(order, ({ disputes }) => disputes.length === 2);
    await assert.rejects(shop.ship(order), /disputed/);
    await stripe.dispute(payment, 'won', 30);
    await stripe.dispute(payment, 'needs_response', 10);
    assert.equal(await shop.stack.sql(`SELECT status FROM payment.dispute WHERE id = 'du_${payment.id}'`), 'won');
    await shop.reaches(order, ({ disputes }) => disputes[1].status === 'won');
    await shop.ship(order);
  });

  it('finds and expires a session whose create was never answered', async () => {
    const order = await shop.order();
    let isLosing = true;
    stripe.script(order, 'create', (perform) => (isLosing ? loseReply(perform) : perform()), Infinity);
    await shop.tryToPay(order, stripe, 0);
    await eventually('the session exists', () => stripe.sessionOf(order));
    await shop.cancel(order);
    await eventually('the close is asked for', () =>
      shop.stack.sql(`SELECT close_requested_at FROM payment.attempt WHERE order_id = ${order.id}`),
    );
    isLosing = false;
    await shop.reaches(order, 'cancelled');
    await eventually('the session has expired', () => stripe.sessionOf(order).status === 'expired');
    assert.equal(stripe.totals(order).payable, 0);
  });

  it('looks at the session when a second expire fails', async () => {
    const { order } = await shop.paying(stripe);
    stripe.script(order, 'close', loseReply);
    stripe.script(order, 'query', loseReply);
    await shop.cancel(order);
    await shop.reaches(order, 'cancelled');
    assert.equal(stripe.requestsAbout(order, 'close').length, 2);
  });

  for (const [outcome, status] of [
    ['succeeded', 'paid'],
    ['failed', 'cancelled'],
  ])
    it(`waits for a session that is complete but unpaid, until it has ${outcome}`, async () => {
      const { order, payment } = await shop.paying(stripe);
      const session = Object.assign(stripe.sessionOf(order), { status: 'complete', url: null });
      await stripe.notify(stripe.event('checkout.session.completed', session));
      await shop.cancel(order);
      assert.equal((await shop.afterCalls('attempt', payment, 3)).status, 'open');
      if (outcome === 'succeeded') stripe.charge(session);
      await stripe.notify(stripe.event(`checkout.session.async_payment_${outcome}`, session));
      await shop.reaches(order, status);
    });

  it('takes one charge from two events, and nothing from an older one after them', async () => {
    const { order, payment } = await shop.paid(stripe);
    const session = stripe.sessionOf(order);
    await stripe.notify(stripe.event('checkout.session.async_payment_succeeded', session));
    await stripe.notify(
      stripe.event('checkout.session.expired', { ...session, status: 'expired', payment_status: 'unpaid' }),
    );
    assert.equal((await shop.afterCalls('attempt', payment, 1)).status, 'paid');
    assert.equal(
      await shop.stack.sql(`SELECT reference FROM payment.charge WHERE order_id = ${order.id}`),
      session.payment_intent,
    );
  });

  it('accepts either secret during a roll, among other signatures', async () => {
    const { order, payment } = await shop.paying(stripe);
    const { headers, body } = stripe.claimOfPayment(payment, { secret: OLD_SECRET });
    const header = `${headers['Stripe-Signature'].replace(',', `,v1=${'0'.repeat(64)},`)},v0=abc`;
    Stripe.webhooks.constructEvent(body, header, OLD_SECRET);
    assert.equal(
      (await stripe.deliver({ headers: { 'Stripe-Signature': header.replaceAll('v1', 'v0') }, body })).status,
      401,
    );
    await stripe.notify({ headers: { 'Stripe-Signature': header }, body });
    await shop.reaches(order, 'paid');
  });

  it('is not paid by another mode, by a session that it did not make, or by another amount', async () => {
    const { order, payment } = await shop.paying(stripe);
    assert.equal((await stripe.deliver(stripe.claimOfPayment(payment, { livemode: true }))).status, 401);
    const byLink = { ...JSON.parse(stripe.claimOfPayment(payment).body).data.object, metadata: {} };
    await stripe.notify(stripe.event('checkout.session.completed', byLink));
    await stripe.notify(stripe.event('customer.created', { id: 'cus_1' }));
    assert.equal((await shop.afterCalls('attempt', payment, 1)).status, 'open');
    await stripe.notify(stripe.claimOfPayment({ ...payment, amount: PRICE - 1 }));
    await shop.exception(order, 'wrong_amount');
    await shop.reaches(order, 'pending_payment');
  });

  it('keeps the key of a refund whose 500 is replayed, tells operators, and pays once the key is forgotten', async () => {
    const { order } = await shop.paid(stripe);
    stripe.script(order, 'refund', (perform) => perform(() => apiError('false')));
    const refund = await shop.refund(order, 300);
    assert.match((await shop.exception(order, 'refund_needs_attention')).detail, /repeats that failure/);
    await shop.hurry(order, 'it is sent again', () => stripe.requestsAbout(order, 'refund').length > 1);
    assert.equal(stripe.totals(order).refunded, 0);
    stripe.replies.delete(refund.id);
    await shop.refundReaches(order, refund, 'succeeded');
    assert.deepEqual([keysUsed(order, 'refund').size, stripe.totals(order).refunded], [1, 300]);
  });

  it('finds a refund on a later page rather than trust a key that may be forgotten', async () => {
    const { order } = await shop.paid(stripe);
    stripe.script(order, 'refund', async (perform) => {
      const made = JSON.parse((await perform()).body);
      stripe.replies.delete(made.metadata.refund);
      for (let i = 0; i < stripe.pageSize; i++)
        stripe.refunds.unshift({ ...made, id: `re_${i}`, status: 'failed', metadata: {} });
      return apiError();
    });
    await shop.refundReaches(order, await shop.refund(order, 300), 'succeeded');
    assert.deepEqual([stripe.requestsAbout(order, 'refund').length, stripe.totals(order).refunded], [1, 300]);
  });

  it('does not pay a refund again that a restored database repeats', async () => {
    const { order } = await shop.paid(stripe);
    const { payment_intent, currency } = stripe.sessionOf(order);
    const metadata = { refund: `R${order.id}_1` };
    stripe.refunds.unshift({ id: 're_old', amount: 300, currency, metadata, payment_intent, status: 'succeeded' });
    await shop.refundReaches(order, await shop.refund(order, 300), 'succeeded');
    assert.equal(stripe.totals(order).refunded, 300);
  });

  it('tells operators of a refund that bounces after it succeeded', async () => {
    const { order } = await shop.paid(stripe);
    const refund = await shop.refund(order, 300);
    await shop.refundReaches(order, refund, 'succeeded');
    await stripe.bounce(refund.id);
    assert.match((await shop.exception(order, 'refund_bounced')).detail, /expired_or_canceled_card/);
    await shop.refundReaches(order, refund, 'bounced');
  });

  for (const [what, change] of [
    ['requires action', { status: 'requires_action' }],
    ['waits for funds', { status: 'pending', pending_reason: 'insufficient_funds' }],
    ['has another amount', { amount: 299 }],
  ])
    it(`leaves a refund that ${what} to a person`, async () => {
      const { order } = await shop.paid(stripe);
      stripe.script(order, 'refund', async (perform) => ({
        status: 200,
        body: JSON.stringify({ ...JSON.parse((await perform()).body), ...change }),
      }));
      await shop.refund(order, 300);
      await shop.exception(order, 'refund_needs_attention');
      assert.equal((await shop.read(order)).refunds[0].status, 'pending');
    });

  it('fails a refund that Stripe refuses, but not one that met a revoked key', async () => {
    const { order } = await shop.paid(stripe);
    stripe.script(order, 'refund', () => stripeError(400, 'charge_disputed'));
    await shop.refundReaches(order, await shop.refund(order, 300), 'failed');
    stripe.script(order, 'refund', () => stripeError(401));
    await shop.refundReaches(order, await shop.refund(order, 300), 'succeeded');
  });
});
