// Stripe's Checkout Sessions, refunds, idempotency keys, events and balance transactions.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import Stripe from 'stripe';
import { Double, sum, unixNow } from './double.js';
import { serverIdentity } from './keys.js';

const VERSION = '2026-12-16.endive';
const newId = (prefix) => `${prefix}_${randomBytes(12).toString('hex')}`;
const json = (body, status = 200, headers = {}) => ({ status, headers, body: JSON.stringify(body, null, 2) });

export const stripeError = (status, code, { type = 'invalid_request_error', shouldRetry } = {}) =>
  json({ error: { type, code, message: 'No.' } }, status, shouldRetry ? { 'Stripe-Should-Retry': shouldRetry } : {});

export class StripeDouble extends Double {
  name = 'stripe';
  action = 'redirect';
  methods = ['page', 'mobile_web'];
  mayCreateSessions = true;
  key = newId('sk_test');
  secret = newId('whsec');
  sessions = [];
  refunds = [];
  transactions = [];
  /** The first reply under each idempotency key. */
  replies = new Map();
  /** Far below the real 100, so that every list has several pages. */
  pageSize = 3;

  get settings() {
    return {
      ORDERLY_STRIPE_SECRET_KEY: this.key,
      ORDERLY_STRIPE_WEBHOOK_SECRET: this.secret,
      ORDERLY_STRIPE_API_URL: this.url,
      ORDERLY_PROVIDER_CA_FILE: serverIdentity().caFile,
    };
  }

  isAcknowledgement = ({ status }) => status >= 200 && status < 300;

  route({ method, url, headers, body }) {
    const form = Object.fromEntries(method === 'POST' ? new URLSearchParams(body) : url.searchParams);
    const [operation, id, work] = this.#find(`${method} ${url.pathname}`, form);
    const perform = (instead = work) => {
      if (headers.authorization !== `Bearer ${this.key}`) return stripeError(401);
      assert.equal(headers['stripe-version'], VERSION);
      if (method === 'POST') assert.equal(headers['content-type'], 'application/x-www-form-urlencoded');
      return this.#once(headers['idempotency-key'], body, instead);
    };
    return { operation, id: id ?? '', perform };
  }

  #find(route, form) {
    const session = this.sessions.find(({ id }) => route.includes(id));
    const paid = this.sessions.find((it) => it.payment_intent && it.payment_intent === form.payment_intent);
    const routes = {
      'POST /v1/checkout/sessions': ['create', form['metadata[attempt]'], () => this.#create(form)],
      'GET /v1/checkout/sessions/ID': ['query', session?.metadata.attempt, () => json(session)],
      'POST /v1/checkout/sessions/ID/expire': ['close', session?.metadata.attempt, () => this.#expire(session)],
      'POST /v1/refunds': ['refund', form['metadata[refund]'], () => this.#refund(paid, form)],
      'GET /v1/refunds': ['query refund', paid?.metadata.attempt, () => this.#listRefunds(form)],
      'GET /v1/balance_transactions': ['bill', 'bill', () => this.#listTransactions(form)],
    };
    return routes[session ? route.replace(session.id, 'ID') : route] ?? assert.fail(`no route ${route}`);
  }

  #once(key, body, work) {
    if (!key) return work();
    const first = this.replies.get(key);
    if (first) assert.equal(body, first.request, 'other parameters under one idempotency key');
    const reply = first?.reply ?? work();
    if (reply.status !== 400) this.replies.set(key, { request: body, reply });
    return reply;
  }

  #create(form) {
    if (!this.mayCreateSessions) return stripeError(403);
    if (!form.mode || !form.success_url) return stripeError(400, 'parameter_missing');
    const price = (key) => form[`line_items[0][price_data]${key}`];
    const lasts = form.expires_at - unixNow();
    assert.ok(lasts >= 30 * 60 && lasts <= 24 * 3600, 'expires_at must be from 30 minutes to 24 hours ahead');
    assert.ok(price('[product_data][name]') && !Object.values(form).includes(''));
    if (price('[unit_amount]') < 50) return stripeError(400, 'amount_too_small');
    const id = newId('cs_test');
    this.sessions.push({
      id,
      object: 'checkout.session',
      amount_total: Number(price('[unit_amount]')),
      currency: price('[currency]'),
      client_reference_id: form.client_reference_id,
      metadata: { attempt: form['metadata[attempt]'] },
      payment_intent: null,
      payment_status: 'unpaid',
      status: 'open',
      url: `${this.url}/c/pay/${id}#fidkdWxOYHwnPyd1%2F`,
    });
    return json(this.sessions.at(-1));
  }

  #expire(session) {
    if (session.status !== 'open') return stripeError(400);
    return json(Object.assign(session, { status: 'expired', url: null }));
  }

  #book(category, source, amount) {
    const fee = category === 'charge' ? 30 : 0;
    this.transactions.unshift({
      id: newId('txn'),
      object: 'balance_transaction',
      amount: amount * 2, // the account settles in another currency
      currency: 'hkd',
      fee,
      net: amount * 2 - fee,
      created: unixNow(),
      reporting_category: category,
      type: category,
      source,
    });
  }

  #refundsOf(session) {
    return this.refunds.filter((it) => it.payment_intent === session.payment_intent && it.status !== 'failed');
  }

  #refund(session, form) {
    const amount = Number(form.amount);
    if (sum(this.#refundsOf(session)) + amount > session.amount_total) return stripeError(400, 'amount_too_large');
    const { payment_intent, currency } = session;
    const metadata = { refund: form['metadata[refund]'] };
    const refund = {
      id: newId('re'),
      object: 'refund',
      amount,
      currency,
      metadata,
      payment_intent,
      status: 'succeeded',
    };
    this.refunds.unshift(refund);
    this.#book('refund', refund, -amount);
    return json(refund);
  }

  #page(all, { starting_after, limit = 10 }) {
    const rest = all.slice(all.findIndex(({ id }) => id === starting_after) + 1);
    const data = rest.slice(0, Math.min(limit, this.pageSize));
    return json({ object: 'list', data, has_more: rest.length > data.length });
  }

  #listRefunds(form) {
    return this.#page(
      this.refunds.filter((it) => !form.payment_intent || it.payment_intent === form.payment_intent),
      form,
    );
  }

  #listTransactions(form) {
    assert.equal(form['expand[]'], 'data.source');
    const isWithin = ({ created }) => created >= form['created[gte]'] && created < form['created[lt]'];
    return this.#page(this.transactions.filter(isWithin), form);
  }

  sessionOf({ id }) {
    return this.sessions.find(({ metadata }) => metadata.attempt.includes(id));
  }

  event(type, object, { secret = this.secret, age = 0, ...fields } = {}) {
    const event = { id: newId('evt'), object: 'event', api_version: VERSION, livemode: false, type, data: { object } };
    const body = JSON.stringify({ ...event, ...fields }, null, 2);
    const header = Stripe.webhooks.generateTestHeaderString({ payload: body, secret, timestamp: unixNow() - age });
    return { headers: { 'Stripe-Signature': header }, body };
  }

  async visit() {}

  /** Also for a session that was completed with a delayed method. */
  charge(session) {
    const { amount_total: amount, currency, metadata } = session;
    Object.assign(session, { status: 'complete', payment_status: 'paid', payment_intent: newId('pi'), url: null });
    const { payment_intent } = session;
    this.#book('charge', { id: newId('ch'), object: 'charge', amount, currency, metadata, payment_intent }, amount);
  }

  async pay(payment, { callbacks = 1 } = {}) {
    const session = this.sessions.find(({ url }) => url === payment.pay_url);
    if (session?.status !== 'open') return false;
    this.charge(session);
    await this.notify(this.event('checkout.session.completed', session), callbacks);
    return true;
  }

  refundInDashboard(payment, amount) {
    this.#refund(this.sessionOf(payment), { amount });
    return this.notify(this.event('refund.created', this.refunds[0]));
  }

  dispute(payment, status, created) {
    const { payment_intent, amount_total: amount, currency } = this.sessionOf(payment);
    const dispute = {
      id: `du_${payment.id}`,
      amount,
      currency,
      payment_intent,
      status,
      reason: 'fraudulent',
      metadata: {},
    };
    if (status === 'needs_response') this.#book('dispute', dispute, -amount);
    return this.notify(this.event('charge.dispute.updated', dispute, { created }));
  }

  bounce(id) {
    const refund = this.refunds.find(({ metadata }) => metadata.refund === id);
    Object.assign(refund, { status: 'failed', failure_reason: 'expired_or_canceled_card' });
    this.#book('refund_failure', refund, refund.amount);
    return this.notify(this.event('refund.failed', refund));
  }

  totals(order) {
    const sessions = this.sessions.filter(({ metadata }) => metadata.attempt.includes(order.id));
    const paid = sessions.filter(({ payment_status }) => payment_status === 'paid');
    return {
      payable: sessions.filter(({ status }) => status === 'open').length,
      charged: sum(paid, 'amount_total'),
      refunded: sum(paid.flatMap((it) => this.#refundsOf(it))),
    };
  }

  claimOfPayment(payment, { isForged, isForAnotherMerchant, ...options } = {}) {
    const session = {
      ...this.sessionOf(payment),
      status: 'complete',
      payment_status: 'paid',
      payment_intent: newId('pi'),
    };
    if (isForged) options.secret = newId('whsec');
    if (isForAnotherMerchant) options.account = newId('acct');
    return this.event('checkout.session.completed', { ...session, amount_total: payment.amount }, options);
  }
}
