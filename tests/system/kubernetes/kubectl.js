import { run } from '../../support/program.js';
import { eventually } from '../../support/wait.js';

export const TIMEOUT_MS = 300_000;
export const STRICTLY = ['--validate=strict', '--warnings-as-errors'];

/** Returns what it printed. An object among the arguments is a manifest, which it gets as its file. */
export function kubectl(...args) {
  const manifest = args.find((it) => typeof it === 'object');
  const words = args.map((it) => (it === manifest ? '--filename=-' : it));
  return run(['kubectl', ...words], { input: manifest && JSON.stringify(manifest), timeoutMs: TIMEOUT_MS });
}

export const get = async (...args) => JSON.parse(await kubectl('get', ...args, '--output=json'));
export const asList = (items) => ({ apiVersion: 'v1', kind: 'List', items });
export const until = (what, condition) => eventually(what, condition, TIMEOUT_MS, 1000);

/** Terminating ones too. */
export const podsOf = async (name) => (await get('pods', `--selector=app.kubernetes.io/name=${name}`)).items;

export const isReady = (pod) =>
  !pod.metadata.deletionTimestamp && pod.status.conditions?.some((it) => it.type === 'Ready' && it.status === 'True');

/** Waits until the Deployment has that many Pods, all ready and up to date, and the others have gone. */
export async function settled(name, replicas) {
  await kubectl('rollout', 'status', `deployment/${name}`);
  let pods;
  await until(`${name} has ${replicas} Pods`, async () => {
    pods = await podsOf(name);
    return pods.length === replicas && pods.every(isReady);
  });
  return pods;
}
