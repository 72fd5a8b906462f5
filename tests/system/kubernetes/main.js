// The test, on the cluster that start-cluster has made.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { check, report } from '../faults/checker.js';
import { Load, settingsFor } from '../faults/load.js';
import { expectDeclaredConnections, expectWithinBudget } from './budget.js';
import { copyDeploy, DEPLOYMENTS, Dev } from './dev.js';
import { get, kubectl, podsOf, until } from './kubectl.js';
import { CHANGES } from './sale.js';
import { expectSignals } from './signals.js';
import {
  expectComponentsToFit,
  expectFaultsRefused,
  expectNothingExposed,
  prepareValidation,
  validate,
} from './validation.js';

const PLAN = { placeDeadlineMs: 30_000 };
const RATE = 150;
const SETTLING_MS = 180_000;

/** Returns the overlay's objects. */
async function examine(overlay) {
  const objects = await validate(overlay);
  expectNothingExposed(objects);
  await expectFaultsRefused(objects);
  console.log(`${overlay}: ${objects.length} objects are valid, and need ${expectWithinBudget(objects)}`);
  return objects;
}

async function countRestarts() {
  const pods = (await Promise.all(DEPLOYMENTS.map(podsOf))).flat();
  return new Map(pods.map(({ metadata, status }) => [metadata.name, status.containerStatuses[0].restartCount]));
}

async function makeChange({ name, run, isSeamless }, dev, load) {
  const [before, restartsBefore, beganAt] = [load.counts, await countRestarts(), Date.now()];
  await run(dev);
  await load.flows(3 * RATE);
  const since = (count) => load.counts[count] - before[count];
  const counts = ['requests', 'dropped', 'unavailable', 'overloaded'].map((count) => `${since(count)} ${count}`);
  console.log(`${name}: ${Math.round((Date.now() - beganAt) / 1000)} s, ${counts.join(', ')}`);
  assert.equal(since('dropped'), 0, 'requests were dropped');
  if (isSeamless) assert.equal(since('unavailable'), 0, 'requests found the shop unavailable');
  for (const [pod, restarts] of await countRestarts())
    assert.equal(restarts, restartsBefore.get(pod) ?? 0, `${pod} has crashed`);
}

async function runSale(dev, production) {
  const [load, seed] = [new Load(), randomInt(1e9)];
  console.log(`${RATE} buyers a second, seed ${seed}`);
  await load.start(dev, { seed, rate: RATE });
  await load.flows(3 * RATE);
  console.log(`${await expectSignals(production, dev.folder)} autoscaling queries have a value`);
  for (const change of CHANGES) await makeChange(change, dev, load);
  // Only now: a replica that started before Postgres opens some connections when it first needs them.
  console.log(`Postgres connections of a replica: ${await expectDeclaredConnections(dev)}`);
  await load.stop();
  const { results } = await check(dev, PLAN, Date.now() + SETTLING_MS);
  await report(dev, results);
  assert.ok(!results.some(({ violations }) => violations.length), 'the checker found violations');
}

async function reconcile() {
  await kubectl('create', 'job', 'reconcile', '--from=cronjob/orderly-reconcile');
  const hasEnded = ({ succeeded, failed }) => succeeded || failed;
  await until('the reconciliation has ended', async () => hasEnded((await get('job', 'reconcile')).status));
  const log = await kubectl('logs', 'job/reconcile');
  console.log(log);
  assert.ok((await get('job', 'reconcile')).status.succeeded, 'the reconciliation failed');
  assert.match(log, /Books: \d+ SKUs, [1-9]\d* orders/);
}

async function test() {
  await copyDeploy();
  await prepareValidation();
  const production = await examine('production');
  await examine('promotion');
  await expectComponentsToFit();
  const dev = new Dev(settingsFor(PLAN));
  await dev.start();
  await runSale(dev, production);
  await reconcile();
}

try {
  await test();
  console.log('passed');
  process.exit(0);
} catch (error) {
  console.log(error);
  console.log(await kubectl('get', 'pods', '--output=wide'));
  writeFileSync('/var/log/events.log', await kubectl('get', 'events', '--sort-by=.lastTimestamp'));
  process.exit(1);
}
