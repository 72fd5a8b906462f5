// The thread of the load: shoppers arrive at a steady rate, as far as there is room, while a clerk adds stock.
import { parentPort, workerData } from 'node:worker_threads';
import { Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually, sleep } from '../../support/wait.js';
import { dice } from './dice.js';
import { Record } from './record.js';
import { Client, DROP, Shopper, SKUS } from './shopper.js';
import { Tally } from './tally.js';

const MOST_PLACING = 400;
const MOST_PRESENT = 1500;
const TICK_MS = 10;

const { stack, seed, rate, isUpgraded, tally } = workerData;
const shop = new Shop(Object.assign(new Stack(), stack));
const sale = { shop, record: new Record(stack.folder), tally: new Tally(tally) };
const clerk = new Client(sale, 'clerk', dice(seed, 'clerk'));
const count = { adjustments: 0, arrived: 0, placing: 0, present: 0 };
let isOpen = true;

async function adjust(sku, delta) {
  const headers = { 'idempotency-key': `adjustment-${count.adjustments++}` };
  const { status } = await clerk.insist([200, 409], 'POST', `/admin/v1/skus/${sku}/stock`, { delta }, headers);
  if (status === 200) sale.record.add('adjustment', sku, delta);
}

async function keepStock() {
  const scarce = Object.keys(SKUS).filter((sku) => SKUS[sku].isScarce);
  while (isOpen) {
    await adjust(clerk.dice.pick(scarce), clerk.dice.pick([-1, 2, 5, 10]));
    await sleep(400);
  }
}

async function visit(name) {
  const shopper = new Shopper(sale, name, dice(seed, name));
  count.present++;
  count.placing++;
  const hasOrder = await shopper.buy();
  count.placing--;
  if (hasOrder) {
    sale.tally.add('orders');
    await shopper.followUp();
  }
  count.present--;
}

async function admitShoppers() {
  for (let last = Date.now(); isOpen; await sleep(TICK_MS)) {
    let due = Math.round((Math.min(Date.now() - last, 200) * rate) / 1000);
    if (due > 0) last = Date.now();
    for (; due > 0 && count.placing < MOST_PLACING && count.present < MOST_PRESENT; due--)
      visit(`buyer-${count.arrived++}`);
  }
}

/** An older gateway has no sales, and a newer one waits until every process has them. */
async function openDrop() {
  const put = () => clerk.ask('PUT', '/admin/v1/sales/drop', { ...DROP, starts_at: new Date() });
  await eventually('the drop is open', async () => [200, 201].includes((await put()).status), 300_000, 250);
  sale.tally.add('drops');
  sale.hasDrop = true;
}

async function recordEntries() {
  for (let cursor = '', rank = 0; cursor !== null; ) {
    const { body } = await clerk.insist([200], 'GET', `/admin/v1/sales/drop/entries?limit=100&cursor=${cursor}`);
    for (const { buyer, created_at, offered_at } of body.data)
      sale.record.add('entry', buyer, rank++, Date.parse(created_at), offered_at && Date.parse(offered_at));
    cursor = body.next_cursor;
  }
}

for (const [sku, { price, stock, terms }] of Object.entries(SKUS)) {
  await clerk.insist([200, 201], 'PUT', `/admin/v1/skus/${sku}`, { title: sku, price, currency: 'EUR', ...terms });
  await adjust(sku, stock);
}
const drop = openDrop();
if (isUpgraded) await drop;
parentPort.once('message', () => {
  isOpen = false;
});
parentPort.postMessage('open');
await Promise.all([admitShoppers(), keepStock(), drop]);
await eventually('the last shoppers have finished', () => count.present === 0, 300_000);
await recordEntries();
await sale.record.close();
parentPort.postMessage('closed');
