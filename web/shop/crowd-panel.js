// The buttons that send a crowd and start a new sale, and what became of the crowd.
import { emptyTally, sendCrowd } from './crowd.js';
import { byId, inputById, onPress, setEnabled, setFacts, setText } from './dom.js';
import { explain, text } from './language.js';
import { NoAnswer, Refusal } from './orderly.js';

/** @import {Shop} from './back-end.js' */
/** @import {Shelf} from './shelf.js' */

export class CrowdPanel {
  #shelf;
  #unitsPerSale;
  #tally = emptyTally();
  /** @type {AbortController | null} While a crowd is under way. */
  #crowd = null;
  #notice = () => '';

  /**
   * @param {Shop} shop
   * @param {Shelf} shelf
   */
  constructor(shop, shelf) {
    this.#shelf = shelf;
    this.#unitsPerSale = shop.sale_units;
    byId('console').setAttribute('href', shop.console_url);
    onPress(byId('new-sale'), () => this.#reportFailure(this.#startSale()));
    byId('crowd-form').addEventListener('submit', (event) => {
      event.preventDefault();
      if (this.#crowd) this.#crowd.abort();
      else this.#reportFailure(this.#send(inputById('crowd-size').valueAsNumber));
    });
  }

  draw() {
    setText(byId('crowd-send'), this.#crowd ? text().stopCrowd : text().sendCrowd);
    setEnabled(byId('new-sale'), !this.#crowd);
    setText(byId('crowd-state'), this.#notice());
    const names = /** @type {(keyof import('./crowd.js').Tally)[]} */ (Object.keys(this.#tally));
    setFacts(
      byId('tally'),
      names.map((name) => [text().tally[name], String(this.#tally[name])]),
    );
  }

  async #startSale() {
    this.#notice = () => '';
    await this.#shelf.startSale();
  }

  /** @param {number} size */
  async #send(size) {
    const shelf = this.#shelf;
    this.#crowd = new AbortController();
    const { signal } = this.#crowd;
    this.#tally = emptyTally();
    try {
      if (this.#isSaleSpent()) await this.#startSale();
      this.#notice = () => (this.#tally.arrived ? text().crowdShops : text().crowdWaits);
      await sendCrowd({ sku: shelf.sale.sku, size, delayMs: shelf.msToStart, tally: this.#tally, signal });
      this.#notice = () => text().crowdLeft;
    } finally {
      this.#crowd = null;
    }
  }

  /** A few units come back after a sale, as unpaid orders expire. They are no sale to watch. */
  #isSaleSpent() {
    return this.#shelf.saleState === 'over' || this.#shelf.sale.available < this.#unitsPerSale / 5;
  }

  /** @param {Promise<void>} work */
  async #reportFailure(work) {
    try {
      await work;
    } catch (error) {
      this.#notice = () => explain(error);
      if (!(error instanceof Refusal || error instanceof NoAnswer)) throw error;
    }
  }
}
