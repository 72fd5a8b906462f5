// Usage: node pacing.js STATUS_FILE. 2,000 buyers start paying at once. Prints the seconds taken and the orders lost.
import { readFileSync } from 'node:fs';
import { Shop } from '../support/shop.js';
import { Stack } from '../support/stack.js';
import { sleep } from '../support/wait.js';

const shop = new Shop(Object.assign(new Stack(), { status: JSON.parse(readFileSync(process.argv[2], 'utf8')) }));
await shop.sandboxHas({ rate: 25 });
await shop.stock('paced', 2000, { pay_window: '30s' });
const orders = await Promise.all(Array.from({ length: 2000 }, (_, buyer) => shop.place(`paced${buyer}`, { paced: 1 })));

async function startPaying(order) {
  const { status, headers } = await shop.call(shop.attempt(order));
  if (status !== 503) return status;
  await sleep(1000 * new Headers(headers).get('retry-after'));
  return startPaying(order);
}

const began = Date.now();
const statuses = await Promise.all(orders.map(startPaying));
console.log((Date.now() - began) / 1000, statuses.filter((status) => status !== 201).length);
