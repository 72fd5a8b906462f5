// The guide "A checkout": its code, through the browser module, on a real stack.
import assert from 'node:assert/strict';
import { after, before, it } from 'node:test';
import { Orderly } from '../../../web/client/orderly.js';
import { checkedCall, readRepositoryFile } from '../../support/document.js';
import { linesOf, Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';

const stack = new Stack();
const shop = new Shop(stack, checkedCall);
let backEnd;

before(async () => {
  await stack.start({ ORDERLY_DIRECT_ORDERS: 'off' });
  Object.assign(process.env, {
    ORDERLY_JWT_SECRET: stack.status.jwt_secret,
    ORDERLY_QUOTE_SECRET: stack.status.quote_secret,
    ORDERLY_ADMIN_URL: stack.status.admin_url,
    ORDERLY_ADMIN_TOKEN: stack.status.admin_token,
  });
  backEnd = await import('../../../examples/checkout/back-end.js');
  for (const sku of ['coat', 'scarf']) await shop.stock(sku, 5, { currency: 'USD' });
});
after(() => stack.stop());

it('prints only code that is in the example', () => {
  const blocks = [...readRepositoryFile('docs/checkout.md').matchAll(/```js\n((?:export|function) .*?)```/gs)];
  assert.ok(blocks.length > 2);
  for (const [, code] of blocks) assert.ok(readRepositoryFile('examples/checkout/back-end.js').includes(code), code);
});

it('takes a guest from a basket to a return and a replacement', async () => {
  const { buyer, token } = backEnd.signInGuest();
  const storage = { getItem: () => null, setItem() {}, removeItem() {} };
  const orderly = new Orderly({ baseUrl: stack.status.gateways[0], getToken: () => token, storage });
  const quote = backEnd.quote(buyer, {
    id: 'b1',
    country: 'DE',
    coupon: 'COAT20',
    lines: linesOf({ coat: 1, scarf: 2 }),
  });
  const order = await orderly.placeOrder({ quote, email: 'guest@shop.example', shipping_address: { city: 'Bon' } });
  assert.deepEqual([order.currency, order.total, order.included_tax], ['EUR', 24495, 2858 + 958 + 95]);
  const corrected = await orderly.correctOrder(order.id, { shipping_address: { city: 'Bonn' } });
  await shop.send({ as: buyer, route: 'POST /v1/orders', body: { quote } }, 201);
  await shop.send({ as: buyer, route: `PATCH /v1/orders/${order.id}`, body: { billing_address: { name: 'A' } } }, 200);

  await shop.ship(await shop.pay(order));
  const scarf = linesOf({ scarf: 1 });
  await orderly.askForRefund(order.id, { lines: scarf, reason: 'Too long' });
  assert.equal((await shop.staffDo(order, 'refunds/preview', { lines: scarf }, 200)).included_tax, 479);
  assert.equal((await backEnd.refundReturn(order, 'r1', scarf)).amount, 3000);
  await backEnd.receiveReturn(order, 'r1', scarf);
  await shop.staffDo(order, 'restocks', { lines: scarf }, 409);
  const again = await backEnd.sendAgain(corrected, linesOf({ coat: 1 }));
  assert.deepEqual([again.status, again.shipping_address.city], ['paid', 'Bonn']);

  const { lines, replaced_by } = await shop.reaches(order, ({ refunded_total }) => refunded_total === 3000);
  assert.deepEqual([lines[1].shipped, lines[1].returned, lines[1].restocked, replaced_by], [2, 1, 1, [again.id]]);
  const events = await shop.events();
  assert.deepEqual(events.find(({ type }) => type === 'order.refund_succeeded').refund.lines, scarf);
  assert.equal(events.find(({ type }) => type === 'order.shipment_added').shipment.tracking_number, 'A1');
});
