// The overlay `dev` on the cluster. It has what the load and the checker of tests/system/faults need of a stack.
import { lookup } from 'node:dns/promises';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { SERVICES } from '../faults/stack.js';
import { execute, psql } from '../faults/tools.js';
import { asList, get, kubectl, podsOf, STRICTLY, settled, until } from './kubectl.js';

export const DEPLOY = '/var/lib/deploy'; // a copy, with secrets of its own
export const DEPLOYMENTS = SERVICES.map((service) => `orderly-${service}`);

const addressOf = async (service) => (await lookup(`${service}.orderly-dev.svc.cluster.local`, 4)).address;

async function secret(name, key) {
  return Buffer.from((await get('secret', name)).data[key], 'base64').toString();
}

/** What a real cluster's storage class would provide. */
function localVolume(name) {
  const path = `/var/lib/volumes/${name}`;
  mkdirSync(path, { recursive: true });
  const onThisNode = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: ['node'] }] };
  const spec = {
    capacity: { storage: '5Gi' },
    accessModes: ['ReadWriteOnce'],
    local: { path },
    nodeAffinity: { required: { nodeSelectorTerms: [onThisNode] } },
  };
  return { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name }, spec };
}

export async function copyDeploy() {
  const source = fileURLToPath(new URL('../../../deploy', import.meta.url));
  cpSync(source, DEPLOY, { recursive: true, filter: (path) => !path.endsWith('/dev/secrets') });
  await execute(`${DEPLOY}/dev/make-secrets`);
}

export class Dev {
  dir = '/var/lib/sale';
  databases = [];

  constructor(settings) {
    this.settings = settings;
    mkdirSync(this.dir);
    writeFileSync(`${this.dir}/move.tsv`, '');
  }

  /** Changes only the images and the settings. The sandbox stands for a provider, so no upgrade touches it. */
  apply(tag) {
    const literals = Object.entries(this.settings).map((pair) => pair.join('='));
    const keepImage = { op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'localhost/orderly:dev' };
    const kustomization = {
      resources: ['../deploy/kubernetes/dev'],
      images: [
        { name: 'orderly', newName: 'localhost/orderly', newTag: tag },
        { name: 'orderly-servers', newName: 'localhost/orderly-servers' },
      ],
      patches: [{ target: { name: 'sandbox', kind: 'StatefulSet' }, patch: JSON.stringify([keepImage]) }],
      configMapGenerator: [{ name: 'orderly-settings', behavior: 'merge', literals }],
    };
    writeFileSync(`${this.dir}/kustomization.yaml`, JSON.stringify(kustomization));
    return kubectl('apply', '--kustomize', this.dir, ...STRICTLY);
  }

  /** Waits for the migration, and for every Pod. */
  async settle() {
    await until('the migration Job to finish and go', async () => (await get('jobs')).items.length === 0);
    for (const server of ['postgres', 'nats', 'sandbox']) await kubectl('rollout', 'status', `statefulset/${server}`);
    for (const name of DEPLOYMENTS) await settled(name, 1);
    await until('the Pod of the migration to go', async () => (await podsOf('orderly-migrate')).length === 0);
  }

  async start() {
    await kubectl('apply', asList(['first', 'second'].map(localVolume)));
    await this.apply('dev');
    await this.settle();
    const [buyers, staff] = [await addressOf('orderly-gateway'), await addressOf('orderly-admin')];
    this.gateways = [{ port: { host: buyers, port: 8080 }, adminPort: { host: staff, port: 8081 } }];
    this.sandbox = { port: { host: await addressOf('sandbox'), port: 8090 } };
    const password = await secret('postgres', 'POSTGRES_PASSWORD');
    this.postgresUrl = `postgresql://postgres:${password}@${await addressOf('postgres')}/orderly`;
    this.jwtSecret = await secret('orderly-buyer-tokens', 'ORDERLY_JWT_SECRET');
    const create = ['orderly', 'token', 'create', 'test', '--scopes', 'read,catalog,fulfil,refund,operate'];
    this.staffToken = await kubectl('exec', 'deployment/orderly-gateway', '--', ...create);
  }

  psql(...args) {
    return psql('psql', this.postgresUrl, this.dir, args);
  }
}
