import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { waitFor } from './tools.mjs';

/** Runs crowd.mjs in a thread of its own, so that it never holds up the proxies. */
export class Load {
  #orders = new Int32Array(new SharedArrayBuffer(4));
  #crowd;

  async start(stack, { seed, rate }) {
    const { dir, jwtSecret, staffToken } = stack;
    const gateways = stack.replicasOf('gateway').map(({ port, adminPort }) => ({ port, adminPort }));
    const known = { dir, jwtSecret, staffToken, gateways, sandboxPort: stack.sandbox.port };
    const workerData = { stack: known, seed, rate, orders: this.#orders };
    this.#crowd = new Worker(new URL('crowd.mjs', import.meta.url), { workerData });
    await once(this.#crowd, 'message');
  }

  get orders() {
    return Atomics.load(this.#orders, 0);
  }

  /** Waits until that many more orders have been placed. */
  async flows(orders) {
    const goal = this.orders + orders;
    await waitFor(`${orders} more orders`, () => this.orders >= goal);
  }

  /** Lets those who have begun finish. */
  async stop() {
    this.#crowd.postMessage('close');
    await once(this.#crowd, 'message');
  }
}
