// What the API server says of the overlays, without running them.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { DEPLOY } from './dev.js';
import { asList, kubectl, STRICTLY } from './kubectl.js';

const CUSTOM_KINDS = {
  HTTPRoute: 'gateway.networking.k8s.io/v1',
  ScaledObject: 'keda.sh/v1alpha1',
  PodMonitor: 'monitoring.coreos.com/v1',
  PrometheusRule: 'monitoring.coreos.com/v1',
};

const tryApplying = (...what) => kubectl('apply', ...what, '--dry-run=server', '--output=json', ...STRICTLY);

/** A definition that lets the kind in, and accepts any `spec`. */
function standIn([kind, apiVersion]) {
  const [group, version] = apiVersion.split('/');
  const plural = `${kind.toLowerCase()}s`;
  const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: anything } } };
  const versions = [{ name: version, served: true, storage: true, schema }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, a stand-in' } },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

export async function prepareValidation() {
  await kubectl('create', asList(Object.entries(CUSTOM_KINDS).map(standIn)));
  await kubectl('wait', '--for=condition=Established', 'customresourcedefinitions', '--all');
  await kubectl('apply', `--filename=${DEPLOY}/kubernetes/production/namespace.yaml`);
}

/** Returns the overlay's objects, as the server would store them. */
export async function validate(overlay) {
  return JSON.parse(await tryApplying('--kustomize', `${DEPLOY}/kubernetes/${overlay}`, '--namespace=orderly')).items;
}

export async function expectFaultsRefused(objects) {
  const spoil = (kind, change) => {
    const object = structuredClone(objects.find((it) => it.kind === kind));
    change(object.spec);
    return tryApplying(object, '--namespace=orderly');
  };
  await assert.rejects(
    spoil('Deployment', (spec) => Object.assign(spec, { minReadySecs: 1 })),
    /unknown field "spec.minReadySecs"/,
  );
  await assert.rejects(
    spoil('CronJob', (spec) => delete spec.jobTemplate.spec.template.spec.securityContext),
    /would violate PodSecurity "restricted/,
  );
}

/** The admin and metrics ports are not public, and no service is given another's database. */
export function expectNothingExposed(objects) {
  const ofKind = (kind) => objects.filter((it) => it.kind === kind);
  const backends = ofKind('Ingress').flatMap(({ spec }) => spec.rules.flatMap((rule) => rule.http.paths));
  const portsOf = ({ backend }) => ofKind('Service').find((it) => it.metadata.name === backend.service.name).spec.ports;
  const reached = backends.flatMap(portsOf).map((port) => port.targetPort);
  assert.deepEqual(reached, ['public', 'callbacks']);
  for (const { spec } of ofKind('Service')) assert.equal(spec.type, 'ClusterIP');
  assert.deepEqual(ofKind('Secret'), []);
  for (const { metadata, spec } of ofKind('Deployment')) {
    const secrets = spec.template.spec.containers[0].envFrom.flatMap((source) => source.secretRef?.name ?? []);
    const databases = secrets.filter((name) => name.endsWith('-database'));
    assert.deepEqual(databases, [`${metadata.name.replace('-callback', '')}-database`]);
  }
}

/** The routes lead where the Ingress did, and the Job no longer deletes itself. */
export async function expectComponentsToFit() {
  const overlay = `${DEPLOY}/kubernetes/with-components`;
  cpSync(`${DEPLOY}/kubernetes/production`, overlay, { recursive: true });
  const plain = readFileSync(`${overlay}/kustomization.yaml`, 'utf8');
  writeFileSync(
    `${overlay}/kustomization.yaml`,
    plain.replace('components: []', 'components: [../gateway-api, ../argo-cd]'),
  );
  const objects = await validate('with-components');
  const specOf = (kind) => objects.find((it) => it.kind === kind)?.spec;
  const targetOf = ({ name, port }) =>
    objects.find((it) => it.kind === 'Service' && it.metadata.name === name).spec.ports.find((it) => it.port === port)
      .targetPort;
  assert.deepEqual(
    specOf('HTTPRoute').rules.flatMap((rule) => rule.backendRefs.map(targetOf)),
    ['public', 'callbacks'],
  );
  assert.equal(specOf('Ingress'), undefined);
  assert.equal(specOf('Job').ttlSecondsAfterFinished, undefined);
}
