// A basket with a coupon, shipping and tax. The shop's back end prices it, and the browser places that quote.
import { byId, element, inputById, onPress, setEnabled, setFacts, setText } from './dom.js';
import { explain, formatMoney, text } from './language.js';
import { NoAnswer, Refusal } from './orderly.js';

/** @import {Basket as Contents, Quote} from './back-end.js' */
/** @import {Checkout} from './checkout.js' */
/** @import {Sku} from './orderly.js' */

const MOST_UNITS = 99;

export class Basket {
  #checkout;
  #getQuote;
  /** The quote's `jti`. However often the basket is priced, it makes one order. */
  #id = crypto.randomUUID();
  /** @type {Map<string, {title: string, quantity: number}>} */
  #lines = new Map();
  /** @type {Quote | null} */
  #quote = null;
  #pricings = 0;
  #notice = () => '';

  /**
   * @param {Checkout} checkout
   * @param {(contents: Contents) => Promise<Quote>} getQuote
   */
  constructor(checkout, getQuote) {
    this.#checkout = checkout;
    this.#getQuote = getQuote;
    for (const id of ['coupon', 'country']) byId(id).addEventListener('input', () => this.#price());
    onPress(byId('basket-order'), () => this.#order());
  }

  /** @param {Sku} sku */
  add({ sku, title }) {
    this.#lines.set(sku, { title, quantity: Math.min((this.#lines.get(sku)?.quantity ?? 0) + 1, MOST_UNITS) });
    this.#price();
  }

  draw() {
    byId('basket-contents').hidden = this.#lines.size === 0;
    setText(byId('basket-notice'), this.#lines.size ? this.#notice() : text().basket.empty);
    setEnabled(byId('basket-order'), Boolean(this.#quote) && !this.#checkout.isBusy);
    setFacts(byId('basket-totals'), this.#quote ? totalsOf(this.#quote.order) : []);
    const list = byId('basket-lines');
    const shown = JSON.stringify([text().tag, ...this.#lines]);
    if (list.dataset.shown === shown) return;
    list.dataset.shown = shown;
    list.replaceChildren(
      ...[...this.#lines].map(([sku, { title, quantity }]) => {
        const remove = element(
          'button',
          { type: 'button', ariaLabel: `${text().basket.remove} ${title}` },
          text().basket.remove,
        );
        onPress(remove, () => this.#lines.delete(sku) && this.#price());
        return element('li', {}, `${title} × ${quantity}`, remove);
      }),
    );
  }

  async #price() {
    const pricing = ++this.#pricings;
    const lines = [...this.#lines].map(([sku, { quantity }]) => ({ sku, quantity }));
    const coupon = inputById('coupon').value.trim();
    this.#quote = null;
    this.draw();
    if (lines.length === 0) return;
    try {
      const quote = await this.#getQuote({ id: this.#id, lines, coupon, country: inputById('country').value });
      if (pricing !== this.#pricings) return;
      this.#quote = quote;
      this.#notice = () => (coupon && !quote.order.discount ? text().basket.noSuchCoupon : '');
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof NoAnswer)) throw error;
      if (pricing === this.#pricings) this.#notice = () => explain(error);
    }
    this.draw();
  }

  async #order() {
    const shipping_address = { line1: inputById('street').value || undefined };
    if (await this.#checkout.place({ quote: String(this.#quote?.quote), shipping_address })) {
      this.#id = crypto.randomUUID();
      this.#lines.clear();
    }
    this.#price(); // also renews a quote that has expired
  }
}

/**
 * @param {Quote['order']} order
 * @returns {[string, string][]}
 */
function totalsOf(order) {
  const { tax = 0, shipping_tax = 0, included_tax = 0, shipping_included_tax = 0 } = order;
  /** @type {[string, number][]} */
  const amounts = [
    [text().basket.discount, -order.discount],
    [text().basket.shipping, order.shipping_fee],
    [text().basket.tax, tax + shipping_tax],
    [text().total, order.expected_total],
    [text().basket.includedTax, included_tax + shipping_included_tax],
  ];
  return amounts.filter(([, amount]) => amount).map(([name, amount]) => [name, formatMoney(amount, order.currency)]);
}
