// The products that are not in the drop.
import { byId, element, onPress, setEnabled, setText } from './dom.js';
import { formatMoney, text } from './language.js';
import { keepFresh } from './refresh.js';

/** @import {Orderly, Sku} from './orderly.js' */

const PAGE_SIZE = 24;

/**
 * @param {Sku} sku
 * @param {number} now
 */
function stateOf(sku, now) {
  if (sku.sale_ends_at && now >= Date.parse(sku.sale_ends_at)) return 'ended';
  if (sku.sale_starts_at && now < Date.parse(sku.sale_starts_at)) return 'upcoming';
  if (sku.paused) return 'paused';
  return sku.available > 0 ? 'on_sale' : 'sold_out';
}

export class Shelf {
  #orderly;
  #drop;
  #checkout;
  #basket;
  #pages = 1;
  /** @type {Sku[]} */
  #skus = [];
  /** @type {Map<string, {item: HTMLElement, draw: (sku: Sku) => void}>} */
  #products = new Map();

  /**
   * @param {Orderly} orderly
   * @param {import('./drop.js').Drop} drop
   * @param {import('./checkout.js').Checkout} checkout
   * @param {import('./basket.js').Basket} basket
   */
  constructor(orderly, drop, checkout, basket) {
    this.#orderly = orderly;
    this.#drop = drop;
    this.#checkout = checkout;
    this.#basket = basket;
  }

  async open() {
    await this.#refresh();
    onPress(byId('more-products'), () => this.#pages++);
    keepFresh(() => this.#refresh());
  }

  draw() {
    const skus = this.#skus.filter(({ sku }) => !this.#drop.sale.stock.some((size) => size.sku === sku));
    for (const [name, { item }] of this.#products) item.hidden = !skus.some(({ sku }) => sku === name);
    // A new product goes last, so that no button moves from under a finger.
    for (const sku of skus) (this.#products.get(sku.sku) ?? this.#addProduct(sku)).draw(sku);
  }

  /** @param {Sku} shown */
  #addProduct(shown) {
    const [title, price, stock] = [element('h3', {}), element('p', {}), element('p', { className: 'quiet' })];
    const [buy, add] = [element('button', { type: 'button' }), element('button', { type: 'button' })];
    onPress(buy, () => this.#checkout.place({ lines: [{ sku: shown.sku, quantity: 1 }], expected_total: shown.price }));
    onPress(add, () => this.#basket.add(shown));
    const draw = (/** @type {Sku} */ sku) => {
      shown = sku;
      const state = stateOf(sku, this.#orderly.now());
      setText(title, sku.title);
      setText(price, formatMoney(sku.price, sku.currency));
      setText(stock, describeStock(sku, state));
      setText(buy, text().buy);
      buy.ariaLabel = `${text().buy} ${sku.title}`;
      setEnabled(buy, state === 'on_sale' && !this.#checkout.isBusy);
      setText(add, text().basket.add);
      add.ariaLabel = `${text().basket.add}: ${sku.title}`;
      setEnabled(add, state === 'on_sale');
    };
    const product = { item: element('li', { className: 'panel' }, title, price, stock, buy, add), draw };
    this.#products.set(shown.sku, product);
    byId('products').append(product.item);
    return product;
  }

  async #refresh() {
    const skus = [];
    /** @type {string | null} */
    let cursor = '';
    for (let page = 0; page < this.#pages && cursor !== null; page++) {
      const { data, next_cursor } = await this.#orderly.browseSkus(PAGE_SIZE, cursor);
      skus.push(...data);
      cursor = next_cursor;
    }
    this.#skus = skus;
    byId('more-products').hidden = cursor === null;
  }
}

/**
 * @param {Sku} sku
 * @param {ReturnType<typeof stateOf>} state
 */
function describeStock({ available, limit_per_buyer, sale_starts_at }, state) {
  if (state === 'upcoming')
    return text().startsAt(
      new Date(String(sale_starts_at)).toLocaleString(text().tag, { dateStyle: 'medium', timeStyle: 'short' }),
    );
  if (state !== 'on_sale') return text().sale[state];
  return text().left(available) + (limit_per_buyer ? ` · ${text().limit(limit_per_buyer)}` : '');
}
