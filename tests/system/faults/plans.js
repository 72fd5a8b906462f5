// What is done to the stack while the load runs. A plan returns its findings, when its last fault ended, and
// perhaps how many kinds of fault it skipped.
import { rmSync } from 'node:fs';
import { built } from '../../support/program.js';
import { placement, Shop, STAFF } from '../../support/shop.js';
import { comesTrue, eventually, sleep } from '../../support/wait.js';
import { dice } from './dice.js';
import { FAULTS } from './faults.js';
import { freezeAcrossMoves, grow, killAtEachStep } from './moves.js';

const FAULTS_AT_ONCE = 3;
const OVERTIME_MS = 90_000; // for the kinds that have not happened yet
const REDELIVERY_MS = 30_000;

/** Deals the kinds from a shuffled deck, again and again. One that met nothing to harm goes back in. */
async function mixed({ stack, load, options }) {
  const wanted = FAULTS.filter(({ name }) => new RegExp(options.only).test(name));
  if (wanted.length === 0) throw new Error(`--only ${options.only} chooses no kind of fault`);
  const kinds = wanted.filter((kind) => stack.ownDisks || !kind.needsOwnDisks);
  const counts = new Map(kinds.map((kind) => [kind, 0]));
  const total = () => [...counts.values()].reduce((sum, count) => sum + count, 0);
  const missing = () => kinds.filter((kind) => counts.get(kind) === 0);
  const dealer = dice(options.seed, 'deck');
  const underWay = new Map();
  let deck = [];
  let enoughAt = Date.now() + options.seconds * 1000;

  const strike = async (kind, serial) => {
    stack.note(`begins: ${kind.name}`);
    const hasHarmed = (await kind.strike(stack, dice(options.seed, 'fault', serial))) !== false;
    stack.note(`${hasHarmed ? 'ends' : 'missed'}: ${kind.name}`);
    if (hasHarmed) counts.set(kind, counts.get(kind) + 1);
    else deck.push(kind);
    if (hasHarmed && total() % 100 === 0) console.log(`${total()} faults, ${load.orders} orders`);
    underWay.delete(kind.target);
  };

  for (let serial = 0; ; ) {
    const now = Date.now();
    if (total() < options.faults || load.orders < options.orders) enoughAt = Math.max(enoughAt, now);
    const isOvertime = now > enoughAt;
    if (isOvertime && (missing().length === 0 || now > enoughAt + OVERTIME_MS)) break;
    if (isOvertime) deck = missing();
    else if (deck.length === 0) deck = dealer.shuffle(kinds);
    const kind = underWay.size < FAULTS_AT_ONCE && deck.find(({ target }) => !underWay.has(target));
    if (kind) {
      deck.splice(deck.indexOf(kind), 1);
      underWay.set(kind.target, strike(kind, serial++));
    }
    // Orders must get through between faults, or the next would have nothing to harm.
    if (kind) await load.flows(Math.max(options.rate / 10, (0.9 * options.orders) / Math.max(options.faults, 1)));
    else await sleep(50);
  }
  await Promise.all(underWay.values());

  console.log(`${total()} faults:`);
  for (const kind of wanted) console.log(`${String(counts.get(kind) ?? 'SKIPPED').padStart(9)}  ${kind.name}`);
  if (kinds.length < wanted.length) console.log('The full-disk faults were SKIPPED: the run has no disks of its own.');
  const findings = missing().map(({ name }) => `faults: "${name}" never happened`);
  return { findings, calmAt: Date.now(), skipped: wanted.length - kinds.length };
}

/** Consumers are frozen just before, so that the disk surely holds envelopes that nobody has read. One service starts
 * while the broker is away, and meets a proxy that accepts its connection and drops it. */
async function wipe({ stack, load, options }) {
  await load.flows(options.rate * 3);
  const consumers = stack.services.filter(({ service }) => service !== 'gateway' && service !== 'order');
  for (const child of consumers) child.signal('SIGSTOP');
  const isWaiting = async () => (await stack.consumers()).some((consumer) => consumer.num_pending > 5);
  await eventually('envelopes wait in the broker', isWaiting);
  await stack.broker.stop('SIGKILL');
  rmSync(stack.broker.store, { recursive: true });
  for (const child of consumers) child.signal('SIGCONT');
  const [latecomer] = stack.replicasOf('order');
  await latecomer.stop('SIGKILL');
  const started = latecomer.start();
  await sleep(1000);
  await stack.broker.start();
  const calmAt = Date.now();
  await started;
  await load.flows(options.rate / 2);
  return { findings: [], calmAt };
}

async function rolling({ stack, load, options }) {
  const findings = [];
  for (const child of dice(options.seed, 'rolling').shuffle(stack.services)) {
    await load.flows(options.rate / 4);
    const status = await child.stop('SIGTERM');
    if (status !== 0) findings.push(`restart: ${child.name} ended with ${status}`);
    const delivered = new Map((await stack.consumers()).map((it) => [it.stream_name, it.delivered.stream_seq]));
    await child.start();
    await eventually(`${child.name} is ready`, child.isReady);
    const isAcknowledged = async () =>
      (await stack.consumers()).every((it) => it.ack_floor.stream_seq >= delivered.get(it.stream_name));
    if (!(await comesTrue(isAcknowledged, REDELIVERY_MS / 3)))
      findings.push(`restart: ${child.name} left a message waiting for its redelivery time-out`);
  }
  console.log(`${stack.services.length} processes restarted`);
  return { findings, calmAt: Date.now() };
}

/** Until the last process is replaced, no gateway may take an order with a field that an older one would drop. */
async function upgrade({ stack, load, options }) {
  const findings = [];
  const shop = new Shop(stack);
  const tooNew = placement(STAFF, { kettle: 1 }, { buyer: 'early', external_ref: 'A1' });
  await load.flows(options.rate * 3);
  process.env.ORDERLY_BIN_DIR = options.bin;
  await stack.command('migrate');
  for (const child of dice(options.seed, 'upgrade').shuffle(stack.services)) {
    await load.flows(options.rate * 2);
    for (const replica of [0, 1]) {
      const { status } = await shop.call({ ...tooNew, route: 'POST /admin/v1/orders' }, { replica });
      if (status !== 422 && status !== 503) findings.push(`upgrade: a new field got ${status} before ${child.name}`);
    }
    if (load.counts.drops) findings.push(`upgrade: a sale was made before ${child.name}`);
    await child.stop('SIGTERM');
    child.argv = [built(`orderly-${child.service}`)];
    await child.start();
    await eventually(`${child.name} is ready`, child.isReady);
  }
  await eventually('new features can be used', () => load.counts.drops);
  await load.flows(options.rate * 5);
  return { findings, calmAt: Date.now() };
}

/** Short enough for the faults to outlast them. */
const SHORT_TIMES = {
  ORDERLY_DATABASE_TIMEOUT: '2s',
  ORDERLY_PROVIDER_TIMEOUT: '1s',
  ORDERLY_CLOSE_GRACE: '2s',
};

const HARMED_MOVES = { hasMoves: true, placeDeadlineMs: 4000, settings: SHORT_TIMES };
const CALM_MOVES = { hasMoves: true, placeDeadlineMs: 30_000, checks: ['expired', 'pauses'] };

export const PLANS = {
  mixed: { run: mixed, placeDeadlineMs: 4000, settings: SHORT_TIMES },
  wipe: { run: wipe, placeDeadlineMs: 30_000, settleMs: 30_000 },
  rolling: { run: rolling, placeDeadlineMs: 30_000, checks: ['expired'] },
  upgrade: { run: upgrade, placeDeadlineMs: 30_000, checks: ['expired'] },
  grow: { ...CALM_MOVES, run: grow },
  'kill-mover': { ...CALM_MOVES, run: killAtEachStep('mover', 'mover, then abort') },
  'kill-database': { ...HARMED_MOVES, run: killAtEachStep('source', 'target') },
  'kill-replica': { ...HARMED_MOVES, run: killAtEachStep('order replica') },
  'frozen-replica': { ...HARMED_MOVES, run: freezeAcrossMoves },
};
