// A stack on a Postgres and a broker that outlive `orderly up`, with the clocks of Orderly and Postgres set to any date.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { built, run } from '../support/program.js';
import { makeBroker, makePostgres, postgresProgram, psql } from '../support/servers.js';
import { DATABASE_SETTINGS, Stack } from '../support/stack.js';
import { Broker } from './broker.js';

const SCHEMAS = { order: 'orders', 'payment-callback': 'payment' }; // the others are named as their services

export class DatedStack extends Stack {
  #nats;
  #postgres;

  get sandboxFolder() {
    return join(this.dir, 'sandbox');
  }

  get #sockets() {
    return join(this.folder, 'postgres');
  }

  #address(database, user = 'postgres') {
    return `host=${this.#sockets} user=${user} dbname=${database}`;
  }

  async startBroker() {
    const port = this.sparePort();
    const isUp = () => new Broker().open(port).catch(() => null);
    this.#nats = makeBroker({ name: 'nats', port, store: this.folder, log: this.logOf('nats'), isUp });
    this.broker = await this.#nats.start();
  }

  #makePostgres() {
    mkdirSync(this.#sockets, 0o700);
    return makePostgres({
      name: 'postgres',
      disk: this.#sockets,
      url: this.#address('postgres'),
      options: ['-k', this.#sockets, '-h', '', '-F', '--timezone=UTC'],
      log: this.logOf('postgres'),
    });
  }

  /** Sets the clock, and starts Postgres, or starts it again. */
  async startPostgres(time) {
    this.#postgres ??= await this.#makePostgres();
    await this.#postgres.stop('SIGINT');
    this.clockOffsetSeconds = Math.round((time - Date.now()) / 1000);
    await this.#postgres.start({ clockOffsetSeconds: this.clockOffsetSeconds });
    const now = await psql(this.#postgres.url, ['--command', 'SELECT extract(epoch FROM now())']);
    if (Math.abs(now * 1000 - this.now()) > 60_000) throw new Error('the clock is not set. Is libfaketime installed?');
  }

  dump() {
    return run([postgresProgram('pg_dump'), this.#address('orderly')]);
  }

  /** Loads a dump, and migrates it. */
  async restore(dump) {
    await psql(this.#postgres.url, ['--command', 'CREATE DATABASE orderly']);
    await psql(this.#address('orderly'), [], { input: dump });
    const env = {};
    for (const [service, setting] of Object.entries(DATABASE_SETTINGS))
      env[setting] = this.#address('orderly', `orderly_${SCHEMAS[service] ?? service}`);
    await run([built('orderly'), 'migrate'], { env, clockOffsetSeconds: this.clockOffsetSeconds });
  }

  async start(settings) {
    const natsUrl = `nats://127.0.0.1:${this.#nats.port}`;
    await super.start({ ...settings, ORDERLY_UP_POSTGRES_URL: this.#postgres.url, ORDERLY_UP_NATS_URL: natsUrl });
    this.status.postgres_url = this.#address('orderly');
  }

  async stop() {
    await this.stopOrderly();
    this.broker?.close();
    await Promise.all([this.#nats?.stop('SIGINT'), this.#postgres?.stop('SIGINT')]);
    await super.stop();
  }
}
