// The flash sale with its countdown, and the other products.
import { byId, element, inputById, onPress, setEnabled, setText } from './dom.js';
import { formatDuration, formatMoney, text } from './language.js';
import { NoAnswer } from './orderly.js';

/** @import {Orderly, Sku} from './orderly.js' */
/** @import {Checkout} from './checkout.js' */
/** @import {Shop} from './back-end.js' */

const REFRESH_MS = 1000;
const MOST_PRODUCTS = 8;

/**
 * @param {Sku} sku
 * @param {number} now
 * @returns {'over' | 'soon' | 'paused' | 'soldOut' | 'open'}
 */
function stateOf(sku, now) {
  if (sku.sale_ends_at && now >= Date.parse(sku.sale_ends_at)) return 'over';
  if (sku.sale_starts_at && now < Date.parse(sku.sale_starts_at)) return 'soon';
  if (sku.paused) return 'paused';
  return sku.available > 0 ? 'open' : 'soldOut';
}

export class Shelf {
  #orderly;
  #shop;
  #checkout;
  #basket;
  #startSale;
  /** @type {Map<string, Sku>} */
  #skus = new Map();
  /** @type {(() => void)[]} */
  #drawProducts = [];

  /**
   * @param {Orderly} orderly
   * @param {Shop} shop
   * @param {Checkout} checkout
   * @param {import('./basket.js').Basket} basket
   * @param {() => Promise<Sku>} startSale
   */
  constructor(orderly, shop, checkout, basket, startSale) {
    this.#basket = basket;
    this.#orderly = orderly;
    this.#shop = shop;
    this.#checkout = checkout;
    this.#startSale = startSale;
  }

  async open() {
    const { sale_sku } = this.#shop;
    const [newest, sale] = await Promise.all([this.#orderly.listSkus(), this.#orderly.listSkus([sale_sku])]);
    const products = newest
      .filter(({ sku }) => sku !== sale_sku)
      .slice(0, MOST_PRODUCTS)
      .reverse();
    this.#remember([...sale, ...products]);
    if (sale.length === 0) await this.startSale();

    onPress(byId('sale-buy'), () => this.#buy(sale_sku, inputById('note').value));
    byId('products').append(...products.map(({ sku }) => this.#makeProduct(sku)));
    byId('shelf').hidden = products.length === 0;
    this.#keepFresh();
  }

  /** The SKU of the flash sale. */
  get sale() {
    return this.#sku(this.#shop.sale_sku);
  }

  get saleState() {
    return stateOf(this.sale, this.#orderly.now());
  }

  /** By the gateway's clock: the visitor's may be minutes out. */
  get msToStart() {
    return this.saleState === 'soon' ? Date.parse(String(this.sale.sale_starts_at)) - this.#orderly.now() : 0;
  }

  async startSale() {
    this.#remember([await this.#startSale()]);
  }

  draw() {
    const { sale, saleState, msToStart } = this;
    setText(byId('sale-title'), sale.title);
    setText(byId('sale-price'), formatMoney(sale.price, sale.currency));
    setText(byId('sale-state'), msToStart ? text().startsIn : text().sale[saleState]);
    setText(byId('sale-countdown'), msToStart ? formatDuration(msToStart) : '');
    setText(byId('sale-left'), text().left(sale.available));
    Object.assign(byId('sale-stock'), { max: Math.max(this.#shop.sale_units, sale.available), value: sale.available });
    setEnabled(byId('sale-buy'), this.#canBuy(sale));
    for (const drawProduct of this.#drawProducts) drawProduct();
  }

  /** @param {string} name */
  #makeProduct(name) {
    const [title, price, stock] = [element('h3', {}), element('p', {}), element('p', { className: 'quiet' })];
    const button = element('button', { type: 'button' });
    const add = element('button', { type: 'button' });
    onPress(button, () => this.#buy(name, ''));
    onPress(add, () => this.#basket.add(this.#sku(name)));
    this.#drawProducts.push(() => {
      const sku = this.#sku(name);
      const state = stateOf(sku, this.#orderly.now());
      const limit = sku.limit_per_buyer ? ` · ${text().limit(sku.limit_per_buyer)}` : '';
      setText(title, sku.title);
      setText(price, formatMoney(sku.price, sku.currency));
      setText(stock, state === 'open' ? text().left(sku.available) + limit : text().sale[state]);
      setText(button, text().buy);
      button.ariaLabel = `${text().buy} ${sku.title}`;
      setEnabled(button, this.#canBuy(sku));
      setText(add, text().basket.add);
      add.ariaLabel = `${text().basket.add}: ${sku.title}`;
      setEnabled(add, state === 'open');
    });
    return element('li', { className: 'panel' }, title, price, stock, button, add);
  }

  /** @param {Sku} sku */
  #canBuy(sku) {
    return stateOf(sku, this.#orderly.now()) === 'open' && !this.#checkout.isBusy;
  }

  /**
   * @param {string} sku
   * @param {string} note
   */
  #buy(sku, note) {
    // With `expected_total`, nobody is charged a price that they did not see.
    this.#checkout.place({
      lines: [{ sku, quantity: 1 }],
      expected_total: this.#sku(sku).price,
      note: note || undefined,
    });
  }

  /** The gateway answers for named SKUs from its cache, so every visitor can afford to ask. */
  async #keepFresh() {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS * (0.5 + Math.random() / 2)));
      try {
        this.#remember(await this.#orderly.listSkus([...this.#skus.keys()]));
      } catch (error) {
        if (!(error instanceof NoAnswer)) throw error;
      }
    }
  }

  /** @param {Sku[]} skus */
  #remember(skus) {
    for (const sku of skus) this.#skus.set(sku.sku, sku);
  }

  /** @param {string} name */
  #sku(name) {
    return /** @type {Sku} */ (this.#skus.get(name));
  }
}
