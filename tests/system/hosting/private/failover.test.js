// The primary's packets vanish, so no socket is ever reset.
import './namespace.js';
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { afterEach, it } from 'node:test';
import { Child, run } from '../../../support/program.js';
import { makePostgres, postgresProgram, psql } from '../../../support/servers.js';
import { placement, Shop } from '../../../support/shop.js';
import { Stack } from '../../../support/stack.js';
import { eventually } from '../../../support/wait.js';

const REPLICATION_HOST = '127.0.0.2';
const UNITS = 50;
let stack, shop, primary, standby;

const urlOf = (host, port) => `postgresql://postgres@${host}:${port}/postgres`;
const sqlAt = ({ url }, statement) => psql(url, [`--command=${statement}`]);
const nft = (script) => run(['nft', '--file', '-'], { input: script });
const drop = (...matches) =>
  nft(
    `table inet cut { chain in { type filter hook input priority 0; ${matches.map((it) => `${it} drop;`).join(' ')} }; }`,
  );

async function open(...primaryOptions) {
  stack = new Stack();
  shop = new Shop(stack);
  await stack.prepare();
  const [first, second, disk] = [stack.sparePort(), stack.sparePort(), `${stack.folder}/postgres`];
  const shared = [
    `--listen_addresses=127.0.0.1,${REPLICATION_HOST}`,
    '--unix_socket_directories=',
    '--max_connections=200',
  ];
  mkdirSync(disk);
  const options = [...shared, `--port=${first}`, ...primaryOptions];
  primary = await makePostgres({
    name: 'primary',
    log: stack.logOf('primary'),
    disk,
    url: urlOf('127.0.0.1', first),
    options,
    port: first,
  });
  await primary.start();
  const { account } = primary;
  const source = `--dbname=${urlOf(REPLICATION_HOST, first)}?application_name=standby`;
  await run(
    [
      postgresProgram('pg_basebackup'),
      `--pgdata=${disk}/standby`,
      '--write-recovery-conf',
      '--checkpoint=fast',
      source,
    ],
    { account },
  );
  const [argv, url] = [
    [postgresProgram('postgres'), `-D${disk}/standby`, ...shared, `--port=${second}`],
    urlOf('127.0.0.1', second),
  ];
  const isUp = () => sqlAt(standby, 'SELECT 1').catch(() => false);
  standby = new Child({ name: 'standby', log: stack.logOf('standby'), argv, account, url, isUp });
  await standby.start();
  const hosts = `127.0.0.1:${first},127.0.0.1:${second}`;
  await stack.start({ ORDERLY_UP_POSTGRES_URL: `postgresql://postgres@${hosts}/?target_session_attrs=read-write` }, [
    '--replicas=2',
  ]);
}

/** Returns when the primary was cut off. */
async function failOver() {
  await drop(`tcp dport ${primary.port}`, `tcp sport ${primary.port}`);
  const cutAt = Date.now();
  assert.equal(await sqlAt(standby, 'SELECT pg_promote()'), 't');
  return cutAt;
}

afterEach(async () => {
  await stack.stopOrderly();
  await Promise.all([primary, standby].map((server) => server.stop('SIGQUIT')));
  await nft('flush ruleset');
  await stack.stop();
});

let buyers = 0;
const buy = (replica = 0) => shop.call(placement(`buyer-${buyers++}`, { kettle: 1 }, {}, 'wait=1'), { replica });

it('orders flow within 10 s of a silent failover, also through lanes that were idle', async (test) => {
  await open('--synchronous_standby_names=standby');
  await shop.stock('kettle', 1000);
  const earlier = await shop.place('ada', { kettle: 1 });
  const cutAt = await failOver();
  const allSucceed = async () =>
    (await Promise.all([0, 1, 0, 1, 0, 1, 0, 1].map(buy))).every(({ status }) => status === 201);
  await eventually('orders flow', allSucceed, 10_000);
  test.diagnostic(`orders flowed after ${Date.now() - cutAt} ms`);
  await shop.refundInFull(await shop.pay(earlier));
  test.diagnostic(`an earlier order was paid and refunded after ${Date.now() - cutAt} ms`);
  assert.equal(
    await sqlAt(
      { url: standby.url.replace(/postgres$/, 'orderly') },
      "SELECT count(*) FROM orders.orders WHERE status = 'rejected'",
    ),
    '0',
  );
});

it('a standby that lagged sells nothing twice', async () => {
  await open();
  await shop.stock('kettle', UNITS);
  const position = await sqlAt(primary, 'SELECT pg_current_wal_lsn()');
  await eventually(
    'the standby has the stock',
    async () => (await sqlAt(standby, `SELECT pg_last_wal_replay_lsn() >= '${position}'`)) === 't',
  );
  await drop(`ip daddr ${REPLICATION_HOST}`, `ip saddr ${REPLICATION_HOST}`);
  await Promise.all(
    Array.from({ length: UNITS }, async (_, n) => shop.pay(await shop.place(`paid-${n}`, { kettle: 1 }))),
  );
  await failOver();

  await eventually('every gateway has stopped selling', async () => {
    const answers = await Promise.all([0, 1].map(buy));
    for (const { status } of answers) assert.notEqual(status, 201);
    return answers.every(({ body }) => /Selling has stopped/.test(body?.detail));
  });
  await assert.rejects(stack.command('recover'), /selling stays stopped/);
  assert.equal((await buy()).status, 503);
  const { data } = await shop.staff('GET /exceptions?limit=100');
  assert.equal(data.filter(({ kind }) => kind === 'unknown_payment').length, UNITS);
  assert.equal((await shop.staff('GET /skus/kettle')).available, UNITS);
});
