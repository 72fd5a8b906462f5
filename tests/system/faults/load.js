import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { eventually } from '../../support/wait.js';
import { PAY_WINDOW_MS } from './shopper.js';
import { Tally } from './tally.js';

/** What the load and the checker expect of the services. */
export const settingsFor = (plan) => ({
  ORDERLY_BUYER_RATE: '0',
  ORDERLY_PLACE_DEADLINE: `${plan.placeDeadlineMs}ms`,
  ORDERLY_PAY_WINDOW: `${PAY_WINDOW_MS}ms`,
  ORDERLY_COMPLETE_AFTER: '1s',
  ...plan.settings,
});

/** Runs crowd.js in a thread of its own, so that it never holds up the proxies. */
export class Load {
  #tally = new Tally();
  #crowd;

  async start(stack, { seed, rate, 'old-bin': oldBin }) {
    const { folder, status } = stack;
    const workerData = { stack: { folder, status }, seed, rate, isUpgraded: !oldBin, tally: this.#tally.memory };
    this.#crowd = new Worker(new URL('crowd.js', import.meta.url), { workerData });
    await once(this.#crowd, 'message');
  }

  get orders() {
    return this.counts.orders;
  }

  get counts() {
    return this.#tally.read();
  }

  /** Waits until that many more orders have been placed. */
  async flows(orders) {
    const goal = this.orders + orders;
    await eventually(`${orders} more orders are placed`, () => this.orders >= goal);
  }

  /** Lets those who have begun finish. */
  async stop() {
    this.#crowd.postMessage('close');
    await once(this.#crowd, 'message');
  }
}
