// What is done to the cluster while buyers come through the Service.
import assert from 'node:assert/strict';
import { Agent } from 'node:http';
import { call } from '../../support/http.js';
import { run } from '../../support/program.js';
import { DEPLOYMENTS } from './dev.js';
import { isReady, kubectl, podsOf, settled, until } from './kubectl.js';

const WORK_DONE = { 'orderly-order': 'orderly_orders_placed_total', 'orderly-inventory': 'orderly_items_total' };
const SCALED = Object.keys(WORK_DONE);

const askPod = (pod, path) => call(`http://${pod.status.podIP}:9090${path}`);

async function readMetric(pod, name) {
  const { body } = await askPod(pod, '/metrics');
  return Number(body?.match(new RegExp(`^${name} (\\d+)$`, 'm'))?.[1]);
}

async function scaleOut() {
  await kubectl('scale', 'deployment', ...SCALED, '--replicas=3');
  for (const [name, counter] of Object.entries(WORK_DONE))
    for (const pod of await settled(name, 3))
      await until(`${pod.metadata.name} has done work`, async () => (await readMetric(pod, counter)) >= 10);
}

async function scaleIn() {
  await kubectl('scale', 'deployment', ...SCALED, '--replicas=1');
  for (const name of SCALED) await settled(name, 1);
}

async function expectNewPods(names, change) {
  const listPods = async () => (await Promise.all(names.map(podsOf))).flat().map((pod) => pod.metadata.uid);
  const before = await listPods();
  await change();
  const survivors = (await listPods()).filter((uid) => before.includes(uid));
  assert.deepEqual(survivors, [], 'some Pods were not replaced');
}

/** The crowd seldom hits the instant at which a gateway closes an idle connection, so one client waits for it. */
function rollGateway(dev) {
  return expectNewPods(['orderly-gateway'], async () => {
    const [old] = await podsOf('orderly-gateway');
    const agent = new Agent({ keepAlive: true });
    const ask = () => call(`${dev.status.gateways[0]}/v1/skus/kettle`, { agent });
    assert.equal((await ask()).headers.connection, undefined);
    await kubectl('rollout', 'restart', 'deployment/orderly-gateway');
    await until('the old gateway has its signal', async () => (await askPod(old, '/readyz')).status !== 200);
    await until('the crowd has left it', async () => !((await readMetric(old, 'orderly_http_connections')) > 1));
    const { status, headers } = await ask();
    assert.deepEqual([status, headers?.connection], [200, 'close'], 'the old gateway left an idle client behind');
    await settled('orderly-gateway', 1);
  });
}

function upgrade(dev) {
  return expectNewPods(DEPLOYMENTS, async () => {
    await run(['ctr', '--namespace=k8s.io', 'images', 'tag', 'localhost/orderly:dev', 'localhost/orderly:next']);
    assert.match(await dev.apply('next'), /job.batch\/orderly-migrate created/);
    await dev.settle();
  });
}

async function deleteBroker() {
  const [old] = await podsOf('nats');
  await kubectl('delete', 'pod', old.metadata.name);
  const isSuccessor = (pod) => isReady(pod) && pod.status.podIP !== old.status.podIP;
  await until('a broker is at a new address', async () => (await podsOf('nats')).some(isSuccessor));
}

/** During every change, each request must get an answer. Where `isSeamless`, that must not be `unavailable` either. */
export const CHANGES = [
  { name: 'scale order and inventory to 3, until each replica has worked', run: scaleOut, isSeamless: true },
  { name: 'scale them back to 1', run: scaleIn },
  { name: 'roll the only gateway', run: rollGateway, isSeamless: true },
  { name: 'apply a new image, which migrates and rolls every Deployment', run: upgrade },
  { name: 'delete the NATS Pod, and with it its store', run: deleteBroker },
];
