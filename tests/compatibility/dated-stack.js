// A stack on Postgres servers and a broker that outlive `orderly up`, with the clocks of Orderly and Postgres set to any
// date.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call } from '../support/http.js';
import { built, launch, run } from '../support/program.js';
import { makeBroker, makePostgres, postgresProgram, psql } from '../support/servers.js';
import { DATABASE_SETTINGS, Stack } from '../support/stack.js';
import { eventually } from '../support/wait.js';
import { Broker } from './broker.js';

const SCHEMAS = { order: 'orders', 'payment-callback': 'payment' }; // the others are named as their services
/** The server of every schema, and that of a second order database. */
export const SERVERS = ['postgres', 'postgres-orders1'];

export class DatedStack extends Stack {
  #nats;
  #servers = {};
  #secondOrderService;

  /** `names` are some of SERVERS. */
  constructor(names) {
    super();
    this.serverNames = names;
  }

  get sandboxFolder() {
    return join(this.dir, 'sandbox');
  }

  #address(server, database, user = 'postgres') {
    return `host=${join(this.folder, server)} user=${user} dbname=${database}`;
  }

  get #secondDatabaseSettings() {
    if (!this.serverNames.includes(SERVERS[1])) return {};
    return {
      ORDERLY_ORDER_DATABASE_1_URL: this.#address(SERVERS[1], 'orderly', 'orderly_orders'),
      ORDERLY_ORDER_DATABASE_1_ADMIN_URL: this.#address(SERVERS[1], 'postgres'),
    };
  }

  async startBroker() {
    const port = this.sparePort();
    const isUp = () => new Broker().open(port).catch(() => null);
    this.#nats = makeBroker({ name: 'nats', port, store: this.folder, log: this.logOf('nats'), isUp });
    this.broker = await this.#nats.start();
  }

  #makePostgres(name) {
    const disk = join(this.folder, name);
    mkdirSync(disk, 0o700);
    const options = ['-k', disk, '-h', '', '-F', '--timezone=UTC', '--wal_level=logical'];
    return makePostgres({ name, disk, url: this.#address(name, 'postgres'), options, log: this.logOf(name) });
  }

  /** Sets the clock, and starts Postgres, or starts it again. */
  async startPostgres(time) {
    this.clockOffsetSeconds = Math.round((time - Date.now()) / 1000);
    for (const name of this.serverNames) {
      this.#servers[name] ??= await this.#makePostgres(name);
      await this.#servers[name].stop('SIGINT');
      await this.#servers[name].start({ clockOffsetSeconds: this.clockOffsetSeconds });
      const now = await psql(this.#servers[name].url, ['--command', 'SELECT extract(epoch FROM now())']);
      if (Math.abs(now * 1000 - this.now()) > 60_000)
        throw new Error('the clock is not set. Is libfaketime installed?');
    }
  }

  dump(server) {
    return run([postgresProgram('pg_dump'), this.#address(server, 'orderly')]);
  }

  #migrate(env) {
    return run([built('orderly'), 'migrate'], { env, clockOffsetSeconds: this.clockOffsetSeconds });
  }

  /** Loads each server's dump, and migrates it. */
  async restore(dumpOf) {
    for (const name of this.serverNames) {
      await psql(this.#servers[name].url, ['--command', 'CREATE DATABASE orderly']);
      await psql(this.#address(name, 'orderly'), [], { input: dumpOf(name) });
    }
    const env = {};
    for (const [service, setting] of Object.entries(DATABASE_SETTINGS))
      env[setting] = this.#address(SERVERS[0], 'orderly', `orderly_${SCHEMAS[service] ?? service}`);
    await this.#migrate(env);
  }

  /** `up` cannot set the clock of a Postgres that it runs, so the second database is served beside it. */
  async #serveSecondDatabase(settings) {
    const own = this.#secondDatabaseSettings;
    const file = join(this.dir, 'settings.json');
    const saved = JSON.parse(readFileSync(file));
    await this.#migrate(own);
    writeFileSync(file, JSON.stringify({ ...saved, ...own }));
    const listen = `127.0.0.1:${this.sparePort()}`;
    const env = { ...settings, ...own, ORDERLY_NATS_URL: saved.ORDERLY_NATS_URL, ORDERLY_METRICS_LISTEN: listen };
    const spec = { env, log: this.logOf('order1'), clockOffsetSeconds: this.clockOffsetSeconds };
    this.#secondOrderService = launch([built('orderly-order')], spec);
    await eventually(
      'the second database is served',
      async () => (await call(`http://${listen}/readyz`)).status === 200,
    );
  }

  async start(settings) {
    const natsUrl = `nats://127.0.0.1:${this.#nats.port}`;
    await super.start({
      ...settings,
      ORDERLY_UP_POSTGRES_URL: this.#servers.postgres.url,
      ORDERLY_UP_NATS_URL: natsUrl,
    });
    this.status.postgres_url = this.#address(SERVERS[0], 'orderly');
    if (this.serverNames.length === 1) return;
    await this.#serveSecondDatabase(settings);
    const request = { headers: { authorization: `Bearer ${this.status.admin_token}` } };
    await eventually('the gateway knows both databases', async () => {
      return (await call(`${this.status.admin_url}/admin/v1/orders?limit=1`, request)).status === 200;
    });
  }

  async stopOrderly() {
    await Promise.all([super.stopOrderly(), this.#secondOrderService?.stop()]);
  }

  async stop() {
    await this.stopOrderly();
    this.broker?.close();
    await Promise.all([this.#nats, ...Object.values(this.#servers)].map((server) => server?.stop('SIGINT')));
    await super.stop();
  }
}
