// The rules of docs/auth.md, with buyer tokens made by jose.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { exportJWK, exportSPKI, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { checkedCall } from '../../support/document.js';
import { Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';
import { certify, keysOf } from '../providers/doubles/keys.js';

const ISSUER = 'https://shop.example';
const AUDIENCE = 'orderly';

const now = () => Math.floor(Date.now() / 1000);
const claims = (changes) => ({ sub: 'ada', iss: ISSUER, aud: AUDIENCE, exp: now() + 600, ...changes });
const sign = ({ alg, kid, privateKey }, changes) =>
  new SignJWT(claims(changes)).setProtectedHeader({ alg, kid }).sign(privateKey);

async function makeKey(alg, kid) {
  const secret = randomBytes(32);
  const pair = alg === 'HS256' ? { privateKey: secret, publicKey: secret } : await generateKeyPair(alg);
  return { alg, kid, ...pair, jwk: { ...(await exportJWK(pair.publicKey)), kid } };
}

describe('buyer tokens', () => {
  const stack = new Stack();
  const shop = new Shop(stack, checkedCall);
  const secret = { alg: 'HS256', privateKey: Buffer.from(randomBytes(24).toString('hex')) };
  const inFile = {};
  const atUrl = {};
  const jwks = (keys) => JSON.stringify({ keys: Object.values(keys).map(({ jwk }) => jwk) });
  const provider = { isDown: false, failures: 0 };
  const issuer = { keys: keysOf('root'), certificate: certify(keysOf('root'), '/CN=Root') };
  const cert = certify(keysOf('shop'), '/CN=Shop', { issuer, host: '127.0.0.1' });
  const server = createServer({ key: keysOf('shop').privateKey, cert }, (_, response) => {
    provider.failures += provider.isDown;
    response.writeHead(provider.isDown ? 500 : 200, { Connection: 'close' }).end(provider.isDown ? '' : jwks(atUrl));
  });
  let folder;

  async function saveFile() {
    await writeFile(join(folder, 'next.json'), jwks(inFile));
    await rename(join(folder, 'next.json'), join(folder, 'jwks.json'));
  }

  before(async () => {
    for (const alg of ['HS256', 'RS256', 'ES256', 'ES384', 'EdDSA']) inFile[alg] = await makeKey(alg, `file-${alg}`);
    for (const alg of ['HS256', 'RS256', 'ES256']) atUrl[alg] = await makeKey(alg, `url-${alg}`);
    folder = await mkdtemp(join(tmpdir(), 'orderly-keys-'));
    await saveFile();
    await writeFile(join(folder, 'root.pem'), issuer.certificate);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    await stack.start({
      ORDERLY_BUYER_RATE: '0',
      ORDERLY_JWT_SECRET: secret.privateKey.toString(),
      ORDERLY_JWKS_FILE: join(folder, 'jwks.json'),
      ORDERLY_JWKS_URL: `https://127.0.0.1:${server.address().port}/jwks.json`,
      ORDERLY_JWKS_CA_FILE: join(folder, 'root.pem'),
      ORDERLY_JWKS_REFRESH: '1s',
      ORDERLY_JWT_ISSUER: ISSUER,
      ORDERLY_JWT_AUDIENCE: AUDIENCE,
      ORDERLY_JWT_LEEWAY: '1m',
    });
  });
  after(async () => {
    await stack.stop();
    server.close();
    await rm(folder, { recursive: true });
  });

  const bearing = async (token, route) => ({
    as: 'anyone',
    route,
    headers: { authorization: `Bearer ${await token}` },
  });

  /** As a client does, this repeats a request that gets 503 while the gateway reads its keys. */
  const present = (token) =>
    eventually('the gateway decides', async () => {
      const { status, body } = await shop.call(await bearing(token, 'GET /v1/orders'));
      return status !== 503 && { status, detail: body.detail };
    });

  async function assertAccepted(token) {
    assert.deepEqual(await present(token), { status: 200, detail: undefined });
  }

  async function assertRefused(token, cause = /./) {
    const { status, detail } = await present(token);
    assert.equal(status, 401);
    assert.match(detail, cause);
  }

  it('accepts each algorithm from each source of keys, as the same buyer', async () => {
    await shop.stock('kettle', 1);
    shop.tokens.asa = await sign(secret, { sub: 'Åsa|42' });
    const order = await shop.place('asa', { kettle: 1 });
    assert.equal(order.buyer, 'Åsa|42');
    for (const key of [...Object.values(inFile), atUrl.RS256, atUrl.ES256]) {
      await assertAccepted(sign(key));
      await assertAccepted(sign({ ...key, kid: undefined }));
      await shop.send(await bearing(sign(key, { sub: 'Åsa|42' }), `GET /v1/orders/${order.id}`), 200);
    }
  });

  it("refuses another key's signature, and changed claims", async () => {
    for (const key of Object.values(inFile)) {
      await assertRefused(sign(await makeKey(key.alg, key.kid)), /signature/);
      const [header, , signature] = (await sign(key)).split('.');
      const [, bobsClaims] = (await sign(key, { sub: 'bob' })).split('.');
      await assertRefused([header, bobsClaims, signature].join('.'), /signature/);
    }
  });

  it('checks exp and nbf, with the leeway', async () => {
    await assertAccepted(sign(secret, { exp: now() - 5, nbf: now() + 30 }));
    await assertRefused(sign(secret, { exp: now() - 120 }), /expired/);
    await assertRefused(sign(secret, { exp: undefined }), /exp/);
    await assertRefused(sign(secret, { nbf: now() + 300 }), /nbf|yet/);
  });

  it('checks sub, iss and aud', async () => {
    await assertAccepted(sign(secret, { aud: ['mail', AUDIENCE] }));
    for (const sub of [undefined, '', 42, 'x'.repeat(256)]) await assertRefused(sign(secret, { sub }), /sub/);
    for (const iss of [undefined, `${ISSUER}/`]) await assertRefused(sign(secret, { iss }), /iss/);
    for (const aud of [undefined, 'mail', ['mail']]) await assertRefused(sign(secret, { aud }), /aud/);
  });

  it('refuses alg none, and algorithms that are not listed', async () => {
    await assertRefused(new UnsecuredJWT(claims()).encode());
    await assertRefused(sign({ ...secret, alg: 'HS512' }), /not a JWT signed with/);
    await assertRefused(sign({ ...inFile.RS256, alg: 'PS256' }), /not a JWT signed with/);
  });

  it('never takes what is published for an HS256 secret', async () => {
    await assertRefused(sign(atUrl.HS256));
    for (const { kid, publicKey, jwk } of [inFile.RS256, inFile.ES256]) {
      const spellings = [await exportSPKI(publicKey), JSON.stringify(jwk), Buffer.from(jwk.n ?? jwk.x, 'base64url')];
      for (const spelling of spellings)
        await assertRefused(sign({ alg: 'HS256', kid, privateKey: Buffer.from(spelling) }));
    }
  });

  for (const [source, keys, publish] of [
    ['file', inFile, saveFile],
    ['URL', atUrl, () => {}],
  ])
    it(`follows a rotation in the ${source}`, async () => {
      const old = keys.ES256;
      keys.next = await makeKey('ES256', `next-in-${source}`);
      await publish();
      await assertAccepted(sign(keys.next));
      await assertAccepted(sign(old));
      delete keys.ES256;
      await publish();
      await eventually('the old key is dropped', async () => (await present(sign(old))).status === 401);
      await assertAccepted(sign(keys.next));
    });

  it('keeps the last good keys while the URL is down, and asks to repeat a token with a new one', async () => {
    provider.isDown = true;
    await eventually('two fetches have failed', () => provider.failures >= 2);
    await assertAccepted(sign(atUrl.RS256));
    atUrl.late = await makeKey('ES256', 'late');
    await shop.refusal(await bearing(sign(atUrl.late), 'GET /v1/orders'), 503, 'unavailable');
    provider.isDown = false;
    await assertAccepted(sign(atUrl.late));
  });
});
