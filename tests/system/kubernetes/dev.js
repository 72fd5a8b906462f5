// The overlay `dev` on the cluster, as a stack for the load and the checker of the fault runs.
import { lookup } from 'node:dns/promises';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { run } from '../../support/program.js';
import { SERVICES, Stack } from '../../support/stack.js';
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
  await run([`${DEPLOY}/dev/make-secrets`]);
}

export class Dev extends Stack {
  folder = '/var/lib/sale';
  databases = [];

  constructor(settings) {
    super();
    this.settings = settings;
    mkdirSync(this.folder);
    writeFileSync(`${this.folder}/move.tsv`, '');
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
    writeFileSync(`${this.folder}/kustomization.yaml`, JSON.stringify(kustomization));
    return kubectl('apply', '--kustomize', this.folder, ...STRICTLY);
  }

  /** Waits for the migration, and for every Pod. */
  async settle() {
    await until('the migration Job has finished and gone', async () => (await get('jobs')).items.length === 0);
    for (const server of ['postgres', 'nats', 'sandbox']) await kubectl('rollout', 'status', `statefulset/${server}`);
    for (const name of DEPLOYMENTS) await settled(name, 1);
    await until('the Pod of the migration has gone', async () => (await podsOf('orderly-migrate')).length === 0);
  }

  async start() {
    await kubectl('apply', asList(['first', 'second'].map(localVolume)));
    await this.apply('dev');
    await this.settle();
    const password = await secret('postgres', 'POSTGRES_PASSWORD');
    const create = ['orderly', 'token', 'create', 'test', '--scopes', 'read,catalog,fulfil,refund,operate'];
    this.status = {
      gateways: [`http://${await addressOf('orderly-gateway')}:8080`],
      admin_url: `http://${await addressOf('orderly-admin')}:8081`,
      sandbox_url: `http://${await addressOf('sandbox')}:8090`,
      postgres_url: `postgresql://postgres:${password}@${await addressOf('postgres')}/orderly`,
      jwt_secret: await secret('orderly-buyer-tokens', 'ORDERLY_JWT_SECRET'),
      admin_token: await kubectl('exec', 'deployment/orderly-gateway', '--', ...create),
    };
  }
}
