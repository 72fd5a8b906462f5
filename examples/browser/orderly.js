// A buyer's side of Orderly, for a shop's pages. It has no dependencies: copy it. docs/integration.md shows its use.

/**
 * Only the fields that this module reads are typed. docs/openapi.yaml has them all.
 * @typedef {{id: string, status: string, version: number} & Record<string, unknown>} Order
 * @typedef {{lines: {sku: string, quantity: number}[]} & Record<string, unknown>} NewOrder
 * @typedef {{id: string, provider: string, action: string, pay_url: string}} Payment
 * @typedef {{status: number, code: string, detail: string} & Record<string, unknown>} Problem
 * @typedef {{status: number, headers: Headers, text: string}} Reply
 * @typedef {{key: string, body: string, wasRefused?: boolean}} Placement
 */

const PLACEMENT = 'orderly.placement';
const LONG_POLL = { Prefer: 'wait=20' };
const REQUEST_TIMEOUT_MS = 30_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 8000;

/** Orderly said no. `problem.code` says why. */
export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.detail);
    this.name = 'Refusal';
    this.problem = problem;
  }
}

/** No answer came in time. The call may have had its effect, and is safe to make again. */
export class NoAnswer extends Error {
  name = 'NoAnswer';
}

export class Orderly {
  #options;

  /**
   * @param {object} options
   * @param {string} options.baseUrl The gateway's public port, with no slash at the end.
   * @param {() => string | Promise<string>} options.getToken Gives a buyer token that has not expired.
   * @param {number} [options.patienceMs] After this long, a call starts no further request.
   * @param {Pick<Storage, "getItem" | "setItem" | "removeItem">} [options.storage] Keeps the key over a reload.
   * @param {typeof globalThis.fetch} [options.fetch]
   */
  constructor({ baseUrl, getToken, patienceMs = 120_000, storage = sessionStorage, fetch = globalThis.fetch }) {
    this.#options = { baseUrl, getToken, patienceMs, storage, fetch };
  }

  /**
   * Until it has returned the order, calls with the same request share one key, and so make at most one order.
   * @param {NewOrder} request
   * @param {(expectedAt: Date) => void} [onQueued] Called while the request waits in Orderly's queue.
   * @returns {Promise<Order>}
   */
  async placeOrder(request, onQueued) {
    const giveUpAt = this.#giveUpAt();
    const body = JSON.stringify(request);
    const earlier = this.#readPlacement();
    const key = earlier?.body === body ? earlier.key : crypto.randomUUID();
    this.#savePlacement({ key, body });

    let reply = await this.#send(giveUpAt, 'POST', '/v1/orders', { 'Idempotency-Key': key }, body);
    while (reply.status === 202) {
      onQueued?.(new Date(JSON.parse(reply.text).expected_at));
      await pause(retryAfterMs(reply), giveUpAt);
      reply = await this.#send(giveUpAt, 'GET', String(reply.headers.get('Location')), LONG_POLL);
    }
    if (this.#readPlacement()?.key === key) {
      if (reply.status < 300) this.#options.storage.removeItem(PLACEMENT);
      // A refusal keeps the key, since an earlier try whose answer was lost may still become an order.
      else if (reply.status !== 401) this.#savePlacement({ key, body, wasRefused: true });
    }
    return bodyOf(reply);
  }

  /**
   * The request whose outcome this tab never learned, if there is one. Pass it to `placeOrder` after a reload.
   * @returns {NewOrder | null}
   */
  unfinishedRequest() {
    const placement = this.#readPlacement();
    return placement && !placement.wasRefused ? JSON.parse(placement.body) : null;
  }

  /**
   * Opens an attempt to pay. Go to its `pay_url`, or show that as a QR code if its `action` is "qr".
   * @param {string} orderId
   * @param {string} provider
   * @param {string} [returnUrl] Where the provider sends the buyer afterwards.
   * @returns {Promise<Payment>}
   */
  async startPayment(orderId, provider, returnUrl) {
    const body = JSON.stringify({ provider, return_url: returnUrl });
    return bodyOf(await this.#send(this.#giveUpAt(), 'POST', `${pathOf(orderId)}/payments`, {}, body));
  }

  /**
   * Gives the order once its attempt to pay has ended: "paid" or later, "pending_payment" again, or "cancelled".
   * @param {string} orderId
   */
  waitForPayment(orderId) {
    return this.waitForOrder(orderId, (order) => order.status !== 'paying');
  }

  /**
   * @param {string} orderId
   * @param {(order: Order) => boolean} isReady Sees the order now, and after its changes.
   * @returns {Promise<Order>}
   */
  async waitForOrder(orderId, isReady) {
    const giveUpAt = this.#giveUpAt();
    /** @type {Record<string, string>} */
    let headers = {};
    while (Date.now() < giveUpAt) {
      const reply = await this.#send(giveUpAt, 'GET', pathOf(orderId), headers);
      if (reply.status === 304) continue;
      const order = bodyOf(reply);
      if (isReady(order)) return order;
      headers = { ...LONG_POLL, 'If-None-Match': String(reply.headers.get('ETag')) };
    }
    throw new NoAnswer('The order did not change in time.');
  }

  #giveUpAt() {
    return Date.now() + this.#options.patienceMs;
  }

  /** @returns {Placement | null} */
  #readPlacement() {
    return JSON.parse(this.#options.storage.getItem(PLACEMENT) ?? 'null');
  }

  /** @param {Placement} placement */
  #savePlacement(placement) {
    this.#options.storage.setItem(PLACEMENT, JSON.stringify(placement));
  }

  /**
   * Repeats the request after a 429, a 5xx or a lost answer.
   * @param {number} giveUpAt
   * @param {string} method
   * @param {string} path
   * @param {Record<string, string>} headers
   * @param {string} [body]
   * @returns {Promise<Reply>}
   */
  async #send(giveUpAt, method, path, headers, body) {
    const { baseUrl, getToken, fetch } = this.#options;
    for (let backoffMs = FIRST_PAUSE_MS; ; backoffMs = Math.min(2 * backoffMs, LONGEST_PAUSE_MS)) {
      const reply = await fetch(baseUrl + path, {
        method,
        body,
        headers: { ...headers, Authorization: `Bearer ${await getToken()}`, 'Content-Type': 'application/json' },
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      })
        .then(async (response) => ({ status: response.status, headers: response.headers, text: await response.text() }))
        .catch(() => null);
      if (reply && reply.status !== 429 && reply.status < 500) return reply;
      // The random part keeps a crowd that was turned away together from coming back together.
      await pause(retryAfterMs(reply) + backoffMs * (0.5 + Math.random() / 2), giveUpAt);
    }
  }
}

/** @param {string} orderId */
function pathOf(orderId) {
  return `/v1/orders/${encodeURIComponent(orderId)}`;
}

/** @param {Reply | null} reply */
function retryAfterMs(reply) {
  return 1000 * Number(reply?.headers.get('Retry-After')) || 0;
}

/**
 * @param {number} durationMs
 * @param {number} giveUpAt
 */
async function pause(durationMs, giveUpAt) {
  if (Date.now() + durationMs > giveUpAt) throw new NoAnswer('Orderly did not answer in time.');
  await new Promise((resolve) => setTimeout(resolve, durationMs));
}

/** @param {Reply} reply */
function bodyOf({ status, headers, text }) {
  if (status < 300) return JSON.parse(text);
  if (headers.get('Content-Type') === 'application/problem+json') throw new Refusal(JSON.parse(text));
  throw new NoAnswer(`Something between this page and Orderly answered ${status}.`);
}
