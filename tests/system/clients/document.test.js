// The documents against the source, and the checker against responses that it must not pass.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { assertDescribed, document, operations, readRepositoryFile } from '../../support/document.js';

const matches = (path, pattern) => [...readRepositoryFile(path).matchAll(pattern)];
const sorted = (values) => [...new Set(values)].sort();

describe('docs/openapi.yaml', () => {
  it("has the gateway's routes, with their tokens and scopes, and no others", () => {
    const schemes = { OPEN: undefined, BUYER: 'buyerToken', STAFF: 'staffToken' };
    const row = /\{"(\w+)",\s*"(\S+)"\},\s*\w+,\s*(\w+)(?:,\s*"(\w+)")?/g;
    const routes = matches('services/gateway/routes/routes.c', row);
    const ofGateway = operations.filter(({ name, scheme }) => scheme !== 'webhookSignature' && name !== 'GET /readyz');
    assert.deepEqual(
      sorted(ofGateway.map(({ name, scheme, scope }) => `${name} ${scheme} ${scope}`)),
      sorted(routes.map(([, method, path, access, scope]) => `${method} ${path} ${schemes[access]} ${scope}`)),
    );
  });

  it("has the project's version", () => {
    assert.equal(document.info.version, matches('CMakeLists.txt', /project\(orderly VERSION (\S+)/g)[0][1]);
  });

  it('names every problem code', () => {
    const text = readRepositoryFile('docs/openapi.yaml');
    const codes = matches('proto/problem.proto', /^ +([A-Z_]+) = [1-9]/gm).map(([, code]) => code.toLowerCase());
    assert.ok(codes.includes('sold_out'));
    for (const code of codes) assert.match(text, new RegExp(`\\b${code}\\b`), `${code} is undocumented`);
  });
});

describe('the check of responses', () => {
  const poll = operations.find(({ operationId }) => operationId === 'getOrderRequest');
  const body = { status: 'processing', deadline: '2027-01-01T00:00:30Z', expected_at: '2027-01-01T00:00:02Z' };
  const headers = { 'Content-Type': 'application/json', Location: '/v1/order-requests/x', 'Retry-After': '1' };
  const check = (status, headers, body) =>
    assertDescribed(poll, new Response(JSON.stringify(body), { status, headers }));

  it('passes what is described', () => check(202, headers, body));

  it('fails anything else', async () => {
    const { Location: _, ...withoutLocation } = headers;
    await assert.rejects(check(201, headers, body), /201 .* is undocumented/);
    await assert.rejects(check(202, withoutLocation, body), /lacks the header Location/);
    await assert.rejects(check(202, { ...headers, Server: 'x' }, body), /undocumented header server/);
    await assert.rejects(check(202, headers, { ...body, position: 3 }), /unevaluated.*position/);
    await assert.rejects(check(202, headers, { ...body, deadline: undefined }), /required.*deadline/);
    await assert.rejects(check(202, headers, { ...body, deadline: 'soon' }), /date-time/);
  });
});
