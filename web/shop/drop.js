// The drop: a countdown, a size, the buyer's place on the waitlist, and their turn.
import { byId, element, inputById, onPress, setEnabled, setText } from './dom.js';
import { explain, formatDuration, formatMoney, lookUp, text } from './language.js';
import { NoAnswer, Refusal } from './orderly.js';
import { keepFresh } from './refresh.js';

/** @import {Entry, Orderly, Sale} from './orderly.js' */

/** @param {string} sku */
const sizeOf = (sku) => sku.slice(sku.lastIndexOf('-') + 1);

export class Drop {
  /** @type {Sale} */
  sale = { sale: '', title: '', starts_at: '', waitlist: null, stock: [] };
  #orderly;
  #shop;
  #checkout;
  #startSale;
  /** @type {Entry | null} */
  #entry = null;
  #following = new AbortController();
  #chosen = '';
  #notice = () => '';

  /**
   * @param {Orderly} orderly
   * @param {import('./back-end.js').Shop} shop
   * @param {import('./checkout.js').Checkout} checkout
   * @param {(hasWaitlist: boolean) => Promise<import('./orderly.js').Sku>} startSale
   */
  constructor(orderly, shop, checkout, startSale) {
    this.#orderly = orderly;
    this.#shop = shop;
    this.#checkout = checkout;
    this.#startSale = startSale;
  }

  async open() {
    await this.#refresh();
    if (!this.sale.sale) await this.restart(true);
    onPress(byId('sale-buy'), () => (this.#nextStep === 'buyNow' ? this.#buy() : this.#enter()));
    onPress(byId('sale-leave'), () => this.#change(() => this.#orderly.leave(this.sale.sale)));
    byId('sizes').addEventListener('change', ({ target }) => {
      this.#chosen = /** @type {HTMLInputElement} */ (target).value;
    });
    keepFresh(() => this.#refresh());
  }

  /** By the gateway's clock: the visitor's may be minutes out. */
  get msToStart() {
    return Math.max(Date.parse(this.sale.starts_at) - this.#orderly.now(), 0);
  }

  /** @param {boolean} hasWaitlist */
  async restart(hasWaitlist) {
    await this.#show((await this.#startSale(hasWaitlist)).sale);
  }

  draw() {
    const [size, msToStart] = [this.#size, this.msToStart];
    if (!size) return;
    const isCounting = size.state === 'upcoming' && msToStart > 0;
    setText(byId('sale-title'), this.sale.title);
    setText(byId('sale-price'), formatMoney(size.price, size.currency));
    setText(byId('sale-state'), isCounting ? text().startsIn : (lookUp(text().sale, size.state) ?? ''));
    setText(byId('sale-countdown'), isCounting ? formatDuration(msToStart) : '');
    setText(
      byId('sale-left'),
      text().left(size.available) + (size.waiting ? ` · ${text().waiting(size.waiting)}` : ''),
    );
    Object.assign(byId('sale-stock'), { max: Math.max(this.#shop.sale_units, size.available), value: size.available });
    setText(byId('sale-entry'), this.#notice() || this.#describeEntry());
    const msLeft = Date.parse(String(this.#entry?.offer_expires_at)) - this.#orderly.now() - 1000;
    setText(byId('sale-offer'), msLeft > 0 ? text().orderWithin(formatDuration(msLeft)) : '');
    setText(byId('sale-buy'), text()[this.#nextStep ?? (this.sale.waitlist ? 'join' : 'buyNow')]);
    setEnabled(byId('sale-buy'), Boolean(this.#nextStep) && !this.#checkout.isBusy);
    byId('sale-buy').hidden = this.#entry?.status === 'waiting';
    byId('sale-leave').hidden = !this.#isEntered;
    this.#drawSizes(size.sku);
  }

  /** @param {string} chosen */
  #drawSizes(chosen) {
    const list = byId('sizes');
    const shown = this.sale.stock.map(({ sku }) => sku);
    if (list.dataset.shown !== shown.join()) {
      list.dataset.shown = shown.join();
      const choice = (/** @type {string} */ sku) =>
        Object.assign(document.createElement('input'), { type: 'radio', name: 'size', value: sku });
      list.replaceChildren(...shown.map((sku) => element('label', {}, choice(sku), sizeOf(sku))));
    }
    for (const input of list.querySelectorAll('input'))
      Object.assign(input, { checked: input.value === chosen, disabled: this.#isEntered && input.value !== chosen });
  }

  get #isEntered() {
    return this.#entry?.status === 'waiting' || this.#entry?.status === 'offered';
  }

  get #size() {
    const wanted = this.#isEntered ? this.#entry?.sku : this.#chosen;
    return this.sale.stock.find(({ sku }) => sku === wanted) ?? this.sale.stock.at(0);
  }

  get #nextStep() {
    const state = this.#size?.state;
    if (this.#entry?.status === 'offered') return 'buyNow';
    if (this.#entry?.status === 'waiting' || this.#entry?.status === 'ordered') return null;
    if (this.sale.waitlist && (state === 'upcoming' || state === 'waitlist'))
      return state === 'upcoming' ? 'enter' : 'join';
    return state === 'on_sale' || (state === 'upcoming' && this.msToStart === 0) ? 'buyNow' : null;
  }

  #describeEntry() {
    if (!this.#entry) return '';
    const { status, position } = this.#entry;
    return position ? text().youAreNumber(position) : (lookUp(text().entry, status) ?? '');
  }

  async #buy() {
    const size = this.#size;
    if (!size) return;
    // With `expected_total`, nobody is charged a price that they did not see.
    const note = inputById('note').value || undefined;
    await this.#checkout.place({ lines: [{ sku: size.sku, quantity: 1 }], expected_total: size.price, note });
    this.#follow();
  }

  #enter() {
    this.#change(() => this.#orderly.enter(this.sale.sale, { sku: String(this.#size?.sku), quantity: 1 }));
  }

  /** @param {() => Promise<Entry>} call */
  async #change(call) {
    this.#notice = () => '';
    try {
      this.#entry = await call();
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof NoAnswer)) throw error;
      this.#notice = () => explain(error);
    }
    this.#follow();
  }

  /** The entry is kept by Orderly, so this also finds it after a reload. */
  #follow() {
    this.#following.abort();
    this.#following = new AbortController();
    const { signal } = this.#following;
    if (!this.sale.waitlist) return;
    const show = (/** @type {Entry | null} */ entry) => {
      this.#entry = entry;
      this.#chosen = entry?.sku ?? this.#chosen;
      return !entry || entry.status === 'lapsed' || entry.status === 'withdrawn';
    };
    this.#orderly.followEntry(this.sale.sale, show, signal).catch((error) => {
      if (!signal.aborted) this.#notice = () => explain(error);
    });
  }

  /** Each drop is a new sale, which its SKUs name. */
  async #refresh() {
    const [sku] = await this.#orderly.listSkus([this.#shop.sale_sku]);
    await this.#show(sku?.sale && sku.sale > this.sale.sale ? sku.sale : this.sale.sale);
  }

  /** @param {string | null} name */
  async #show(name) {
    const sale = name && (await this.#orderly.getSale(name));
    if (!sale || sale.sale < this.sale.sale) return;
    const isNew = sale.sale !== this.sale.sale;
    this.sale = sale;
    if (!isNew) return;
    this.#entry = null;
    this.#notice = () => '';
    this.#follow();
  }
}
