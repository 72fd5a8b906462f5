// 10,000 buyers wait behind a real proxy, with TLS on both of its sides, while each gateway is restarted.
import './namespace.js';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:http2';
import { Agent } from 'node:https';
import { it } from 'node:test';
import { call } from '../../../support/http.js';
import { Child } from '../../../support/program.js';
import { placement, Shop } from '../../../support/shop.js';
import { eventually } from '../../../support/wait.js';
import { ProxiedStack } from '../../faults/proxied-stack.js';
import { makeCertificate, serveTls } from '../certificate.js';

const BUYERS = 10_000;
const STREAMS = 100;

function haproxy({ folder, port, gateways, cert, key }) {
  writeFileSync(`${folder}/both.pem`, readFileSync(cert, 'utf8') + readFileSync(key, 'utf8'));
  writeFileSync(
    `${folder}/haproxy.cfg`,
    `global
       maxconn 9000
     defaults
       mode http
       timeout connect 20s
       timeout client 60s
       timeout server 60s
       retries 3
       option redispatch 1
     listen orderly
       bind 127.0.0.1:${port} ssl crt ${folder}/both.pem alpn h2,http/1.1
       option httpchk GET /readyz
       ${gateways.map((it) => `server ${it.name} 127.0.0.1:${it.port} ssl ca-file ${cert} check inter 1s rise 1 fall 10`).join('\n')}
`,
  );
  return ['haproxy', '-db', '-f', `${folder}/haproxy.cfg`];
}

function traefik({ folder, port, gateways, cert, key }) {
  const servers = gateways.map((it) => ({ url: `https://127.0.0.1:${it.port}` }));
  const routes = {
    http: {
      routers: { orderly: { rule: 'PathPrefix(`/`)', service: 'orderly', middlewares: ['retry'], tls: {} } },
      middlewares: { retry: { retry: { attempts: 10 } } },
      services: { orderly: { loadBalancer: { servers, serversTransport: 'orderly' } } },
      serversTransports: { orderly: { rootCAs: [cert], maxIdleConnsPerHost: BUYERS } },
    },
    tls: { stores: { default: { defaultCertificate: { certFile: cert, keyFile: key } } } },
  };
  writeFileSync(`${folder}/routes.yaml`, JSON.stringify(routes));
  const quietly = ['--global.checkNewVersion=false', '--global.sendAnonymousUsage=false'];
  return [
    'traefik',
    ...quietly,
    `--entryPoints.https.address=127.0.0.1:${port}`,
    `--providers.file.filename=${folder}/routes.yaml`,
  ];
}

/** A transport for a Shop. Status 0 is no answer. */
const through =
  (session) =>
  (url, { method, headers, body }) =>
    new Promise((resolve) => {
      const { pathname, search } = new URL(url);
      const stream = session.request({
        ':method': method,
        ':path': pathname + search,
        'content-type': 'application/json',
        ...headers,
      });
      const answer = { status: 0, body: '' };
      stream.on('response', (got) => Object.assign(answer, { status: got[':status'], headers: got }));
      stream.on('data', (chunk) => Object.assign(answer, { body: answer.body + chunk }));
      stream.on('error', () => Object.assign(answer, { status: 0 })).on('close', () => resolve(answer));
      stream.end(body && JSON.stringify(body));
    });

/** Returns the last status. Nothing is ever repeated. */
async function buy(shop, as) {
  let answer = await shop.call(placement(as, { kettle: 1 }));
  for (const route = `GET ${answer.headers?.location}`; answer.status === 202; )
    answer = await shop.call({ as, route, headers: { prefer: 'wait=30' } });
  return answer.status < 300 && answer.status ? 'ordered' : `${answer.status} ${answer.body}`;
}

for (const configure of [haproxy, traefik])
  it(`drops no request behind ${configure.name}`, async (test) => {
    const settings = { ORDERLY_PLACE_DEADLINE: '5m', ORDERLY_BUYER_RATE: '0', ORDERLY_DRAIN_TIME: '5s' };
    const stack = new ProxiedStack({ settings });
    test.after(() => stack.stop());
    await stack.start();
    await new Shop(stack).stock('kettle', BUYERS);
    const [gateways, port] = [stack.replicasOf('gateway'), stack.sparePort()];
    const certificate = await makeCertificate(stack.folder, 'shop');
    for (const child of gateways) await serveTls(child, certificate);
    const [origin, ca] = [`https://127.0.0.1:${port}`, readFileSync(certificate.cert)];
    const isUp = async () => (await call(`${origin}/readyz`, { agent: new Agent({ ca }) })).status === 200;
    const argv = configure({ folder: stack.folder, port, gateways, ...certificate });
    const proxy = new Child({ name: configure.name, log: stack.logOf('proxy'), argv, isUp });
    test.after(() => proxy.stop('SIGKILL'));
    await proxy.start();

    const inventories = stack.replicasOf('inventory');
    for (const child of inventories) child.signal('SIGSTOP');
    const outcomes = [];
    const stored = async () => Number(await stack.sql('SELECT count(*) FROM orders.orders'));
    while (outcomes.length < BUYERS) {
      const session = connect(origin, { ca });
      await once(session, 'remoteSettings');
      const shop = new Shop(stack, through(session));
      const crowd = Array.from({ length: STREAMS }, (_, n) => buy(shop, `buyer-${outcomes.length + n}`));
      outcomes.push(...crowd);
      Promise.all(crowd).then(() => session.close());
      if (outcomes.length % 500 === 0)
        await eventually(`${outcomes.length} buyers wait`, async () => (await stored()) === outcomes.length);
    }
    for (const child of gateways) {
      assert.equal(await child.stop('SIGTERM'), 0);
      await child.start();
      await eventually(`${child.name} is ready`, child.isReady);
    }
    for (const child of inventories) child.signal('SIGCONT');
    const counts = {};
    for (const outcome of await Promise.all(outcomes)) counts[outcome] = (counts[outcome] ?? 0) + 1;
    assert.deepEqual(counts, { ordered: BUYERS });
    assert.equal(await stored(), BUYERS);
  });
