/** `requests` are tries at a gateway, repeats included. Of those, `dropped` got no answer, and the last two a 503. */
const COUNTS = ['orders', 'requests', 'dropped', 'unavailable', 'overloaded', 'drops'];

/** Counts that the load's thread keeps and the main thread reads. */
export class Tally {
  constructor(memory = new Int32Array(new SharedArrayBuffer(4 * COUNTS.length))) {
    this.memory = memory;
  }

  add(name) {
    Atomics.add(this.memory, COUNTS.indexOf(name), 1);
  }

  read() {
    return Object.fromEntries(COUNTS.map((name, index) => [name, Atomics.load(this.memory, index)]));
  }
}
