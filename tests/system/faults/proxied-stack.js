// Two replicas of each service, the sandbox, Postgres and nats-server. `orderly up` would put no proxy between them,
// and would restart what a fault wants to stay down.
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { answers, call } from '../../support/http.js';
import { built, Child, run } from '../../support/program.js';
import { makeBroker, makePostgres, psql } from '../../support/servers.js';
import { DATABASE_SETTINGS, SERVICES, Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';
import { BrokerProxy, PostgresProxy } from './proxy.js';

export const DISK_SIZE = '6g'; // a bound: a tmpfs takes only the memory that its files need

const PROBE_MS = 1000;
const PROBE_FAILURES = 4;
const FIRST_WITHOUT_SUPERUSER = 160_000; // the release of Postgres from which others may subscribe

const POSTGRES_OPTIONS = [
  '--listen_addresses=127.0.0.1',
  '--unix_socket_directories=',
  '--max_connections=300',
  '--max_wal_size=128MB', // keeps recovery short
  '--wal_recycle=off', // so that a full disk reaches the log too
  '--dynamic_shared_memory_type=mmap', // a killed server leaves nothing in /dev/shm
  '--autovacuum_naptime=5s',
  '--jit=off',
];

const OPTIONS_FOR_MOVES = [
  '--wal_level=logical',
  '--max_slot_wal_keep_size=1GB',
  '--wal_retrieve_retry_interval=100ms',
];

const orderUrlSetting = (number) => (number ? `ORDERLY_ORDER_DATABASE_${number}_URL` : DATABASE_SETTINGS.order);
const secret = () => randomBytes(24).toString('hex');
const at = (port) => `http://127.0.0.1:${port}`;

export class ProxiedStack extends Stack {
  services = [];
  databases = []; // the Postgres servers, by the number of their order database. The first has the other schemas too
  password = secret();
  #mounts = [];
  #probe;
  #administrator = 'postgres';

  constructor({ ownDisks, settings, hasMoves }) {
    super();
    Object.assign(this, { ownDisks, settings, hasMoves });
  }

  note(what) {
    appendFileSync(this.logOf('faults'), `${new Date().toISOString()} ${what}\n`);
  }

  async #disk(name) {
    const path = `${this.folder}/${name}`;
    mkdirSync(path, 0o700);
    if (this.ownDisks) {
      await run(['mount', '-t', 'tmpfs', '-o', `size=${DISK_SIZE},mode=700`, name, path]);
      this.#mounts.push(path);
    }
    return path;
  }

  /** A process that ends unasked is started again, and fails the run if it is one of Orderly's. */
  #supervised(name) {
    return { name, log: this.logOf(name), restarts: true };
  }

  #databaseUrl(user, port) {
    return `postgres://${user}:${this.password}@127.0.0.1:${port}/postgres?sslmode=disable`;
  }

  /** With what a managed Postgres gives. */
  async #addAdministrator(url) {
    if (Number(await psql(url, ['--command=SHOW server_version_num'])) < FIRST_WITHOUT_SUPERUSER) return;
    this.#administrator = 'dba';
    const role = `CREATE ROLE dba LOGIN CREATEROLE CREATEDB REPLICATION PASSWORD '${this.password}' IN ROLE pg_create_subscription`;
    await psql(url, [`--command=${role}; ALTER DATABASE postgres OWNER TO dba`]);
    this.note('the administrator is no superuser');
  }

  async #startPostgres() {
    const number = this.databases.length;
    const [name, orders] = [`postgres${number || ''}`, `orders${number || ''}`];
    const [disk, port, password] = [await this.#disk(name), this.sparePort(), this.password];
    const options = [`--port=${port}`, ...POSTGRES_OPTIONS, ...(this.hasMoves ? OPTIONS_FOR_MOVES : [])];
    const url = this.#databaseUrl('postgres', port);
    const server = await makePostgres({
      ...this.#supervised(name),
      disk,
      url,
      password,
      options,
      port,
      number,
      orders,
    });
    this.databases.push(server);
    await server.start();
    await this.#addAdministrator(url);
    server.proxy = await new PostgresProxy().listen(this.sparePort(), port);
    return server;
  }

  async #startBroker() {
    const [disk, port, monitor] = [await this.#disk('nats'), this.sparePort(), this.sparePort()];
    const options = [`--http_port=${monitor}`, '--user=orderly', `--pass=${this.password}`];
    const isUp = answers(`${at(monitor)}/varz`);
    this.broker = makeBroker({
      ...this.#supervised('nats'),
      port,
      store: `${disk}/store`,
      options,
      isUp,
      disk,
      monitor,
    });
    this.broker.isAlive = async () => (await call(`${at(monitor)}/jsz`, { timeoutMs: PROBE_MS })).status === 200;
    await this.broker.start();
    this.#probeBroker();
    this.brokerProxy = await new BrokerProxy().listen(this.sparePort(), port);
  }

  /** The liveness probe of the manifests, at a quicker pace. */
  #probeBroker() {
    let failures = 0;
    this.#probe = setInterval(async () => {
      failures = this.broker.isRunning && !(await this.broker.isAlive()) ? failures + 1 : 0;
      if (failures < PROBE_FAILURES) return;
      failures = 0;
      this.note('the liveness probe kills the broker');
      this.broker.signal('SIGKILL');
    }, PROBE_MS);
  }

  /** The `orderly` command goes past the proxies. */
  operator(...words) {
    const env = { ORDERLY_ADMIN_DATABASE_URL: this.#databaseUrl(this.#administrator, this.postgres.port) };
    for (const service of SERVICES) env[DATABASE_SETTINGS[service]] = this.#databaseUrl(service, this.postgres.port);
    for (const { number, port } of this.databases) {
      env[orderUrlSetting(number)] = this.#databaseUrl('order', port);
      env[`ORDERLY_ORDER_DATABASE_${number}_ADMIN_URL`] = this.#databaseUrl(this.#administrator, port);
    }
    return { argv: [built('orderly'), ...words], env };
  }

  /** As an operator would: a new server, its schema, and a rolling restart of the order replicas. It has no shard yet. */
  async addOrderDatabase() {
    const { number, proxy } = await this.#startPostgres();
    await this.command('migrate');
    for (const child of this.replicasOf('order')) {
      await child.stop('SIGTERM');
      child.env[orderUrlSetting(number)] = this.#databaseUrl('order', proxy.port);
      await child.start();
      await eventually(`${child.name} is ready`, child.isReady);
    }
  }

  async #migrate() {
    await this.command('migrate');
    this.status.admin_token = await this.staffToken('faults', [
      'read',
      'catalog',
      'place',
      'fulfil',
      'refund',
      'operate',
    ]);
  }

  #addService(service, replica, provider) {
    const [health, port, adminPort] = [this.sparePort(), this.sparePort(), this.sparePort()];
    const env = {
      ...this.settings,
      ORDERLY_LOG_LEVEL: 'warning',
      ORDERLY_STREAM_MIB: '32',
      [DATABASE_SETTINGS[service]]: this.#databaseUrl(service, this.postgresProxy.port),
      ORDERLY_NATS_URL: `nats://orderly:${this.password}@127.0.0.1:${this.brokerProxy.port}`,
      ORDERLY_METRICS_LISTEN: `127.0.0.1:${health}`,
      ORDERLY_LISTEN: `127.0.0.1:${port}`,
      ORDERLY_ADMIN_LISTEN: `127.0.0.1:${adminPort}`,
      ORDERLY_JWT_SECRET: this.status.jwt_secret,
      ORDERLY_CALLBACK_LISTEN: `127.0.0.1:${port}`,
      ORDERLY_PROVIDERS: 'sandbox',
      ORDERLY_PROVIDER_SANDBOX_URL: provider.url,
      ORDERLY_PROVIDER_SANDBOX_API_KEY: provider.key,
      ORDERLY_PROVIDER_SANDBOX_WEBHOOK_SECRET: provider.webhookSecret,
    };
    const probes = { isUp: answers(`${at(health)}/healthz`), isReady: answers(`${at(health)}/readyz`) };
    const argv = [built(`orderly-${service}`)];
    this.services.push(
      new Child({ ...this.#supervised(`${service}-${replica}`), service, argv, env, port, adminPort, ...probes }),
    );
  }

  replicasOf(service) {
    return this.services.filter((child) => child.service === service);
  }

  async start() {
    await this.prepare();
    writeFileSync(`${this.folder}/move.tsv`, '');
    this.postgres = await this.#startPostgres();
    this.postgresProxy = this.postgres.proxy;
    this.status = { jwt_secret: secret(), postgres_url: this.postgres.url };
    await Promise.all([this.#startBroker(), this.#migrate()]);
    const port = this.sparePort();
    const provider = { url: at(port), key: secret(), webhookSecret: `whsec_${secret()}` };
    for (const service of SERVICES) for (const replica of [1, 2]) this.#addService(service, replica, provider);
    this.status.gateways = this.replicasOf('gateway').map((child) => at(child.port));
    this.status.admin_urls = this.replicasOf('gateway').map((child) => at(child.adminPort));
    this.status.sandbox_url = provider.url;
    mkdirSync(`${this.folder}/sandbox`);
    const env = {
      ORDERLY_LOG_LEVEL: 'warning',
      ORDERLY_SANDBOX_LISTEN: `127.0.0.1:${port}`,
      ORDERLY_SANDBOX_URL: provider.url,
      ORDERLY_SANDBOX_DIR: `${this.folder}/sandbox`,
      ORDERLY_SANDBOX_API_KEY: provider.key,
      ORDERLY_SANDBOX_WEBHOOK_SECRET: provider.webhookSecret,
      ORDERLY_SANDBOX_CALLBACK_URL: `${at(this.replicasOf('payment-callback')[0].port)}/callbacks/sandbox`,
    };
    const argv = [built('orderly-sandbox')];
    this.sandbox = new Child({ ...this.#supervised('sandbox'), argv, env, port, isUp: answers(`${at(port)}/healthz`) });
    await Promise.all([this.sandbox, ...this.services].map((child) => child.start()));
    for (const child of this.services) await eventually(`${child.name} is ready`, child.isReady);
  }

  /** The broker's own view of each queue's consumer. */
  async consumers() {
    const { body } = await call(`${at(this.broker.monitor)}/jsz?consumers=true`);
    return body.account_details.flatMap((account) => account.stream_detail).flatMap((it) => it.consumer_detail ?? []);
  }

  async stop({ keepFiles } = {}) {
    clearInterval(this.#probe);
    await Promise.all([...this.services, this.sandbox, this.broker].map((child) => child?.stop('SIGKILL')));
    for (const server of this.databases) {
      server.signal('SIGCONT');
      await server.stop('SIGQUIT');
      server.proxy?.close();
    }
    this.brokerProxy?.close();
    for (const path of this.#mounts) {
      if (keepFiles) await run(['cp', '-a', path, `${path}-kept`]);
      await run(['umount', '--lazy', path]);
    }
    if (!keepFiles) await super.stop();
  }
}
