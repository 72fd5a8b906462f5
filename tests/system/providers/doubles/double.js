// What the doubles share: a TLS server on loopback, a record of requests, faults, and the delivery of callbacks.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { serverIdentity } from './keys.js';

export const unixNow = () => Math.floor(Date.now() / 1000);
/** As `2026-03-01 16:15:02`. */
export const chinaTime = (ms) => new Date(ms + 8 * 3600_000).toISOString().slice(0, 19).replace('T', ' ');
export const yuan = (fen) => (fen / 100).toFixed(2);
export const sum = (things, key = 'amount') => things.reduce((total, thing) => total + thing[key], 0);

/**
 * A subclass has `route(request)`, which gives `{operation, id, perform}`; `perform()` gives `{status, headers, body}`.
 * It asserts what the real provider demands, and a failed assertion fails the test file.
 */
export class Double {
  #servers = [];
  #scripts = [];
  #faults = {};
  #heldReplies = [];
  requests = [];
  url = '';
  /** Another host of the same provider. */
  secondUrl = '';
  /** Where callbacks go, for a provider that is not told in each request. */
  callbackUrl = '';

  async #listen() {
    const server = createServer(serverIdentity(), (request, response) => this.#serve(request, response));
    this.#servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `https://127.0.0.1:${server.address().port}`;
  }

  async start() {
    [this.url, this.secondUrl] = [await this.#listen(), await this.#listen()];
    return this;
  }

  stop() {
    for (const server of this.#servers) {
      server.close();
      server.closeAllConnections();
    }
  }

  /** Named as the sandbox's: `down`; `lose_replies`, of all but GETs; `latency_ms`, which holds replies until cleared. */
  setFaults(faults) {
    this.#faults = faults;
    for (const release of this.#heldReplies.splice(0)) release();
  }

  /** Has `act(perform)` answer the next requests of that operation about an order, or about a date. */
  script(about, operation, act, times = 1) {
    this.#scripts.push({ id: about.id ?? about, operation, act, times });
  }

  requestsAbout(order, operation) {
    return this.requests.filter((it) => it.id.includes(order.id) && (!operation || it.operation === operation));
  }

  async deliver({ url = this.callbackUrl, headers, body }) {
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual' });
    return { status: response.status, body: await response.text() };
  }

  /** Delivers a callback several times at once. Each must get the answer that stops this provider's retries. */
  async notify(callback, times = 1) {
    for (const answer of await Promise.all(Array.from({ length: times }, () => this.deliver(callback))))
      if (!this.isAcknowledgement(answer)) throw new Error(`a callback got ${answer.status} ${answer.body}`);
  }

  async #answer(request) {
    const { operation, id, perform } = this.route(request);
    this.requests.push({ operation, id, at: Date.now(), ...request });
    if (this.#faults.down) return { status: 503 };
    const script = this.#scripts.find((it) => it.times > 0 && it.operation === operation && id.includes(it.id));
    if (script) script.times--;
    const reply = await (script ? script.act(perform) : perform());
    if (this.#faults.latency_ms) await new Promise((release) => this.#heldReplies.push(release));
    return this.#faults.lose_replies && request.method !== 'GET' ? { status: 504 } : reply;
  }

  async #serve(request, response) {
    try {
      const { method, headers, url: target } = request;
      const reply = await this.#answer({
        method,
        headers,
        target,
        url: new URL(target, this.url),
        body: await text(request),
      });
      response.writeHead(reply.status, reply.headers).end(reply.body);
    } catch (mistake) {
      console.error(mistake);
      process.exitCode = 1;
      response.writeHead(500).end();
    }
  }
}

/** For `script`: the work is done, and a proxy loses the reply. */
export async function loseReply(perform) {
  await perform();
  return { status: 504 };
}
