// Usage: node hoarders.js STATUS_FILE
// Twenty accounts take all 20 units first, and cancel and reorder at once for as long as they can. 599 other buyers come
// after them. Prints how many units those others have paid for in the end.
import { readFileSync } from 'node:fs';
import { placement, Shop } from '../support/shop.js';
import { Stack } from '../support/stack.js';
import { sleep } from '../support/wait.js';

const shop = new Shop(Object.assign(new Stack(), { status: JSON.parse(readFileSync(process.argv[2])) }));
const names = (prefix, length) => Array.from({ length }, (_, number) => `${prefix}-${number}`);

/** The order, or nothing if no offer comes. */
async function orderInTurn(as) {
  let answer = await shop.call({ as, route: 'PUT /v1/sales/hoarded/entry', body: { sku: 'hoarded', quantity: 1 } });
  while (answer.body.status === 'waiting') {
    await sleep(1000 * answer.headers['retry-after']);
    answer = await shop.call({ as, route: 'GET /v1/sales/hoarded/entry' });
  }
  return answer.body.status === 'offered' && shop.place(as, { hoarded: 1 });
}

async function hoard(order) {
  await sleep(1000);
  await shop.buyerDoes(order, 'cancel');
  const { status, body } = await shop.call(placement(order.buyer, { hoarded: 1 }));
  const next = status === 201 ? body : await orderInTurn(order.buyer);
  if (next) await hoard(next);
}

async function buy(name) {
  const order = await orderInTurn(name);
  return order && shop.pay(order);
}

await shop.stock('hoarded', 20);
const terms = { limit_per_buyer: 1, attempts_per_buyer: 3, waitlist: { offer_window: '10s' } };
await shop.staff('PUT /sales/hoarded', {
  title: 'Hoarded',
  skus: ['hoarded'],
  starts_at: new Date(Date.now() - 60_000),
  ...terms,
});
const hoarded = await Promise.all(names('hoarder', 20).map((name) => shop.place(name, { hoarded: 1 })));
const [bought] = await Promise.all([Promise.all(names('buyer', 599).map(buy)), ...hoarded.map(hoard)]);
console.log(bought.filter(Boolean).length);
