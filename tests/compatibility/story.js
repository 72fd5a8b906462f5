// The life of the small shop whose data is kept. It also says what to ask of that data, and what must become of it.
import assert from 'node:assert/strict';
import { keyed, linesOf, placement, STAFF } from '../support/shop.js';
import { eventually } from '../support/wait.js';

export const SETTINGS = {
  ORDERLY_JWT_SECRET: 'the secret of a shop that never was',
  ORDERLY_BUYER_RATE: '0',
  ORDERLY_WEBHOOK_ALLOWED_NETWORKS: '127.0.0.1',
  ORDERLY_PLACE_DEADLINE: '10m', // so that a slow machine still opens the data before it has passed
};

const DETAILS = {
  shipping_address: {
    name: '李 Ada',
    phone: '+358 0 000',
    country: 'FI',
    region: 'Pohjanmaa',
    city: 'Oulu',
    postal_code: '90100',
    line1: 'Rantakatu 1',
    line2: 'B 2',
  },
  note: 'Ring "twice"\nplease',
  metadata: { coupon: { code: 'TEA', uses: [1, 2] } },
};

// Finished orders buy kettles and cups, orders that time will change buy mugs, and orders in flight buy lamps.
const SKUS = {
  kettle: { title: 'Kettle', price: 2500, seller: 'north', limit_per_buyer: 3, sale_starts_at: '2020-01-01T00:00:00Z' },
  'cup 1/2 é': { title: '茶杯', price: 400, seller: 'south', sale_ends_at: '2200-01-01T00:00:00Z' },
  mug: { title: 'Mug', price: 900, one_unpaid_order: true, pay_window: '1h' },
  lamp: { title: 'Lamp', price: 4000, seller: 'north' },
  match: { title: 'Match', price: 10, pay_window: '3s' },
  sample: { title: 'Sample', price: 0 },
  fan: { title: 'Fan', price: 1500, currency: 'JPY', paused: true },
};
const CUP = 'cup 1/2 é';
const STOCK = 50;

export const skuPath = (sku) => `/skus/${encodeURIComponent(sku)}`;
export const SKU_NAMES = Object.keys(SKUS);
export const LASTING_SKUS = ['kettle', CUP, 'fan'];

export async function openShop(shop) {
  const scopes = { [STAFF]: 'read,catalog,place,fulfil,refund,operate', packer: 'read,fulfil', former: 'read' };
  for (const name in scopes) shop.tokens[name] = await shop.stack.staffToken(name, scopes[name].split(','));
  await shop.stack.command('token', 'revoke', 'former');
  for (const sku in SKUS) {
    await shop.staff(`PUT ${skuPath(sku)}`, { currency: 'EUR', ...SKUS[sku] });
    await shop.staff(`POST ${skuPath(sku)}/stock`, { delta: STOCK, reason: 'First delivery' });
  }
}

/** Orders for the archive. */
export async function sellLongAgo(shop) {
  const refunded = await shop.refundInFull(await shop.pay(await shop.place('old-refunded', { [CUP]: 1 })));
  return [refunded, await shop.finish(await shop.place('old-completed', { kettle: 3 }, DETAILS))];
}

/** Orders that stay as they are until someone acts. Returns the requests whose repeats must change nothing. */
export async function sell(shop) {
  const repeats = [];
  const once = (request) => repeats.push(request) && shop.send(request);
  const placed = (buyer, lines = { kettle: 2, [CUP]: 3 }) => once(placement(buyer, lines, DETAILS));
  const paid = async (...words) => shop.pay(await placed(...words));
  const asStaff = (path, body) => once(keyed({ as: STAFF, route: `POST /admin/v1${path}`, body }));

  await asStaff('/skus/kettle/stock', { delta: -2, reason: 'Broken' });
  await paid('paid');
  await placed('free', { sample: 1 });
  await shop.buyerDoes(await placed('cancelled'), 'cancel');
  await shop.refundInFull(await paid('refunded'));
  await shop.buyerDoes(await paid('refunding'), 'refund-requests', { reason: 'Too loud' });
  await shop.ship(await paid('shipping'), { kettle: 1 });
  await shop.finish(await paid('erased'));
  await shop.staff('POST /buyers/erased/erase', {});
  assert.equal((await shop.call(placement('rejected', { kettle: 4 }))).status, 409);

  const fees = { discount: 1000, shipping_fee: 300, tax: 80 };
  const dented = await asStaff('/orders', { buyer: 'completed', lines: linesOf({ kettle: 2 }), ...fees });
  await shop.ship(await shop.pay(dented), { kettle: 1 });
  await shop.finish(await shop.ship(dented));
  await shop.staff(`PATCH /orders/${dented.id}`, { shipping_address: DETAILS.shipping_address });
  await asStaff(`/orders/${dented.id}/refunds`, { lines: linesOf({ kettle: 1 }), restock: true, reason: 'Dented' });
  await shop.reaches(dented, (order) => order.refunded_total > 0);

  const late = await placed('paid-too-late');
  const lateAttempt = await shop.startPaying(late);
  await shop.staffDo(late, 'cancel', { reason: 'Fraud check', force: true });
  await shop.payAtSandbox(lateAttempt, { force: true });
  await shop.reaches(late, (order) => order.refunds[0]?.status === 'succeeded');

  const short = await placed('paid-too-little');
  await shop.payAtSandbox(await shop.startPaying(short), { amount: 1 });
  await eventually('the operators hear of it', async () => (await shop.staff('GET /exceptions')).data.length);
  await shop.staffDo(short, 'cancel', { reason: 'Wrong amount', force: true });
  await shop.reaches(short, 'cancelled');
  return repeats;
}

/** A release of stock that became a dead letter of inventory. */
export async function leaveADeadLetter(shop) {
  const order = await shop.place('set-aside', { mug: 1 });
  const mistake = `ADD CONSTRAINT mistake CHECK (order_id <> ${order.id} OR state <> 'released')`;
  await shop.stack.sql(`ALTER TABLE inventory.hold ${mistake}`);
  await shop.buyerDoes(order, 'cancel');
  await eventually(
    'it is a dead letter',
    async () => (await shop.staff('GET /dead-letters?service=inventory')).data.length,
  );
  await shop.stack.sql('ALTER TABLE inventory.hold DROP CONSTRAINT mistake');
}

/** Every kind of message that `leaveMessagesInFlight` leaves. */
export const KINDS_IN_FLIGHT = `place_order hold_stock stock_held stock_refused settle_stock set_timer timer_due
  open_attempt close_attempt attempt_report send_refund refund_report raise_exception seller_order_changed
  review_payments`.split(/\s+/);

/** Holds up one queue after another, each with work that then cannot arrive. Returns the 202s' buyers and Locations. */
export async function leaveMessagesInFlight(shop, hold) {
  const placed = (buyer) => shop.place(buyer, { lamp: 1 });
  const paid = async (buyer) => shop.pay(await placed(buyer));
  const refund = (order) => shop.staffDo(order, 'refunds', { amount: 500, reason: 'Scratched' });
  const polls = {};
  const queue = async (as, lines) => {
    const { headers } = await shop.call(placement(as, lines, {}, 'respond-async'));
    polls[as] = { as, route: `GET ${headers.location}` };
  };
  const isTaken = (buyer) =>
    eventually(
      `${buyer} is reserving`,
      async () => (await shop.staff(`GET /orders?status=reserving&buyer=${buyer}`)).data.length,
    );

  await shop.place('pending', { mug: 1 });
  await shop.startPaying(await shop.place('paying', { mug: 1 }));
  await shop.ship(await shop.pay(await shop.place('shipped', { mug: 1 })));
  const [toOpen, toClose, toSettle] = await Promise.all(['open-attempt', 'close-attempt', 'settle-stock'].map(placed));
  const [toRefund, toReport, toShip] = await Promise.all(['send-refund', 'refund-report', 'set-timer'].map(paid));
  await shop.startPaying(toClose);
  const [good, short, quiet] = await Promise.all(
    ['attempt-report', 'raise-exception', 'callback'].map(async (buyer) => shop.startPaying(await placed(buyer))),
  );
  await shop.sandboxHas({ refunds: 'pending' });
  await refund(toReport);
  await eventually('the sandbox has the refund', async () => {
    return (await shop.send({ as: 'sandbox', route: `GET /refunds?order_id=${toReport.id}` })).data.length;
  });

  await hold('payment');
  await shop.payAtSandbox(short, { amount: 1 });
  await eventually('the order has heard of the charge', async () => {
    return (await shop.staff('GET /orders?buyer=raise-exception')).data[0].payments[0].reference;
  });
  await refund(toRefund);
  await shop.staffDo(toShip, 'recheck', { reason: 'Unsure' });
  await shop.buyerDoes(toClose, 'cancel');
  const hangUp = new AbortController();
  shop.call(shop.attempt(toOpen), { signal: hangUp.signal });
  await shop.reaches(toOpen, 'paying');
  hangUp.abort();

  await hold('order0-timers');
  await shop.place('timer-due', { match: 1 });

  await hold('order0-saga');
  await shop.payAtSandbox(good);
  await shop.sandboxHas({});
  await queue('stock-held', { lamp: 1 });
  await queue('stock-refused', { kettle: 4 });
  return {
    polls,
    /** The rest, once the other services have answered all that. */
    async goOn() {
      await hold('timeout');
      await hold('inventory');
      await shop.ship(toShip);
      await shop.buyerDoes(toSettle, 'cancel');
      await queue('hold-stock', { lamp: 1 });
      await isTaken('hold-stock');

      await hold('order0-placements');
      await queue('place-order', { lamp: 1 });
      await shop.payAtSandbox(quiet, { delay_ms: 55_000 }); // still undelivered now, and due when the data is opened
    },
  };
}

const only = (status, more) => [{ status, ...more }];
const refunded500 = only('paid', { refunded_total: 500, refunds: [{ status: 'succeeded', amount: 500 }] });
const paidOnce = only('paid', { payments: [{ status: 'succeeded' }], refunds: [] });

/** Each buyer's orders once the messages have arrived: soon after the data was written, and years after. */
export const FATES = {
  pending: [only('pending_payment'), only('cancelled')],
  paying: [only('paying'), only('cancelled')],
  shipped: [only('shipped'), only('completed')],
  'place-order': [only('pending_payment'), []],
  'hold-stock': [only('pending_payment'), []],
  'stock-held': [only('pending_payment'), []],
  'stock-refused': [[], []],
  'settle-stock': [only('cancelled'), only('cancelled')],
  'set-timer': [only('shipped'), only('completed')],
  'timer-due': [only('cancelled', { cancel_reason: 'timeout' }), only('cancelled')],
  'open-attempt': [only('paying'), only('cancelled')],
  'close-attempt': [only('cancelled', { cancel_reason: 'buyer' }), only('cancelled')],
  'attempt-report': [paidOnce, paidOnce],
  callback: [paidOnce, paidOnce],
  'send-refund': [refunded500, refunded500],
  'refund-report': [refunded500, refunded500],
  'raise-exception': [only('pending_payment'), only('cancelled')],
};

/** The same for other questions. */
export const TOTALS = {
  'GET /admin/v1/skus/lamp': [
    { available: STOCK - 10, reserved: 5, sold: 5 },
    { available: STOCK - 5, reserved: 0, sold: 5 },
  ],
  'GET /admin/v1/sales/runner': [{ entries: { offered: 1, waiting: 1 } }, { entries: { offered: 1, lapsed: 1 } }],
  'GET /admin/v1/exceptions?status=open': Array(2).fill({ data: Array(2).fill({ kind: 'wrong_amount' }) }),
};
