// 10,000 buyers wait behind a real proxy, which speaks TLS, while each gateway is restarted. Traefik speaks it to
// the gateways too.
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
       ${gateways.map((it) => `server ${it.name} 127.0.0.1:${it.port} check inter 1s rise 1 fall 10 pool-purge-delay 500ms`).join('\n')}
`,
  );
  return ['haproxy', '-db', '-f', `${folder}/haproxy.cfg`];
}

function traefik({ folder, port, gateways, cert, key }) {
  const servers = gateways.map((it) => ({ url: `https://127.0.0.1:${it.port}` }));
  const routes = {
    http: {
      routers: { orderly: { rule: 'PathPrefix(`/`)', service: 'orderly', middlewares: ['retry'], tls: {} } },
      middlewares: { retry: { retry: { attempts: 40 } } }, // each picks a gateway anew, and may pick the absent one
      services: { orderly: { loadBalancer: { servers, serversTransport: 'orderly' } } },
      serversTransports: {
        orderly: { rootCAs: [cert], maxIdleConnsPerHost: BUYERS, forwardingTimeouts: { idleConnTimeout: '2s' } },
      },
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

/** Orders, and then follows the order by long polls until the sale is over. Nothing is ever repeated. */
async function visit(shop, as, sale) {
  let answer = await shop.call(placement(as, { kettle: 1 }));
  for (const route = `GET ${answer.headers?.location}`; answer.status === 202; )
    answer = await shop.call({ as, route, headers: { prefer: 'wait=15' } });
  sale.answered++;
  if (answer.status !== 200 && answer.status !== 201) return `placing: ${answer.status} ${answer.body}`;
  const { id, version } = JSON.parse(answer.body);
  while (!sale.isOver) {
    const headers = { prefer: 'wait=15', 'if-none-match': `"${version}"` };
    answer = await shop.call({ as, route: `GET /v1/orders/${id}`, headers });
    if (answer.status !== 304) return `waiting: ${answer.status} ${answer.body}`;
  }
  return 'served';
}

for (const configure of [haproxy, traefik])
  it(`drops no request behind ${configure.name}`, { timeout: 150_000 }, async (test) => {
    const settings = { ORDERLY_BUYER_RATE: '0', ORDERLY_DRAIN_TIME: '20s' };
    const stack = new ProxiedStack({ settings });
    test.after(() => stack.stop());
    await stack.start();
    await new Shop(stack).stock('kettle', 2 * BUYERS);
    const [gateways, port] = [stack.replicasOf('gateway'), stack.sparePort()];
    const certificate = await makeCertificate(stack.folder, 'shop');
    if (configure === traefik) for (const child of gateways) await serveTls(child, certificate);
    const [origin, ca] = [`https://127.0.0.1:${port}`, readFileSync(certificate.cert)];
    const isUp = async () => (await call(`${origin}/readyz`, { agent: new Agent({ ca }) })).status === 200;
    const argv = configure({ folder: stack.folder, port, gateways, ...certificate });
    const proxy = new Child({ name: configure.name, log: stack.logOf('proxy'), argv, isUp });
    test.after(() => proxy.stop('SIGKILL'));
    await proxy.start();

    const outcomes = [];
    const sale = { answered: 0, isOver: false };
    async function crowdComes(size) {
      const session = connect(origin, { ca });
      await once(session, 'remoteSettings');
      const shop = new Shop(stack, through(session));
      const crowd = Array.from({ length: size }, (_, n) => visit(shop, `buyer-${outcomes.length + n}`, sale));
      outcomes.push(...crowd);
      Promise.all(crowd).then(() => session.close());
      await eventually('the crowd has ordered', () => sale.answered === outcomes.length);
    }
    async function restartInTurn() {
      for (const child of gateways) {
        assert.equal(await child.stop('SIGTERM'), 0);
        await child.start();
        await eventually(`${child.name} is ready`, child.isReady);
      }
    }

    while (outcomes.length < BUYERS) await crowdComes(STREAMS);
    const restarts = restartInTurn().finally(() => Object.assign(sale, { isOver: true }));
    while (!sale.isOver && outcomes.length < BUYERS * 1.1) await crowdComes(1);
    await restarts;
    const counts = {};
    for (const outcome of await Promise.all(outcomes)) counts[outcome] = (counts[outcome] ?? 0) + 1;
    assert.deepEqual(counts, { served: outcomes.length });
    assert.equal(Number(await stack.sql('SELECT count(*) FROM orders.orders')), outcomes.length);
  });
