// One buyer's way from "Buy" to "Paid". orderly.js repeats the requests; this decides what the buyer is told.
import { byId, element, onPress, setEnabled, setText } from './dom.js';
import { explain, formatDuration, text } from './language.js';
import { drawOrder, drawOtherOrders, isPayable } from './order-view.js';
import { methodFor, NoAnswer, Refusal } from './orderly.js';

/** @import {NewOrder, Order, Orderly, Provider} from './orderly.js' */

const ASK_AGAIN_MS = 2000;

export class Checkout {
  /** True while a call that the buyer asked for is under way. */
  isBusy = false;
  #orderly;
  /** @type {Map<string, Order>} Newest first. */
  #orders = new Map();
  #shownId = '';
  #following = new AbortController();
  /** @type {{provider: Provider, button: HTMLElement}[]} */
  #waysToPay = [];
  /** A function, so that it follows the language. */
  #notice = () => '';
  /** @type {(() => void) | null} */
  #tryAgain = null;

  /** @param {Orderly} orderly */
  constructor(orderly) {
    this.#orderly = orderly;
    onPress(byId('cancel'), () => this.#cancel(this.#shownId));
    onPress(byId('try-again'), () => this.#tryAgain?.());
  }

  /** Does not wait for the order or payment services, so that the shelf shows even if they are slow. */
  open() {
    this.#offerWaysToPay();
    // The provider's page leads back to ?order=. That proves nothing, so the order is read like any other.
    const named = new URLSearchParams(location.search).get('order');
    if (named) {
      this.#follow(named);
      if (performance.getEntriesByType('navigation')[0].toJSON().type === 'navigate') byId('checkout').scrollIntoView();
    }
    this.#loadOrders();
    // If the page was reloaded before it learned the outcome, the same key finds the same order.
    const unfinished = this.#orderly.unfinishedRequest();
    if (unfinished) this.place(unfinished);
  }

  /** @param {NewOrder} request */
  place(request) {
    return this.#act(async () => {
      this.#notice = () => text().placing;
      const order = await this.#orderly.placeOrder(request, (expectedAt) => {
        this.#notice = () => {
          const waitMs = expectedAt.getTime() - this.#orderly.now();
          return waitMs > 0 ? text().queuedFor(formatDuration(waitMs)) : text().queued;
        };
      });
      this.#orders = new Map([[order.id, order], ...this.#orders]);
      this.#follow(order.id);
    });
  }

  draw() {
    const order = this.#orders.get(this.#shownId);
    setText(byId('notice'), this.#notice());
    byId('try-again').hidden = !this.#tryAgain;
    byId('no-order').hidden = Boolean(order || this.#notice());
    byId('order').hidden = !order;
    drawOtherOrders([...this.#orders.values()].filter((other) => other !== order));
    if (!order) return;

    drawOrder(order, this.#orderly.now());
    byId('order-actions').hidden = !isPayable(order);
    setEnabled(byId('cancel'), !this.isBusy);
    for (const { provider, button } of this.#waysToPay) {
      setText(button, (methodFor(provider) === 'qr' ? text().payByQr : text().payAt)(provider.name));
      setEnabled(button, !this.isBusy);
    }
  }

  /**
   * @param {string} orderId
   * @param {Provider} provider
   */
  #pay(orderId, provider) {
    this.#act(async () => {
      this.#notice = () => text().openingPayment;
      const payment = await this.#orderly.startPayment(orderId, provider, `${location.origin}/?order=${orderId}`, {
        locale: document.documentElement.lang,
        onQueued: (expectedAt) => {
          this.#notice = () =>
            text().waitingToPay(formatDuration(Math.max(expectedAt.getTime() - this.#orderly.now(), 1000)));
        },
      });
      // A QR code is drawn from the order's live attempt instead, so that it is still there after a reload.
      if (payment.action === 'redirect') location.assign(payment.pay_url);
    });
  }

  /** @param {string} orderId */
  #cancel(orderId) {
    this.#act(async () => this.#remember(await this.#orderly.cancelOrder(orderId)));
  }

  /**
   * @param {() => Promise<void>} action Safe to run twice.
   * @returns {Promise<boolean>} Whether it succeeded.
   */
  async #act(action) {
    if (this.isBusy) return false;
    this.isBusy = true;
    this.#tryAgain = null;
    byId('checkout-title').focus();
    try {
      await action();
      this.#notice = () => '';
      return true;
    } catch (error) {
      this.#notice = () => explain(error);
      if (error instanceof NoAnswer) this.#tryAgain = () => this.#act(action);
      else if (!(error instanceof Refusal)) throw error;
      else if (error.problem.code === 'unpaid_order_exists') this.#follow(String(error.problem.order_id));
      return false;
    } finally {
      this.isBusy = false;
      this.draw();
    }
  }

  /**
   * Shows an order and each change to it, until another takes its place.
   * @param {string} orderId
   */
  #follow(orderId) {
    this.#following.abort();
    this.#following = new AbortController();
    const { signal } = this.#following;
    this.#shownId = orderId;
    history.replaceState(null, '', `?order=${encodeURIComponent(orderId)}`);
    const showAndGoOn = (/** @type {Order} */ order) => {
      this.#remember(order);
      return false;
    };
    this.#persist(() => this.#orderly.waitForOrder(orderId, showAndGoOn, signal), signal);
  }

  #loadOrders() {
    this.#persist(async () => {
      const orders = await this.#orderly.listOrders(5);
      for (const order of orders) this.#remember(order);
      if (!this.#shownId && orders.length > 0) this.#follow(orders[0].id);
    });
  }

  #offerWaysToPay() {
    this.#persist(async () => {
      for (const provider of await this.#orderly.listProviders()) {
        const button = element('button', { type: 'button', className: 'primary' });
        onPress(button, () => this.#pay(this.#shownId, provider));
        byId('cancel').before(button);
        this.#waysToPay.push({ provider, button });
      }
      this.draw();
    });
  }

  /**
   * Repeats a read for as long as the page needs it.
   * @param {() => Promise<unknown>} read
   * @param {AbortSignal} [signal]
   */
  async #persist(read, signal) {
    try {
      await read();
    } catch (error) {
      if (signal?.aborted) return;
      if (error instanceof NoAnswer) setTimeout(() => this.#persist(read, signal), ASK_AGAIN_MS);
      else if (error instanceof Refusal) this.#notice = () => explain(error);
      else throw error;
    }
  }

  /** @param {Order} order */
  #remember(order) {
    // Answers can overtake each other.
    if (order.version >= (this.#orders.get(order.id)?.version ?? 0)) this.#orders.set(order.id, order);
    this.draw();
  }
}
