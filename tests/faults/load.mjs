import { Record } from './record.mjs';
import { Client, Shopper, SKUS } from './shopper.mjs';
import { dice, sleep, waitFor } from './tools.mjs';

const MOST_SECONDS_PRESENT = 2; // bounds the shoppers under way, in seconds' worth of arrivals
const TICK_MS = 20;

/** Shoppers arrive at a steady rate, as far as there is room, while a clerk adds stock. */
export class Load {
  orders = 0;
  #present = 0;
  #isOpen = true;
  #adjustments = 0;

  constructor(stack, seed, rate) {
    Object.assign(this, { stack, seed, rate, record: new Record(stack.dir) });
    this.clerk = new Client(this, 'clerk', dice(seed, 'clerk'));
  }

  async #adjust(sku, delta) {
    const headers = { 'idempotency-key': `adjustment-${this.#adjustments++}` };
    const { status } = await this.clerk.insist([200, 409], 'POST', `/admin/v1/skus/${sku}/stock`, { delta }, headers);
    if (status === 200) this.record.add('adjustment', sku, delta);
  }

  async #keepStock() {
    const scarce = Object.keys(SKUS).filter((sku) => SKUS[sku].isScarce);
    while (this.#isOpen) {
      await this.#adjust(this.clerk.dice.pick(scarce), this.clerk.dice.pick([-1, 2, 5, 10]));
      await sleep(400);
    }
  }

  async #admitShoppers() {
    for (let number = 0, last = Date.now(); this.#isOpen; ) {
      await sleep(TICK_MS);
      const due = Math.ceil((Math.min(Date.now() - last, 200) * this.rate) / 1000);
      last = Date.now();
      for (let left = due; left > 0 && this.#present < this.rate * MOST_SECONDS_PRESENT; left--) {
        const name = `buyer-${number++}`;
        this.#present++;
        new Shopper(this, name, dice(this.seed, name)).shop(() => this.orders++).then(() => this.#present--);
      }
    }
  }

  async start() {
    for (const [sku, { price, stock, terms }] of Object.entries(SKUS)) {
      await this.clerk.insist([200, 201], 'PUT', `/admin/v1/skus/${sku}`, {
        title: sku,
        price,
        currency: 'EUR',
        ...terms,
      });
      await this.#adjust(sku, stock);
    }
    this.running = Promise.all([this.#admitShoppers(), this.#keepStock()]);
  }

  /** Waits until that many more orders have been placed. */
  async flows(orders) {
    const goal = this.orders + orders;
    await waitFor(`${orders} more orders`, () => this.orders >= goal);
  }

  /** Lets those who have begun finish. */
  async stop() {
    this.#isOpen = false;
    await this.running;
    await waitFor('the last shoppers to finish', () => this.#present === 0, 300_000);
    await this.record.close();
  }
}
