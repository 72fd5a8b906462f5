// The buttons that send a crowd and start a new drop, and what became of the crowd.
import { emptyTally, sendCrowd } from './crowd.js';
import { byId, inputById, onPress, setEnabled, setFacts, setText } from './dom.js';
import { explain, text } from './language.js';
import { NoAnswer, Refusal } from './orderly.js';

/** A crowd needs this long to sign in and to enter. */
const LEAST_COUNTDOWN_MS = 5000;

export class CrowdPanel {
  #drop;
  #tally = emptyTally();
  /** @type {AbortController | null} While a crowd is under way. */
  #crowd = null;
  #notice = () => '';

  /**
   * @param {import('./back-end.js').Shop} shop
   * @param {import('./drop.js').Drop} drop
   */
  constructor(shop, drop) {
    this.#drop = drop;
    byId('console').setAttribute('href', shop.console_url);
    onPress(byId('new-sale'), () => this.#reportFailure(this.#restart()));
    onPress(byId('crowd-stop'), () => this.#crowd?.abort());
    byId('crowd-form').addEventListener('submit', (event) => {
      event.preventDefault();
      if (!this.#crowd) this.#reportFailure(this.#send(inputById('crowd-size').valueAsNumber));
    });
  }

  draw() {
    setEnabled(byId('crowd-send'), !this.#crowd);
    byId('new-sale').hidden = Boolean(this.#crowd);
    byId('crowd-stop').hidden = !this.#crowd;
    setText(byId('crowd-state'), this.#notice());
    const names = /** @type {(keyof import('./crowd.js').Tally)[]} */ (Object.keys(this.#tally));
    setFacts(
      byId('tally'),
      names.map((name) => [text().tally[name], String(this.#tally[name])]),
    );
  }

  async #restart() {
    this.#notice = () => '';
    await this.#drop.restart(inputById('crowd-waitlist').checked);
  }

  /** @param {number} size */
  async #send(size) {
    const drop = this.#drop;
    const [crowd, tally] = [new AbortController(), emptyTally()];
    const { signal } = crowd;
    this.#crowd = crowd;
    this.#tally = tally;
    try {
      const isAsChosen = Boolean(drop.sale.waitlist) === inputById('crowd-waitlist').checked;
      if (!isAsChosen || drop.msToStart < LEAST_COUNTDOWN_MS) await this.#restart();
      this.#notice = () => (drop.msToStart ? text().crowdWaits : text().crowdShops);
      const stock = await sendCrowd({ sale: drop.sale, size, delayMs: drop.msToStart, tally, signal });
      this.#notice = () => (signal.aborted ? text().crowdStopped : text().whoWon(tally.scripts, tally.people, stock));
    } finally {
      this.#crowd = null;
    }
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
