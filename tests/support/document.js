// docs/openapi.yaml as a judge of real traffic.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { parse } from 'yaml';

export const readRepositoryFile = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

export const document = parse(readRepositoryFile('docs/openapi.yaml'));

/** Headers of HTTP itself, which the document leaves out. */
const PLUMBING = [
  'traceparent',
  'cache-control',
  'connection',
  'content-length',
  'content-type',
  'date',
  'keep-alive',
  'vary',
];

function inline(node) {
  if (Array.isArray(node)) return node.map(inline);
  if (node === null || typeof node !== 'object') return node;
  if (node.$ref) return inline(node.$ref.split('/').reduce((parent, key) => parent[key], { '#': document }));
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, inline(value)]));
}

/** The document lets responses grow. Here, a field that it does not name is an error. */
function closed(schema, isPartOfAllOf = false) {
  const copy = { ...schema };
  if (schema.items) copy.items = closed(schema.items);
  if (schema.oneOf) copy.oneOf = schema.oneOf.map((choice) => closed(choice));
  if (schema.anyOf) copy.anyOf = schema.anyOf.map((choice) => closed(choice));
  if (schema.allOf) copy.allOf = schema.allOf.map((part) => closed(part, true));
  if (schema.properties)
    copy.properties = Object.fromEntries(Object.entries(schema.properties).map(([name, it]) => [name, closed(it)]));
  if ((schema.properties || schema.allOf) && !isPartOfAllOf) copy.unevaluatedProperties = false;
  return copy;
}

const ajv = addFormats(new Ajv({ allErrors: true, strictTypes: false, validateSchema: false }));
const validators = new Map();

function assertValid(schema, value, what) {
  const key = JSON.stringify(schema);
  if (!validators.has(key)) validators.set(key, ajv.compile(closed(schema)));
  const validate = validators.get(key);
  if (validate(value)) return;
  const faults = validate.errors.map((it) => `${it.instancePath} ${it.message} ${JSON.stringify(it.params)}`);
  assert.fail(`${what}: ${faults.join('; ')} in ${JSON.stringify(value)}`);
}

export const operations = Object.entries(inline(document.paths)).flatMap(([path, item]) =>
  Object.entries(item)
    .filter(([, operation]) => operation.operationId)
    .map(([method, operation]) => ({
      ...operation,
      path,
      method: method.toUpperCase(),
      name: `${method.toUpperCase()} ${path}`,
      pattern: new RegExp(`^${path.replace(/\{\w+\}/g, '[^/]+')}$`),
      scheme: Object.keys(operation.security[0] ?? {})[0],
      scope: operation.security[0]?.staffToken?.[0],
    })),
);

function assertHeaders(described, headers, what) {
  for (const [name, { required, schema }] of Object.entries(described)) {
    const text = headers.get(name);
    if (text === null) assert.ok(!required, `${what} lacks the header ${name}`);
    else assertValid(schema, schema.type === 'integer' ? Number(text) : text, `${what}, header ${name}`);
  }
  const known = [...PLUMBING, ...Object.keys(described).map((name) => name.toLowerCase())];
  for (const name of headers.keys()) assert.ok(known.includes(name), `${what} has the undocumented header ${name}`);
}

/** Throws unless the operation describes the response's status, headers and body. */
export async function assertDescribed(operation, response) {
  const what = `${response.status} of ${operation.name}`;
  const text = await response.text();
  const described = operation.responses[response.status] ?? operation.responses[`${String(response.status)[0]}XX`];
  assert.ok(described, `${what} is undocumented: ${text}`);
  assertHeaders(described.headers ?? {}, response.headers, what);
  if (!described.content) return assert.equal(text, '', `${what} has an undocumented body`);
  const type = response.headers.get('Content-Type');
  assert.ok(described.content[type], `${what} has the undocumented type ${type}`);
  assertValid(described.content[type].schema, type.endsWith('json') ? JSON.parse(text) : text, what);
}

/** The names of the operations that have succeeded through `checkedFetch`. */
export const exercised = new Set();

/** `fetch`, which throws if the document does not describe the response, or a body that Orderly accepted. */
export async function checkedFetch(input, init) {
  const request = new Request(input, init);
  const { pathname } = new URL(request.url);
  const operation = operations.find((it) => it.method === request.method && it.pattern.test(pathname));
  assert.ok(operation, `${request.method} ${pathname} is undocumented`);
  const sent = await request.clone().text();
  const response = await fetch(request);
  const body = response.body && (await response.arrayBuffer());
  await assertDescribed(operation, new Response(body, response));
  if (response.ok) {
    exercised.add(operation.name);
    if (sent) assertValid(operation.requestBody.content['application/json'].schema, JSON.parse(sent), operation.name);
  }
  return new Response(body, response);
}

/** The same as a transport of a Shop. */
export async function checkedCall(url, { method, headers, body }) {
  const type = body && { 'content-type': 'application/json' };
  const response = await checkedFetch(url, { method, headers: { ...type, ...headers }, body: JSON.stringify(body) });
  return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.json() };
}
