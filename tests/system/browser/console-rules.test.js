// The console's pure functions, without a browser.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { textCell } from '../../../web/console/rules/csv.js';
import { concernsOf } from '../../../web/console/rules/health.js';
import { decimalsOf, fromDecimal, toDecimal } from '../../../web/console/rules/money.js';
import { actionsFor, diagnose } from '../../../web/console/rules/orders.js';
import { en } from '../../../web/console/words/en.js';
import { document, readRepositoryFile } from '../../support/document.js';

describe('money', () => {
  it('has as many decimals as in the services', () => {
    const groups = [...readRepositoryFile('common/domain/money.c').matchAll(/\[(\d)\] = ("[^,]*"),/g)];
    assert.equal(groups.length, 5);
    for (const [, decimals, codes] of groups)
      for (const code of codes.match(/[A-Z]{3}/g) ?? []) assert.equal(decimalsOf(code), Number(decimals), code);
  });

  it('is written and read exactly', () => {
    for (const [amount, currency, text] of [
      [5, 'EUR', '0.05'],
      [1500, 'JPY', '1500'],
      [1230, 'KWD', '1.230'],
      [Number.MAX_SAFE_INTEGER, 'USD', '90071992547409.91'],
    ])
      assert.deepEqual([toDecimal(amount, currency), fromDecimal(text, currency)], [text, amount]);
    assert.deepEqual([fromDecimal('1.1', 'EUR'), fromDecimal('15.00', 'JPY')], [110, 15]);
  });

  it('is refused if it would have to be guessed or rounded', () => {
    for (const text of ['', '1,250', '1.005', '-1', '1e3', '90071992547409.92'])
      assert.equal(fromDecimal(text, 'EUR'), null, text);
  });
});

describe('a cell of the export', () => {
  it('is never a formula, whatever the separator', () => {
    for (const text of ['=1+1', '+86 571', '-1', '@A1', ' =1', '＝1']) assert.equal(textCell(text), `"'${text}"`);
    assert.equal(textCell('a;=1\n"@A1'), `"a;'=1\n'""@A1"`);
  });

  it('is never taken for a number or a date', () => {
    for (const text of ['21542142153457665', '00100', '12E5', '3-4']) assert.equal(textCell(text), `"'${text}"`);
  });

  it('is otherwise left as it is', () => {
    for (const text of ['ada@example.com', '2 × mug, 1 × kettle', '杭州']) assert.equal(textCell(text), `"${text}"`);
  });
});

describe('the verdict on a sale', () => {
  function concerns(sample, { processes = { order: 2 }, order_databases = [], ...waiting } = {}) {
    const data = [{ placed: 1000, refused: {}, latency_p99_ms: 40, backlog: 0, backlog_age_ms: 0, ...sample }];
    const found = concernsOf(
      { processes, order_databases, data },
      { payments: 0, findings: 0, deadLetters: 0, ...waiting },
    );
    return found.map(({ kind, isGrave }) => (isGrave ? kind.toUpperCase() : kind)).join();
  }

  it('does not count selling out or limiting as failing', () => {
    assert.equal(concerns({ refused: { sold_out: 9000, rate_limited: 500 } }), '');
    assert.equal(concerns({ refused: { overloaded: 5 } }), '');
    assert.equal(concerns({ refused: { overloaded: 3, request_expired: 3 } }), 'FAILING');
  });

  it('tells trouble from what only needs a look', () => {
    assert.equal(concerns({ backlog: 10_000, backlog_age_ms: 30_000, latency_p99_ms: 2001 }), 'lag,slow');
    assert.equal(concerns({ backlog: 10_001, backlog_age_ms: 30_001 }), 'BACKLOG,LAG');
    assert.equal(concerns({}, { processes: { order: 0 }, deadLetters: 1, findings: 1 }), 'DOWN,deadLetters,exceptions');
  });

  it('tells of an order database that is down or has frozen shards, unless no order process runs', () => {
    const order_databases = [
      { name: 'orders', up: true, shards: 31, frozen_shards: 1 },
      { name: 'orders1', up: false, shards: 32, frozen_shards: 0 },
    ];
    assert.equal(concerns({}, { order_databases }), 'DATABASE,frozen');
    assert.equal(concerns({}, { order_databases: order_databases.slice(1), processes: { order: 0 } }), 'DOWN');
  });
});

describe('an order', () => {
  const [EARLIER, NOW, LATER] = ['2026-03-01T08:00:00Z', '2026-03-01T08:02:00Z', '2026-03-01T08:15:00Z'];
  const lines = [{ sku: 'mug', quantity: 2, restocked: 0 }];
  const order = (status, rest) => ({
    ...{ status, lines, total: 1000, payments: [], refunds: [], disputes: [], shipments: [], refund_request: null },
    ...{ created_at: EARLIER, expires_at: LATER, paid_at: null, cancel_requested_at: null, ...rest },
  });
  const ailment = (subject, state = 'sold') =>
    diagnose(subject, { lines: [{ ...lines[0], state }] }, Date.parse(NOW))?.ailment;
  const pending = (created_at) => [{ status: 'pending', created_at }];

  it('is stuck only once it is late', () => {
    assert.equal(ailment(order('pending_payment'), 'held'), undefined);
    assert.equal(ailment(order('paying', { payments: pending(NOW) }), 'held'), undefined);
    assert.equal(ailment(order('paid', { expires_at: EARLIER })), undefined);
    assert.equal(ailment(order('reserving')), 'undecided');
    assert.equal(ailment(order('pending_payment', { expires_at: EARLIER })), 'overdue');
    assert.equal(ailment(order('paying', { cancel_requested_at: EARLIER })), 'unclosed');
    assert.equal(ailment(order('paying', { payments: pending(EARLIER) })), 'paymentSilent');
    assert.equal(ailment(order('refunding', { refunds: pending(EARLIER) })), 'refundSilent');
    assert.equal(ailment(order('paid'), 'held'), 'holdBehind');
  });

  it('can be shipped and refunded again after a refund has failed', () => {
    const refunded = (status, unsent) =>
      order('shipped', {
        ...{ paid_at: EARLIER, refundable: 500 * unsent, refunds: [{ status, amount: 1000, lines }] },
        lines: [{ ...lines[0], unsent, cancelled: 2 - unsent, returned: 0 }],
      });
    assert.deepEqual(actionsFor(refunded('pending', 0)), ['restock', 'redrive']);
    assert.deepEqual(actionsFor(refunded('failed', 2)), ['ship', 'refund', 'redrive']);
  });
});

it("there are words for all of the API's statuses and kinds of exception", () => {
  const { OrderStatus, Exception } = document.components.schemas;
  assert.deepEqual(Object.keys(en.statuses), OrderStatus.enum);
  assert.deepEqual(Object.keys(en.attention.kinds), Exception.properties.kind.enum);
});
