import assert from 'node:assert/strict';
import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { after, before, describe, it } from 'node:test';
import { connect } from 'node:tls';
import { call } from '../../support/http.js';
import { Shop } from '../../support/shop.js';
import { eventually } from '../../support/wait.js';
import { ProxiedStack } from '../faults/proxied-stack.js';
import { makeCertificate, serveTls } from './certificate.js';

describe('TLS on the gateway and the callback port', () => {
  const stack = new ProxiedStack({});
  let served, renewed, agent, gateway, callback;
  const securely = (url, request) => call(url.replace('http:', 'https:'), { ...request, agent });
  const shop = new Shop(stack, securely);

  async function nameAt(port) {
    const socket = connect({ host: '127.0.0.1', port, ca: agent.options.ca });
    await once(socket, 'secureConnect');
    const { CN } = socket.getPeerCertificate().subject;
    socket.destroy();
    return CN;
  }

  before(async () => {
    await stack.start();
    served = await makeCertificate(stack.folder, 'first');
    renewed = await makeCertificate(stack.folder, 'second');
    agent = new Agent({ keepAlive: true, ca: [served, renewed].map(({ cert }) => readFileSync(cert)) });
    [gateway, callback] = [stack.replicasOf('gateway')[0], stack.replicasOf('payment-callback')[1]];
    await Promise.all([gateway, callback].map((child) => serveTls(child, served)));
  });
  after(() => {
    agent?.destroy();
    return stack.stop();
  });

  it('serves staff, buyers and providers, and nothing in plain text', async () => {
    await shop.stock('kettle', 5, { title: 'K'.repeat(200) });
    await shop.pay(await shop.place('ada', { kettle: 1 }));
    for (const { port } of [gateway, callback]) {
      assert.equal((await securely(`http://127.0.0.1:${port}/readyz`)).status, 200);
      assert.equal((await call(`http://127.0.0.1:${port}/readyz`)).status, 0);
    }
  });

  it('carries bodies of many records in both directions', async () => {
    const skus = Array.from({ length: 100 }, (_, n) => ({
      sku: `s${n}`,
      title: 'T'.repeat(200),
      price: 1,
      stock: 1,
      currency: 'EUR',
    }));
    await shop.staff('POST /sku-imports', { skus }, 200);
    assert.equal((await shop.staff('GET /skus?limit=100')).data.length, 100);
  });

  it('keeps its certificate while the files do not match, and then takes the new one', async () => {
    const logged = gateway.watchLog();
    copyFileSync(renewed.cert, served.cert);
    await eventually(
      'the gateway has seen the mismatch',
      async () => (await nameAt(gateway.port)) && /certificate/.test(await logged()),
    );
    assert.equal(await nameAt(gateway.port), 'first');
    copyFileSync(renewed.key, served.key);
    for (const port of [gateway.port, gateway.adminPort, callback.port])
      await eventually('the new certificate is served', async () => (await nameAt(port)) === 'second');
    await shop.place('bob', { kettle: 1 });
  });

  it('does not start without a usable key', async () => {
    await callback.stop();
    writeFileSync(served.key, 'nothing');
    callback.restarts = false;
    await assert.rejects(callback.start(), /ORDERLY_TLS_KEY_FILE/);
  });
});
