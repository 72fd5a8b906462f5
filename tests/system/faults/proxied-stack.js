// Two replicas of each service, the sandbox, Postgres and nats-server. `orderly up` would put no proxy between them,
// and would restart what a fault wants to stay down.
import { randomBytes } from 'node:crypto';
import { appendFileSync, chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { Child } from './child.js';
import { BrokerProxy, PostgresProxy } from './proxy.js';
import { call, execute, psql, waitFor } from './tools.js';

const DATABASE_SETTINGS = {
  gateway: 'ORDERLY_GATEWAY_DATABASE_URL',
  order: 'ORDERLY_ORDER_DATABASE_URL',
  inventory: 'ORDERLY_INVENTORY_DATABASE_URL',
  'payment-callback': 'ORDERLY_PAYMENT_DATABASE_URL',
  timeout: 'ORDERLY_TIMEOUT_DATABASE_URL',
};
export const SERVICES = Object.keys(DATABASE_SETTINGS);
export const DISK_SIZE = '6g'; // a bound: a tmpfs takes only the memory that its files need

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
const answers = (port, path) => async () => (await call(port, 'GET', path)).status === 200;
const succeeds = (promise) =>
  promise.then(
    () => true,
    () => false,
  );

export class Stack {
  services = [];
  databases = []; // the Postgres servers, by the number of their order database. The first has the other schemas too
  jwtSecret = secret();
  password = secret();
  #mounts = [];

  constructor({ bin, port, ownDisks, settings, hasMoves }) {
    Object.assign(this, { bin, nextPort: port, ownDisks, settings, hasMoves });
    this.dir = mkdtempSync(`${tmpdir()}/orderly-faults-`);
    chmodSync(this.dir, 0o711);
    mkdirSync(`${this.dir}/logs`);
    writeFileSync(`${this.dir}/move.tsv`, '');
  }

  note(what) {
    appendFileSync(`${this.dir}/logs/faults.log`, `${new Date().toISOString()} ${what}\n`);
  }

  async #freePort() {
    for (;;) {
      const port = this.nextPort++;
      const probe = net.createServer();
      const isFree = await new Promise((resolve) =>
        probe.on('error', () => resolve(false)).listen(port, '127.0.0.1', () => probe.close(() => resolve(true))),
      );
      if (isFree) return port;
    }
  }

  async #disk(name) {
    const path = `${this.dir}/${name}`;
    mkdirSync(path, 0o700);
    if (this.ownDisks) {
      await execute('mount', ['-t', 'tmpfs', '-o', `size=${DISK_SIZE},mode=700`, name, path]);
      this.#mounts.push(path);
    }
    return path;
  }

  #child(name, spec) {
    return new Child({ name, log: `${this.dir}/logs/${name}.log`, ...spec });
  }

  #databaseUrl(user, port) {
    return `postgres://${user}:${this.password}@127.0.0.1:${port}/postgres?sslmode=disable`;
  }

  /** Runs psql as the superuser, past the proxy, in the run's folder. Returns the lines that it printed. */
  psqlAt(server, ...args) {
    return psql(`${server.programs}/psql`, this.#databaseUrl('postgres', server.port), this.dir, args);
  }

  psql(...args) {
    return this.psqlAt(this.postgres, ...args);
  }

  async #startPostgres() {
    const number = this.databases.length;
    const [name, orders] = [`postgres${number || ''}`, `orders${number || ''}`];
    const programs = `/usr/lib/postgresql/${Math.max(...readdirSync('/usr/lib/postgresql'))}/bin`;
    const [disk, port] = [await this.#disk(name), await this.#freePort()];
    const account = process.getuid() === 0 ? ['--reuid=postgres', '--regid=postgres', '--clear-groups'] : [];
    writeFileSync(`${disk}/password`, this.password);
    if (account.length) await execute('chown', ['-R', 'postgres:', disk]);
    const initdb = [`${programs}/initdb`, `--pgdata=${disk}/data`, `--pwfile=${disk}/password`, '--username=postgres'];
    const choices = ['--auth=scram-sha-256', '--encoding=UTF8', '--locale=C', '--no-sync'];
    await execute('setpriv', [...account, '--', ...initdb, ...choices], { cwd: '/' });
    const argv = [`${programs}/postgres`, `-D${disk}/data`, `--port=${port}`, ...POSTGRES_OPTIONS];
    if (this.hasMoves) argv.push(...OPTIONS_FOR_MOVES);
    const isUp = () => succeeds(execute(`${programs}/pg_isready`, ['--host=127.0.0.1', `--port=${port}`]));
    const server = this.#child(name, { argv, account, isUp, disk, port, programs, number, orders, forks: true });
    this.databases.push(server);
    await server.start();
    server.proxy = await new PostgresProxy().listen(await this.#freePort(), port);
    return server;
  }

  async #startBroker() {
    const [disk, port, monitor] = [await this.#disk('nats'), await this.#freePort(), await this.#freePort()];
    const store = `${disk}/store`;
    const argv = ['nats-server', '--addr=127.0.0.1', `--port=${port}`, `--http_port=${monitor}`, '--jetstream'];
    argv.push(`--store_dir=${store}`, '--user=orderly', `--pass=${this.password}`);
    this.broker = this.#child('nats', { argv, isUp: answers(monitor, '/varz'), disk, store, monitor });
    await this.broker.start();
    this.brokerProxy = await new BrokerProxy().listen(await this.#freePort(), port);
  }

  /** The settings of the `orderly` command, which goes past the proxies. */
  get operatorEnv() {
    const env = { ORDERLY_ADMIN_DATABASE_URL: this.#databaseUrl('postgres', this.postgres.port) };
    for (const service of SERVICES) env[DATABASE_SETTINGS[service]] = this.#databaseUrl(service, this.postgres.port);
    for (const { number, port } of this.databases) {
      env[orderUrlSetting(number)] = this.#databaseUrl('order', port);
      env[`ORDERLY_ORDER_DATABASE_${number}_ADMIN_URL`] = this.#databaseUrl('postgres', port);
    }
    return env;
  }

  /** As an operator would: a new server, its schema, and a rolling restart of the order replicas. It has no shard yet. */
  async addOrderDatabase() {
    const { number, proxy } = await this.#startPostgres();
    await execute(`${this.bin}/orderly`, ['migrate'], { env: this.operatorEnv });
    for (const child of this.replicasOf('order')) {
      await child.stop('SIGTERM');
      child.env[orderUrlSetting(number)] = this.#databaseUrl('order', proxy.port);
      await child.start();
      await waitFor(`${child.name} to be ready`, child.isReady);
    }
  }

  async #migrate() {
    const env = this.operatorEnv;
    await execute(`${this.bin}/orderly`, ['migrate'], { env });
    const create = ['token', 'create', 'faults', '--scopes', 'read,catalog,fulfil,refund,operate'];
    this.staffToken = (await execute(`${this.bin}/orderly`, create, { env })).stdout.trim();
  }

  async #addService(service, replica, provider) {
    const [health, port, adminPort] = [await this.#freePort(), await this.#freePort(), await this.#freePort()];
    const env = {
      ...this.settings,
      ORDERLY_LOG_LEVEL: 'warning',
      ORDERLY_STREAM_MIB: '32',
      [DATABASE_SETTINGS[service]]: this.#databaseUrl(service, this.postgresProxy.port),
      ORDERLY_NATS_URL: `nats://orderly:${this.password}@127.0.0.1:${this.brokerProxy.port}`,
      ORDERLY_METRICS_LISTEN: `127.0.0.1:${health}`,
      ORDERLY_LISTEN: `127.0.0.1:${port}`,
      ORDERLY_ADMIN_LISTEN: `127.0.0.1:${adminPort}`,
      ORDERLY_JWT_SECRET: this.jwtSecret,
      ORDERLY_CALLBACK_LISTEN: `127.0.0.1:${port}`,
      ORDERLY_PROVIDERS: 'sandbox',
      ORDERLY_PROVIDER_SANDBOX_URL: provider.url,
      ORDERLY_PROVIDER_SANDBOX_API_KEY: provider.key,
      ORDERLY_PROVIDER_SANDBOX_WEBHOOK_SECRET: provider.webhookSecret,
    };
    const probes = { isUp: answers(health, '/healthz'), isReady: answers(health, '/readyz') };
    const argv = [`${this.bin}/orderly-${service}`];
    this.services.push(this.#child(`${service}-${replica}`, { service, argv, env, port, adminPort, ...probes }));
  }

  replicasOf(service) {
    return this.services.filter((child) => child.service === service);
  }

  get gateways() {
    return this.replicasOf('gateway').map(({ port, adminPort }) => ({ port, adminPort }));
  }

  async start() {
    this.postgres = await this.#startPostgres();
    this.postgresProxy = this.postgres.proxy;
    await Promise.all([this.#startBroker(), this.#migrate()]);
    const port = await this.#freePort();
    const provider = { url: `http://127.0.0.1:${port}`, key: secret(), webhookSecret: `whsec_${secret()}` };
    for (const service of SERVICES) for (const replica of [1, 2]) await this.#addService(service, replica, provider);
    mkdirSync(`${this.dir}/sandbox`);
    const env = {
      ORDERLY_LOG_LEVEL: 'warning',
      ORDERLY_SANDBOX_LISTEN: `127.0.0.1:${port}`,
      ORDERLY_SANDBOX_URL: provider.url,
      ORDERLY_SANDBOX_DIR: `${this.dir}/sandbox`,
      ORDERLY_SANDBOX_API_KEY: provider.key,
      ORDERLY_SANDBOX_WEBHOOK_SECRET: provider.webhookSecret,
      ORDERLY_SANDBOX_CALLBACK_URL: `http://127.0.0.1:${this.replicasOf('payment-callback')[0].port}/callbacks/sandbox`,
    };
    const argv = [`${this.bin}/orderly-sandbox`];
    this.sandbox = this.#child('sandbox', { argv, env, port, isUp: answers(port, '/healthz') });
    await Promise.all([this.sandbox, ...this.services].map((child) => child.start()));
    for (const child of this.services) await waitFor(`${child.name} to be ready`, child.isReady);
  }

  /** The broker's own view of each queue's consumer. */
  async consumers() {
    const { body } = await call(this.broker.monitor, 'GET', '/jsz?consumers=true');
    return body.account_details.flatMap((account) => account.stream_detail).flatMap((it) => it.consumer_detail ?? []);
  }

  async stop({ keepFiles }) {
    await Promise.all([...this.services, this.sandbox, this.broker].map((child) => child?.stop('SIGKILL')));
    for (const server of this.databases) {
      server.signal('SIGCONT');
      await server.stop('SIGQUIT');
      server.proxy?.close();
    }
    this.brokerProxy?.close();
    for (const path of this.#mounts) {
      if (keepFiles) await execute('cp', ['-a', path, `${path}-kept`]);
      await execute('umount', ['--lazy', path]);
    }
    if (!keepFiles) rmSync(this.dir, { recursive: true });
  }
}
