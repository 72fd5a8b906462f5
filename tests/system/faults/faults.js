// Every kind of fault. `strike(stack, dice)` does the harm and ends it, and returns false if it met nothing to harm.
// Faults with different targets overlap.
import assert from 'node:assert';
import { rm, writeFile } from 'node:fs/promises';
import { call } from '../../support/http.js';
import { run } from '../../support/program.js';
import { SERVICES } from '../../support/stack.js';
import { comesTrue, eventually, sleep } from '../../support/wait.js';
import { sqlFile } from './checker.js';
import { POISONS, poisonMark, withPoison } from './poison.js';
import { DISK_SIZE } from './proxied-stack.js';

/** Mostly brief; now and then longer than the time-outs, leases and deadlines of the run. */
const aWhile = (dice) => sleep(dice.chance(0.08) ? dice.between(3000, 5000) : dice.between(100, 800));

function processFaults(target, choose) {
  const kill = async (stack, dice) => {
    const victims = choose(stack, dice);
    await Promise.all(victims.map((child) => child.stop('SIGKILL')));
    await sleep(dice.between(0, 400));
    await Promise.all(victims.map((child) => child.start()));
  };
  const freeze = async (stack, dice) => {
    const victims = choose(stack, dice);
    for (const child of victims) child.signal('SIGSTOP');
    await aWhile(dice);
    for (const child of victims) child.signal('SIGCONT');
  };
  return [
    { name: `kill -9 ${target}`, target, strike: kill },
    { name: `SIGSTOP ${target}`, target, strike: freeze },
  ];
}

function serviceFaults(service) {
  const oneOrBoth = (stack, dice) => dice.shuffle(stack.replicasOf(service)).slice(dice.chance(0.25) ? 0 : 1);
  const skewClock = async (stack, dice) => {
    const child = dice.pick(stack.replicasOf(service));
    const logged = child.watchLog();
    await child.stop('SIGKILL');
    await child.start({ clockOffsetSeconds: dice.pick([60, -60]) * dice.between(2, 9) });
    await sleep(dice.between(1500, 2500));
    await child.stop('SIGTERM');
    await child.start();
    if ((await logged()).includes('cannot be preloaded')) throw new Error('libfaketime is not installed');
  };
  return [
    ...processFaults(service, oneOrBoth),
    { name: `clock of ${service} off`, target: service, strike: skewClock },
  ];
}

async function replaceBrokerStore({ broker }, replacement) {
  await broker.stop('SIGKILL');
  await rm(broker.store, { recursive: true });
  if (replacement) await run(['mv', replacement, broker.store]);
  await broker.start();
}

async function rollBackBroker(stack, dice) {
  const { broker } = stack;
  broker.signal('SIGSTOP');
  await sleep(20);
  await run(['cp', '-a', broker.store, `${broker.store}-older`]);
  broker.signal('SIGCONT');
  await sleep(dice.between(300, 1500));
  await replaceBrokerStore(stack, `${broker.store}-older`);
}

async function whileFull(disk, wait) {
  const resize = (size) => run(['mount', '--options-mode=ignore', '-o', `remount,size=${size}`, disk]);
  const usedKib = Number((await run(['df', '-k', '--output=used', disk])).split('\n')[1]);
  await resize(`${usedKib + 40_000}k`);
  // More than the whole disk, since a checkpoint may have freed any part of it meanwhile.
  const megabytes = Array(Math.ceil(usedKib / 1024) + 100).fill(Buffer.alloc(1 << 20));
  await assert.rejects(writeFile(`${disk}/filler`, megabytes), { code: 'ENOSPC' });
  await wait();
  await rm(`${disk}/filler`);
  await resize(DISK_SIZE);
}

async function fillBrokerDisk({ broker }, dice) {
  await whileFull(broker.disk, () => sleep(dice.between(500, 1200)));
  await eventually('JetStream answers again', broker.isAlive, 30_000);
}

async function fillPostgresDisk({ postgres }, dice) {
  const logged = postgres.watchLog();
  const hasComplained = async () => (await logged()).includes('No space left');
  await whileFull(postgres.disk, () => comesTrue(hasComplained, 2000).then(() => sleep(dice.between(100, 600))));
  await eventually('Postgres has recovered', postgres.isUp);
  return hasComplained();
}

const cutCommits =
  (hook) =>
  async ({ postgresProxy }, dice) => {
    let left = dice.between(3, 12);
    const planned = left;
    postgresProxy[hook] = () => dice.chance(0.3) && left-- > 0;
    await comesTrue(() => left <= 0, 1500);
    postgresProxy[hook] = undefined;
    return left < planned;
  };

/** For a while, hands a share of the envelopes to `harm`. */
async function meddle({ brokerProxy }, dice, harm) {
  let harmed = 0;
  brokerProxy.meddle = (_queue, envelope, publish) => {
    if (dice.chance(0.5)) return publish(envelope);
    harmed++;
    harm(() => publish(envelope));
  };
  await sleep(dice.between(400, 1000));
  brokerProxy.meddle = undefined;
  return harmed > 1;
}

const duplicate = (stack, dice) =>
  meddle(stack, dice, (publish) => {
    publish();
    setTimeout(publish, dice.pick([0, 5, 500, 5000])).unref();
  });

const delay = (stack, dice) => meddle(stack, dice, (publish) => setTimeout(publish, dice.between(50, 5000)).unref());

async function reorder(stack, dice) {
  const held = [];
  const wasHarmed = await meddle(stack, dice, (publish) => held.push(publish));
  for (const publish of held.reverse()) publish();
  return wasHarmed;
}

/** Counts once its dead letter is there: another fault may lose the envelope, whose resend is clean. */
async function poison(stack, dice) {
  const chosen = dice.pick(Object.keys(POISONS));
  const mark = poisonMark(dice.between(0, 999_999_999));
  stack.brokerProxy.meddle = (queue, envelope, publish) => {
    if (queue === chosen) stack.brokerProxy.meddle = undefined;
    publish(queue === chosen ? withPoison(envelope, queue, mark) : envelope);
  };
  const query = ['--set', `mark=${mark}`, ...sqlFile('find_poison')];
  const isDeadLetter = await comesTrue(async () => (await stack.psql(...query).catch(() => [])).length > 0, 2000, 300);
  stack.brokerProxy.meddle = undefined;
  return isDeadLetter;
}

const upsetProvider =
  (faults) =>
  async ({ status }, dice) => {
    const set = async (body) => (await call(`${status.sandbox_url}/faults`, { method: 'PUT', body })).status === 200;
    const wasSet = await set(faults);
    await sleep(500);
    await aWhile(dice);
    await comesTrue(() => set({}), 10_000);
    return wasSet;
  };

const cutSome = (proxy) => (stack, dice) => stack[proxy].cut(() => dice.chance(0.5)) > 0;

export const FAULTS = [
  ...SERVICES.flatMap(serviceFaults),
  ...processFaults('postgres', (stack) => [stack.postgres]),
  ...processFaults('nats', (stack) => [stack.broker]),
  { name: 'broker store deleted', target: 'nats', strike: (stack) => replaceBrokerStore(stack) },
  { name: 'broker store rolled back', target: 'nats', strike: rollBackBroker },
  { name: 'broker disk full', target: 'nats', strike: fillBrokerDisk, needsOwnDisks: true },
  { name: 'postgres disk full', target: 'postgres', strike: fillPostgresDisk, needsOwnDisks: true },
  { name: 'broker connections cut', target: 'nats', strike: cutSome('brokerProxy') },
  { name: 'postgres connections cut', target: 'postgres', strike: cutSome('postgresProxy') },
  { name: 'cut before COMMIT arrives', target: 'postgres', strike: cutCommits('cutsBeforeCommit') },
  { name: 'cut before COMMIT is confirmed', target: 'postgres', strike: cutCommits('cutsAfterCommit') },
  { name: 'envelopes duplicated', target: 'envelopes', strike: duplicate },
  { name: 'envelopes delayed', target: 'envelopes', strike: delay },
  { name: 'envelopes reordered', target: 'envelopes', strike: reorder },
  { name: 'envelopes lost', target: 'envelopes', strike: (stack, dice) => meddle(stack, dice, () => {}) },
  { name: 'poison item', target: 'envelopes', strike: poison },
  { name: 'provider down', target: 'provider', strike: upsetProvider({ down: true }) },
  { name: 'provider slow', target: 'provider', strike: upsetProvider({ latency_ms: 1200 }) },
  { name: 'provider losing replies', target: 'provider', strike: upsetProvider({ lose_replies: 0.5 }) },
  ...processFaults('provider', (stack) => [stack.sandbox]),
];
