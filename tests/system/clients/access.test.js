// Every operation of the document, with the tokens that must not open it.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { checkedFetch, operations } from '../../support/document.js';
import { Stack } from '../../support/stack.js';

const SCOPES = [...new Set(operations.flatMap(({ scope }) => scope ?? []))];

describe('who may call', () => {
  const stack = new Stack();
  const only = {};
  const allBut = {};
  let buyer;

  before(async () => {
    await stack.start();
    buyer = await stack.buyerToken('ada');
    for (const scope of SCOPES) {
      const others = SCOPES.filter((other) => other !== scope);
      only[scope] = await stack.staffToken(`only-${scope}`, [scope]);
      allBut[scope] = await stack.staffToken(`all-but-${scope}`, others);
    }
  });
  after(() => stack.stop());

  /** "let in" is any answer from behind the check of the token, such as 404 for the made-up id. */
  async function knock({ method, path }, baseUrl, token) {
    const url = baseUrl + path.replace('{provider}', 'sandbox').replace(/\{\w+\}/g, '1');
    const response = await checkedFetch(url, { method, headers: token ? { Authorization: `Bearer ${token}` } : {} });
    const text = await response.text();
    assert.ok(response.status < 500, text);
    if (text.includes('no such route on this port')) return 'no route';
    return [401, 403].includes(response.status) ? response.status : 'let in';
  }

  const expectations = {
    async anyone(operation, { gateways: [gateway] }) {
      for (const token of [undefined, buyer, only.read]) assert.equal(await knock(operation, gateway, token), 'let in');
    },
    async buyerToken(operation, { gateways: [gateway], admin_url, admin_token }) {
      assert.equal(await knock(operation, gateway), 401);
      assert.equal(await knock(operation, gateway, admin_token), 401);
      assert.equal(await knock(operation, admin_url, buyer), 'no route');
      assert.equal(await knock(operation, gateway, buyer), 'let in');
    },
    async staffToken(operation, { gateways: [gateway], admin_url, admin_token }) {
      assert.equal(await knock(operation, admin_url), 401);
      assert.equal(await knock(operation, admin_url, buyer), 401);
      const hasLesserScope = operation.operationId === 'staffCancelOrder';
      assert.equal(await knock(operation, admin_url, hasLesserScope ? only.read : allBut[operation.scope]), 403);
      assert.equal(await knock(operation, gateway, admin_token), 'no route');
      assert.equal(await knock(operation, admin_url, only[operation.scope]), 'let in');
    },
    async webhookSignature(operation, { callback_url, admin_token }) {
      for (const token of [undefined, buyer, admin_token])
        assert.equal(await knock(operation, callback_url, token), 401);
    },
  };

  for (const operation of operations) {
    const { name, scheme = 'anyone', scope = '' } = operation;
    it(`${name}: ${scheme} ${scope}`, () => expectations[scheme](operation, stack.status));
  }

  it('keeps the answer to HEAD out of shared caches, like that to GET', async () => {
    const [gateway] = stack.status.gateways;
    for (const method of ['GET', 'HEAD']) {
      const response = await fetch(`${gateway}/v1/orders`, { method, headers: { Authorization: `Bearer ${buyer}` } });
      assert.equal(response.status, 200);
      assert.equal(response.headers.get('Cache-Control'), 'private, no-cache', method);
    }
  });
});
