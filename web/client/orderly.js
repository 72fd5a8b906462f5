// A buyer's side of Orderly, for a shop's pages. It has no dependencies: copy it. docs/integration.md shows its use.

/**
 * Only the fields that most pages read are typed. docs/openapi.yaml has them all.
 * @typedef {{sku: string, title: string, price: number, currency: string, available: number, paused: boolean,
 *   limit_per_buyer: number | null, sale_starts_at: string | null, sale_ends_at: string | null,
 *   sale: string | null}} Sku
 * @typedef {{sale: string, title: string, starts_at: string, waitlist: object | null, stock: {sku: string, price: number,
 *   currency: string, available: number, waiting: number, state: string}[]}} Sale
 * @typedef {Units & {status: string, position: number | null, offer_expires_at: string | null}} Entry
 * @typedef {{id: string, status: string, version: number, total: number, currency: string, note: string | null,
 *   lines: {sku: string, title: string, quantity: number}[], payments: Payment[], expires_at: string | null,
 *   paid_at: string | null, cancel_reason: string | null, cancel_requested_at: string | null}} Order
 * @typedef {{sku: string, quantity: number}} Units
 * @typedef {({lines: Units[]} | {quote: string}) & Record<string, unknown>} NewOrder
 * @typedef {{name: string, action: string, methods: string[]}} Provider
 * @typedef {{id: string, provider: string, status: string, action: string, pay_url: string,
 *   parameters: Record<string, string> | null}} Payment
 * @typedef {{method?: string, openid?: string, app_id?: string, email?: string, locale?: string}} PaymentOptions
 * @typedef {{status: number, code: string, detail: string} & Record<string, unknown>} Problem
 * @typedef {{status: number, headers: Headers, text: string}} Reply
 * @typedef {{key: string, body: string, sentAt: number, wasRefused?: boolean}} Placement
 * @typedef {{giveUpAt: number, signal?: AbortSignal}} Deadline
 * @typedef {{method: string, path: string, headers?: Record<string, string>, body?: string, isOpen?: boolean,
 *   onLost?: () => void, onQueued?: (expectedAt: Date) => void}} Call
 */

const PLACEMENT = 'orderly.placement';
const PROBLEM_TYPE = 'application/problem+json';
const LONG_POLL = { Prefer: 'wait=10' }; // Envoy gives up after 15 s
const REQUEST_TIMEOUT_MS = 30_000;
const LOOK_AGAIN_MS = 2000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 8000;
const NO_REPLY = { status: 0, headers: new Headers(), text: '' };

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
  /** The gateway's time less `performance.now()`, which a change of the device's clock leaves alone. */
  #clockOffsetMs = -Infinity;
  #retryingCalls = 0;
  /** @type {{body: string, order: Promise<Order>, sharedUntil: number} | undefined} */
  #latestPlacement;

  /**
   * @param {object} options
   * @param {string} options.baseUrl The gateway's public port, with no slash at the end.
   * @param {() => string | Promise<string>} options.getToken Gives a buyer token that has not expired. If it throws
   *   NoAnswer, it is asked again.
   * @param {number} [options.patienceMs] After this long, a call starts no further request.
   * @param {number} [options.doubleClickMs] How long after an order the same request still counts as the same click.
   * @param {number} [options.placeDeadlineMs] The shop's ORDERLY_PLACE_DEADLINE.
   * @param {Pick<Storage, "getItem" | "setItem" | "removeItem">} [options.storage] Keeps the key over a reload.
   * @param {typeof globalThis.fetch} [options.fetch]
   * @param {(isRetrying: boolean) => void} [options.onRetrying] Says whether any call is being repeated.
   */
  constructor({
    baseUrl,
    getToken,
    patienceMs = 120_000,
    doubleClickMs = 1000,
    placeDeadlineMs = 30_000,
    storage = sessionStorage,
    fetch = globalThis.fetch,
    onRetrying = () => {},
  }) {
    this.#options = { baseUrl, getToken, patienceMs, doubleClickMs, placeDeadlineMs, storage, fetch, onRetrying };
  }

  /** Like `Date.now()`, but by the gateway's clock, to within a second once any call has been answered. */
  now() {
    return this.#clockOffsetMs === -Infinity ? Date.now() : performance.now() + this.#clockOffsetMs;
  }

  /**
   * @param {string[]} [names] The SKUs to show. Without any, the newest.
   * @returns {Promise<Sku[]>}
   */
  async listSkus(names = []) {
    const path = names.length ? `/v1/skus?sku=${names.map(encodeURIComponent).join()}` : '/v1/skus';
    return (await this.#ask({ method: 'GET', path, isOpen: true })).data;
  }

  /**
   * @param {number} limit
   * @param {string} [cursor] The `next_cursor` of the page before.
   * @returns {Promise<{data: Sku[], next_cursor: string | null}>} Newest first.
   */
  browseSkus(limit, cursor) {
    return this.#ask({
      method: 'GET',
      path: `/v1/skus?limit=${limit}${cursor ? `&cursor=${cursor}` : ''}`,
      isOpen: true,
    });
  }

  /**
   * @param {string} sale
   * @returns {Promise<Sale>}
   */
  getSale(sale) {
    return this.#ask({ method: 'GET', path: pathOfSale(sale), isOpen: true });
  }

  /**
   * Joins a sale's waitlist. The same call again keeps the buyer's place.
   * @param {string} sale
   * @param {Units} units
   * @returns {Promise<Entry>}
   */
  enter(sale, units) {
    return this.#ask({ method: 'PUT', path: `${pathOfSale(sale)}/entry`, body: JSON.stringify(units) });
  }

  /**
   * @param {string} sale
   * @returns {Promise<Entry>}
   */
  leave(sale) {
    return this.#ask({ method: 'DELETE', path: `${pathOfSale(sale)}/entry` });
  }

  /**
   * Asks for the buyer's entry as often as Orderly advises, through any outage, until `isReady`.
   * @param {string} sale
   * @param {(entry: Entry | null) => boolean} isReady Sees null if the buyer has none.
   * @param {AbortSignal} [signal] Ends the wait.
   * @returns {Promise<Entry | null>}
   */
  async followEntry(sale, isReady, signal) {
    const forEver = { giveUpAt: Infinity, signal };
    for (;;) {
      const reply = await this.#send({ method: 'GET', path: `${pathOfSale(sale)}/entry` }, forEver);
      const entry = reply.status === 404 ? null : bodyOf(reply);
      signal?.throwIfAborted();
      if (isReady(entry)) return entry;
      await pause((retryAfterMs(reply) || LOOK_AGAIN_MS) + Math.random() * FIRST_PAUSE_MS, forEver);
    }
  }

  /**
   * Gives the entry once it has stopped waiting. If it is "offered", pass it to `takeOffer`. Call it again after a reload.
   * @param {string} sale
   * @param {(entry: Entry) => void} [onWaiting] Sees each `position`, which is null before the draw.
   * @param {AbortSignal} [signal]
   */
  waitForTurn(sale, onWaiting, signal) {
    const hasStopped = (/** @type {Entry | null} */ entry) => {
      if (entry?.status === 'waiting') onWaiting?.(entry);
      return entry?.status !== 'waiting';
    };
    return this.followEntry(sale, hasStopped, signal);
  }

  /**
   * An order by quote takes the offer just as well.
   * @param {Entry} offer
   * @param {Record<string, unknown>} [more] Further members of the order, such as its address.
   */
  takeOffer({ sku, quantity }, more) {
    return this.placeOrder({ ...more, lines: [{ sku, quantity }] });
  }

  /** @returns {Promise<Provider[]>} */
  async listProviders() {
    return (await this.#ask({ method: 'GET', path: '/v1/providers', isOpen: true })).data;
  }

  /** @returns {Promise<Order[]>} The buyer's latest orders, newest first. */
  async listOrders(limit = 10) {
    return (await this.#ask({ method: 'GET', path: `/v1/orders?limit=${limit}` })).data;
  }

  /**
   * Calls with the same request make at most one order, until a moment after that order was returned.
   * @param {NewOrder} request
   * @param {(expectedAt: Date) => void} [onQueued] Called while the request waits in Orderly's queue.
   * @returns {Promise<Order>}
   */
  placeOrder(request, onQueued) {
    const body = JSON.stringify(request);
    const latest = this.#latestPlacement;
    if (latest?.body === body && performance.now() < latest.sharedUntil) return latest.order;
    const placement = { body, order: this.#place(body, onQueued), sharedUntil: Infinity };
    placement.order.then(
      () => (placement.sharedUntil = performance.now() + this.#options.doubleClickMs),
      () => (placement.sharedUntil = 0),
    );
    this.#latestPlacement = placement;
    return placement.order;
  }

  /**
   * @param {string} body
   * @param {(expectedAt: Date) => void} [onQueued]
   * @returns {Promise<Order>}
   */
  async #place(body, onQueued) {
    const deadline = this.#deadline();
    const earlier = this.#readPlacement();
    const key = earlier?.body === body ? earlier.key : crypto.randomUUID();
    let lostAt = earlier?.key === key && !earlier.wasRefused ? earlier.sentAt : 0;
    const placement = { key, body, sentAt: Date.now() };
    this.#savePlacement(placement);

    const onLost = () => {
      lostAt = Date.now();
      this.#savePlacement({ ...placement, sentAt: lostAt });
    };
    const headers = { 'Idempotency-Key': key };
    let reply = await this.#send({ method: 'POST', path: '/v1/orders', headers, body, onLost }, deadline);
    while (reply.status === 202) {
      onQueued?.(new Date(JSON.parse(reply.text).expected_at));
      await pause(retryAfterMs(reply), deadline);
      const path = String(reply.headers.get('Location'));
      reply = await this.#send({ method: 'GET', path, headers: LONG_POLL }, deadline);
    }
    const late =
      reply.status === 409 && lostAt
        ? await this.#awaitLostTry(filterOf(placement), lostAt, deadline, onQueued)
        : undefined;
    if (this.#readPlacement()?.key === key) {
      if (late || reply.status < 300) this.#options.storage.removeItem(PLACEMENT);
      else if (reply.status !== 401) this.#savePlacement({ ...placement, wasRefused: true });
    }
    return late ?? bodyOf(reply);
  }

  /**
   * A refusal is about one try. An earlier one, whose answer was lost, can become an order until its deadline.
   * @param {string} filter
   * @param {number} lostAt
   * @param {Deadline} deadline
   * @param {(expectedAt: Date) => void} [onQueued]
   * @returns {Promise<Order | undefined>}
   */
  async #awaitLostTry(filter, lostAt, deadline, onQueued) {
    const decidedBy = Math.min(lostAt, Date.now()) + this.#options.placeDeadlineMs;
    for (;;) {
      const leftMs = decidedBy - Date.now();
      const call = { method: 'GET', path: `/v1/orders?${filter}` };
      const [order] = bodyOf(await this.#send(call, deadline)).data;
      if (order || leftMs <= 0) return order;
      onQueued?.(new Date(this.now() + leftMs));
      await pause(Math.min(leftMs, LOOK_AGAIN_MS), deadline);
    }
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
   * Opens an attempt to pay. As its `action` says, go to its `pay_url`, show that as a QR code, or hand its `parameters`
   * to the provider's app. Waiting for a turn at the provider does not count against `patienceMs`.
   * @param {string} orderId
   * @param {string | Provider} provider One from `listProviders` gets the method that suits this device.
   * @param {string} [returnUrl] Where the provider sends the buyer afterwards.
   * @param {PaymentOptions & {onQueued?: (expectedAt: Date) => void}} [options]
   * @returns {Promise<Payment>}
   */
  startPayment(orderId, provider, returnUrl, { onQueued = () => {}, ...options } = {}) {
    const way =
      typeof provider === 'string' ? { provider } : { provider: provider.name, method: methodFor(provider, options) };
    const body = JSON.stringify({ ...way, return_url: returnUrl, ...options });
    return this.#ask({ method: 'POST', path: `${pathOf(orderId)}/payments`, body, onQueued });
  }

  /**
   * The order stays "paying" while its provider is asked, and is "paid" if the money came first.
   * @param {string} orderId
   * @returns {Promise<Order>}
   */
  cancelOrder(orderId) {
    return this.#ask({ method: 'POST', path: `${pathOf(orderId)}/cancel` });
  }

  /**
   * @param {string} orderId
   * @param {{shipping_address?: object, billing_address?: object}} parts Those that change.
   * @returns {Promise<Order>}
   */
  correctOrder(orderId, parts) {
    return this.#ask({ method: 'PATCH', path: pathOf(orderId), body: JSON.stringify(parts) });
  }

  /**
   * @param {string} orderId
   * @param {{reason?: string, lines?: Units[]}} [request] Without lines, it is for the whole order.
   * @returns {Promise<Order>}
   */
  askForRefund(orderId, request = {}) {
    return this.#ask({ method: 'POST', path: `${pathOf(orderId)}/refund-requests`, body: JSON.stringify(request) });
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
   * @param {AbortSignal} [signal] Ends the wait. A browser has only six connections to an HTTP/1.1 server.
   * @returns {Promise<Order>}
   */
  async waitForOrder(orderId, isReady, signal) {
    const deadline = this.#deadline(signal);
    /** @type {Record<string, string>} */
    let headers = {};
    while (performance.now() < deadline.giveUpAt) {
      const reply = await this.#send({ method: 'GET', path: pathOf(orderId), headers }, deadline);
      if (reply.status === 304) continue;
      const order = bodyOf(reply);
      if (isReady(order)) return order;
      headers = { ...LONG_POLL, 'If-None-Match': String(reply.headers.get('ETag')) };
    }
    throw new NoAnswer('The order did not change in time.');
  }

  /** @param {AbortSignal} [signal] */
  #deadline(signal) {
    return { giveUpAt: performance.now() + this.#options.patienceMs, signal };
  }

  /** @returns {Placement | null} */
  #readPlacement() {
    return JSON.parse(this.#options.storage.getItem(PLACEMENT) ?? 'null');
  }

  /** @param {Placement} placement */
  #savePlacement(placement) {
    this.#options.storage.setItem(PLACEMENT, JSON.stringify(placement));
  }

  /** @param {Call} call */
  async #ask(call) {
    return bodyOf(await this.#send(call, this.#deadline()));
  }

  /**
   * Repeats the request after a 429, a 5xx or a lost answer.
   * @param {Call} call
   * @param {Deadline} deadline
   * @returns {Promise<Reply>}
   */
  async #send(call, deadline) {
    let reply = await this.#sendOnce(call, deadline.signal);
    if (isFinal(reply)) return reply;
    if (this.#retryingCalls++ === 0) this.#options.onRetrying(true);
    try {
      for (let backoffMs = FIRST_PAUSE_MS; ; backoffMs = Math.min(2 * backoffMs, LONGEST_PAUSE_MS)) {
        const expectedAt =
          call.onQueued && reply.headers.get('Content-Type') === PROBLEM_TYPE && JSON.parse(reply.text).expected_at;
        if (expectedAt) {
          call.onQueued?.(new Date(expectedAt));
          deadline = this.#deadline();
          backoffMs = FIRST_PAUSE_MS;
        }
        // The random part keeps a crowd that was turned away together from coming back together.
        await pause(retryAfterMs(reply) + backoffMs * (0.5 + Math.random() / 2), deadline);
        reply = await this.#sendOnce(call, deadline.signal);
        if (isFinal(reply)) return reply;
      }
    } finally {
      if (--this.#retryingCalls === 0) this.#options.onRetrying(false);
    }
  }

  /**
   * @param {Call} call
   * @param {AbortSignal} [signal]
   * @returns {Promise<Reply>}
   */
  async #sendOnce({ method, path, headers, body, isOpen, onLost }, signal) {
    const { baseUrl, getToken, fetch } = this.#options;
    headers = { ...headers };
    try {
      if (!isOpen) headers.Authorization = `Bearer ${await getToken()}`;
    } catch (error) {
      if (error instanceof NoAnswer) return NO_REPLY;
      throw error;
    }
    if (body) headers['Content-Type'] = 'application/json';
    const timeout = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    const sentAt = performance.now();
    try {
      const response = await fetch(baseUrl + path, {
        method,
        headers,
        body,
        cache: 'no-store',
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
      if (response.ok) this.#setClock(Date.parse(String(response.headers.get('Date'))), sentAt);
      const isFromProxy = response.status >= 500 && response.headers.get('Content-Type') !== PROBLEM_TYPE;
      if (isFromProxy) onLost?.();
      return { status: response.status, headers: response.headers, text: await response.text() };
    } catch {
      signal?.throwIfAborted();
      onLost?.();
      return NO_REPLY;
    }
  }

  /**
   * A Date header names a whole second, which the gateway's clock showed at some time during the request.
   * @param {number} date
   * @param {number} sentAt
   */
  #setClock(date, sentAt) {
    if (Number.isNaN(date)) return;
    const least = date - performance.now();
    const most = date + 1000 - sentAt;
    // Taking the least keeps a countdown from ending early, and later answers move it closer.
    if (this.#clockOffsetMs < least || this.#clockOffsetMs > most) this.#clockOffsetMs = least;
  }
}

/**
 * A phone cannot scan the code that it shows, and WeChat's own browser opens no other app.
 * @param {Provider} provider
 * @param {PaymentOptions} [options] `in_app` needs the buyer's `openid`.
 * @param {string} [userAgent]
 */
export function methodFor({ methods }, { openid } = {}, userAgent = globalThis.navigator?.userAgent ?? '') {
  const suited = [
    openid && /MicroMessenger/.test(userAgent) && 'in_app',
    /Mobi|Android/.test(userAgent) && 'mobile_web',
  ];
  return suited.filter((method) => method && methods.includes(method))[0] || methods[0];
}

/** @param {Reply} reply */
function isFinal(reply) {
  return reply !== NO_REPLY && reply.status !== 429 && reply.status < 500;
}

/**
 * Finds the order that a placement made. A quote's key is its `jti`.
 * @param {Placement} placement
 */
function filterOf({ key, body }) {
  const claims = JSON.parse(body).quote?.split('.')[1].replaceAll('-', '+').replaceAll('_', '/');
  if (!claims) return `idempotency_key=${key}`;
  const { jti } = JSON.parse(new TextDecoder().decode(Uint8Array.from(atob(claims), (byte) => byte.charCodeAt(0))));
  return `quote_id=${encodeURIComponent(jti)}`;
}

/** @param {string} orderId */
function pathOf(orderId) {
  return `/v1/orders/${encodeURIComponent(orderId)}`;
}

/** @param {string} sale */
function pathOfSale(sale) {
  return `/v1/sales/${encodeURIComponent(sale)}`;
}

/** @param {Reply} reply */
function retryAfterMs(reply) {
  return 1000 * Number(reply.headers.get('Retry-After')) || 0;
}

/**
 * @param {number} durationMs
 * @param {Deadline} deadline
 */
async function pause(durationMs, { giveUpAt }) {
  if (performance.now() + durationMs > giveUpAt) throw new NoAnswer('Orderly did not answer in time.');
  await new Promise((resolve) => setTimeout(resolve, durationMs));
}

/** @param {Reply} reply */
function bodyOf({ status, headers, text }) {
  if (status < 300) return JSON.parse(text);
  if (headers.get('Content-Type') === PROBLEM_TYPE) throw new Refusal(JSON.parse(text));
  throw new NoAnswer(`Something between this page and Orderly answered ${status}.`);
}
