// The Postgres connections that the manifests declare, against the autoscalers' maxima and against a running cluster.
import assert from 'node:assert/strict';
import { DEPLOYMENTS } from './dev.js';
import { get, podsOf } from './kubectl.js';

const declared = ({ metadata }) => Number(metadata.annotations['orderly/postgres-connections']);
const asApplied = ({ metadata }) =>
  JSON.parse(metadata.annotations['kubectl.kubernetes.io/last-applied-configuration']);

/** During a roll, every old Pod may still be stopping while its successor and the surge run. */
function mostPods(deployment, objects) {
  const { name } = deployment.metadata;
  const scalers = objects.filter(({ spec }) => spec?.scaleTargetRef?.name === name).map(({ spec }) => spec);
  assert.equal(scalers.length, 1, `${name} needs exactly one autoscaler`);
  assert.equal(asApplied(deployment).spec.replicas, undefined, `applying would reset the replicas of ${name}`);
  const [scaler] = scalers;
  const most = scaler.maxReplicas ?? scaler.maxReplicaCount;
  assert.ok((scaler.minReplicas ?? scaler.minReplicaCount) <= most, `the minimum of ${name} is above its maximum`);
  return 2 * most + deployment.spec.strategy.rollingUpdate.maxSurge;
}

/** Returns a line for the report. */
export function expectWithinBudget(objects) {
  const budget = declared(objects.find(({ kind }) => kind === 'Namespace'));
  let needed = 0;
  for (const object of objects) {
    if (object.kind === 'Deployment') needed += declared(object) * mostPods(object, objects);
    if (object.kind === 'Job' || object.kind === 'CronJob') needed += declared(object);
  }
  assert.ok(needed <= budget, `the maxima need ${needed} connections, and the budget is ${budget}`);
  return `at most ${needed} of ${budget} connections`;
}

/** Returns a line for the report. */
export async function expectDeclaredConnections(dev) {
  const figures = [];
  for (const name of DEPLOYMENTS) {
    const expected = declared(await get('deployment', name));
    for (const { status } of await podsOf(name)) {
      const query = `SELECT count(*) FROM pg_stat_activity WHERE client_addr = '${status.podIP}'`;
      const [count] = await dev.psql('--command', query);
      assert.equal(Number(count), expected, `${name} has ${count} connections, and declares ${expected}`);
    }
    figures.push(`${name} ${expected}`);
  }
  return figures.join(', ');
}
