// Keys as providers hand them out, mistakes in setting up, and `orderly provider check`.
import assert from 'node:assert/strict';
import { createPrivateKey, createPublicKey } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { built, run } from '../../support/program.js';
import { AlipayDouble } from './doubles/alipay.js';
import { bare, certify, keysOf, newKeys } from './doubles/keys.js';
import { StripeDouble } from './doubles/stripe.js';
import { WechatDouble } from './doubles/wechat.js';
import { onLoopback } from './provider-shop.js';

const [stripe, alipay, wechat] = [new StripeDouble(), new AlipayDouble(), new WechatDouble()];
const certified = new AlipayDouble({ usesCertificates: true });
const doubles = [stripe, alipay, wechat, certified];
const [merchant, provider, stranger] = ['merchant', 'provider', 'next'].map(keysOf);
const folder = mkdtempSync(join(tmpdir(), 'orderly-settings-'));

function tryToRun(program, args, settings) {
  const env = { XDG_STATE_HOME: folder, ...onLoopback(settings) };
  return run([built(program), ...args], { env, timeoutMs: 60_000, withErrors: true }).then(
    (output) => ({ status: 0, output }),
    ({ code, stdout, stderr }) => ({ status: code, output: stdout + stderr }),
  );
}

const check = (double, changes) =>
  tryToRun('orderly', ['provider', 'check', double.name], { ...double.settings, ...changes });

async function expectSuccess(double, changes) {
  const { status, output } = await check(double, changes);
  assert.equal(status, 0, output);
}

function inFile(name, text) {
  writeFileSync(join(folder, name), text);
  return { [name]: '', [`${name}_FILE`]: join(folder, name) };
}

const FORMS = {
  PEM: (pem) => pem,
  'bare base64': bare,
  'wrapped base64': (pem) => pem.replace(/-----.*\n/g, ''),
  'PEM saved by Notepad': (pem) => `\ufeff${pem.replaceAll('\n', '\r\n')}`,
  'PEM with \\n for its line breaks': (pem) => pem.replaceAll('\n', '\\n'),
  'PEM on one line': (pem) => pem.replaceAll('\n', ' '),
};

const MISTAKES = [
  [stripe, 'ORDERLY_STRIPE_SECRET_KEY', 'pk_test_publishable', /must be a secret or restricted key/],
  [stripe, 'ORDERLY_STRIPE_SECRET_KEY', 'sk_test_a\r\nX-Header: b', /must be/],
  [stripe, 'ORDERLY_STRIPE_SECRET_KEY', '', /is not set/],
  [stripe, 'ORDERLY_STRIPE_SECRET_KEY', 'sk_test_ofAnotherAccount', /HTTP 401/],
  [stripe, 'ORDERLY_STRIPE_WEBHOOK_SECRET', '', /is not set/],
  [stripe, 'ORDERLY_STRIPE_WEBHOOK_SECRET', 'whsec_good,we_anEndpointsId', /begins with whsec_/],
  [stripe, 'ORDERLY_STRIPE_WEBHOOK_SECRET', Array(5).fill('whsec_good').join(), /at most 4/],
  [stripe, 'ORDERLY_CALLBACK_URL', 'http://shop.example', /https URL/],
  [stripe, 'ORDERLY_CALLBACK_URL', 'https://shop.example/?a=b', /without a query/],
  [stripe, 'ORDERLY_PROVIDERS', 'stripe', /built in/],
  [alipay, 'ORDERLY_ALIPAY_PRIVATE_KEY', bare(merchant.privateKey).slice(0, -40), /must be an RSA private key/],
  [alipay, 'ORDERLY_ALIPAY_PRIVATE_KEY', merchant.publicKey, /must be an RSA private key/],
  [alipay, 'ORDERLY_ALIPAY_PRIVATE_KEY', newKeys('rsa', { modulusLength: 1024 }).privateKey, /2048 bits/],
  [alipay, 'ORDERLY_ALIPAY_PRIVATE_KEY', folder, /_FILE/],
  [alipay, 'ORDERLY_ALIPAY_PRIVATE_KEY', stranger.privateKey, /isv.invalid-signature/],
  [alipay, 'ORDERLY_ALIPAY_PUBLIC_KEY', merchant.publicKey, /your own key/],
  [alipay, 'ORDERLY_ALIPAY_PUBLIC_KEY', stranger.publicKey, /does not match/],
  [alipay, 'ORDERLY_ALIPAY_PUBLIC_KEY', `${provider.publicKey}and some more text`, /public keys or certificates/],
  [alipay, 'ORDERLY_ALIPAY_PUBLIC_KEY', newKeys('ec', { namedCurve: 'P-256' }).publicKey, /must be RSA/],
  [alipay, 'ORDERLY_ALIPAY_PUBLIC_KEY', '', /is not set/],
  [alipay, 'ORDERLY_ALIPAY_APP_ID', '', /is not set/],
  [alipay, 'ORDERLY_ALIPAY_SELLER_ID', 'shop@example.com', /2088/],
  [certified, 'ORDERLY_ALIPAY_APP_CERT', certified.certificates.alipayPublicCertContent, /certificate of/],
  [certified, 'ORDERLY_ALIPAY_PUBLIC_KEY', certify(stranger, '/CN=Root'), /only the certificates of authorities/],
  [certified, 'ORDERLY_ALIPAY_ROOT_CERT', '', /is not set/],
  [wechat, 'ORDERLY_WECHAT_PRIVATE_KEY', stranger.privateKey, /HTTP 401 SIGN_ERROR/],
  [wechat, 'ORDERLY_WECHAT_PUBLIC_KEY', stranger.publicKey, /does not match/],
  [wechat, 'ORDERLY_WECHAT_PUBLIC_KEY_ID', '', /of each public key/],
  [wechat, 'ORDERLY_WECHAT_PUBLIC_KEY_ID', 'PUB_KEY_ID_1,PUB_KEY_ID_2', /more ids/],
  [wechat, 'ORDERLY_WECHAT_PUBLIC_KEY_ID', 'PUB_KEY_ID_ofAnother', /Wechatpay-Serial/],
  [wechat, 'ORDERLY_WECHAT_API_V3_KEY', 'ThirtyOneCharactersAreTooFew123', /32 characters/],
  [wechat, 'ORDERLY_WECHAT_CERT_SERIAL', 'serial=3775B6A4', /hexadecimal/],
  [wechat, 'ORDERLY_WECHAT_MERCHANT_ID', '', /is not set/],
];

describe('settings', { concurrency: 4 }, () => {
  before(() => Promise.all(doubles.map((double) => double.start())));
  after(() => {
    for (const double of doubles) double.stop();
    rmSync(folder, { recursive: true });
  });

  for (const [form, write] of Object.entries(FORMS))
    it(`takes keys and certificates as ${form}`, async () => {
      const pkcs1 = (key) => key.export({ type: 'pkcs1', format: 'pem' });
      await expectSuccess(wechat, {
        ORDERLY_WECHAT_PRIVATE_KEY: write(merchant.privateKey),
        ORDERLY_WECHAT_PUBLIC_KEY: write(provider.publicKey),
      });
      await expectSuccess(alipay, {
        ORDERLY_ALIPAY_PRIVATE_KEY: write(pkcs1(createPrivateKey(merchant.privateKey))),
        ORDERLY_ALIPAY_PUBLIC_KEY: write(pkcs1(createPublicKey(provider.publicKey))),
      });
      await expectSuccess(certified, { ORDERLY_ALIPAY_ROOT_CERT: write(certified.certificates.alipayRootCertContent) });
    });

  it('reads each secret from a file', async () => {
    for (const double of [stripe, certified, wechat]) {
      const secrets = Object.entries(double.settings).filter(([name]) => /(KEY|SECRET|CERT)$/.test(name));
      await expectSuccess(double, Object.assign({}, ...secrets.map(([name, text]) => inFile(name, `${text}\r\n`))));
    }
  });

  for (const [double, name, value, cause] of MISTAKES)
    it(`names ${name}: ${cause.source}`, async () => {
      const { status, output } = await check(double, { [name]: value });
      assert.equal(status, 1, output);
      assert.ok(output.includes(name) && cause.test(output), output);
      assert.ok(value.length < 8 || !output.includes(value.slice(-30)), 'the value must not be shown');
    });

  it('fails the check of a certificate that has expired', async () => {
    const issuer = { keys: stranger, certificate: certify(stranger, '/CN=Root') };
    const der = Buffer.from(bare(certify(provider, '/CN=Alipay', { issuer })), 'base64').toString('latin1');
    const expired = Buffer.from(der.replace(/\d{12}Z/g, '200101000000Z'), 'latin1').toString('base64');
    const { status, output } = await check(alipay, { ORDERLY_ALIPAY_PUBLIC_KEY: expired });
    assert.deepEqual([status, /ORDERLY_ALIPAY_PUBLIC_KEY expired at 2020/.test(output)], [1, true], output);
  });

  it('does not start the service with a bad key, or without the URL for callbacks', async () => {
    const servers = {
      ORDERLY_PAYMENT_DATABASE_URL: `postgresql:///none?host=${folder}`,
      ORDERLY_NATS_URL: stripe.url.replace('https', 'nats'),
    };
    for (const [changes, cause] of [
      [{ ORDERLY_WECHAT_PRIVATE_KEY: 'nonsense' }, /ORDERLY_WECHAT_PRIVATE_KEY must be/],
      [{}, /ORDERLY_CALLBACK_URL is not set/],
    ]) {
      const { status, output } = await tryToRun('orderly-payment-callback', [], {
        ...servers,
        ...wechat.settings,
        ...changes,
      });
      assert.ok(status > 0 && cause.test(output), output);
    }
  });

  it('has no provider of real money without its keys, or in a shadow deployment', async () => {
    const others = await tryToRun('orderly', ['provider', 'check', 'alipay'], stripe.settings);
    assert.match(others.output, /no provider named "alipay" is configured \(there are: stripe\)/);
    assert.match((await check(stripe, { ORDERLY_SHADOW: 'on' })).output, /there are: none/);
  });

  it('calls a provider over TLS only if a trusted authority vouches for its address', async () => {
    const issuer = { keys: stranger, certificate: certify(stranger, '/CN=Root') };
    const trusting = { ORDERLY_PROVIDER_CA_FILE: join(folder, 'root.pem') };
    writeFileSync(trusting.ORDERLY_PROVIDER_CA_FILE, issuer.certificate);
    for (const [host, settings, cause] of [
      ['127.0.0.1', trusting, null],
      ['127.0.0.1', {}, /certificate/],
      ['127.0.0.2', trusting, /certificate/],
      ['127.0.0.1', { ORDERLY_PROVIDER_CA_FILE: join(folder, 'none.pem') }, /ORDERLY_PROVIDER_CA_FILE/],
    ]) {
      let requests = 0;
      const identity = { key: provider.privateKey, cert: certify(provider, '/CN=Provider', { issuer, host }) };
      const server = createServer(identity, (request, response) => {
        requests++;
        response.statusCode = request.method === 'GET' ? 200 : 400;
        response.end('{"data": [], "has_more": false}');
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const url = `https://127.0.0.1:${server.address().port}`;
      const { status, output } = await check(stripe, { ...settings, ORDERLY_STRIPE_API_URL: url });
      server.close();
      assert.deepEqual({ status, requests }, cause ? { status: 1, requests: 0 } : { status: 0, requests: 2 }, output);
      if (cause) assert.match(output, cause);
    }
  });
});
