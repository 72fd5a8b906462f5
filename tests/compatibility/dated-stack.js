// `orderly up` on a Postgres and a broker that outlive it, with the clocks of Orderly and Postgres set to any date.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { BIN, eventually, inherited, reservePorts } from '../support/stack.js';
import { Broker } from './broker.js';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const newestPostgres = () => join(DEBIAN_POSTGRES, String(Math.max(...readdirSync(DEBIAN_POSTGRES))), 'bin');
const postgresProgram = (name) => join(process.env.ORDERLY_UP_POSTGRES_BIN || newestPostgres(), name);
const NATS_SERVER = join(process.env.ORDERLY_UP_NATS_BIN ?? '', 'nats-server');
const NATS_PORT = 99; // in the stack's block, where only an eighth order database would want it
const AS_POSTGRES = process.getuid() === 0 ? ['--reuid=postgres', '--regid=postgres', '--clear-groups'] : [];
const OPTIONS = { env: { ...inherited, PATH: `${process.env.PATH}:/usr/sbin` }, cwd: '/', maxBuffer: 1 << 26 };

/** Starts a program, which ends with this process at the latest. Its messages are shown only if it fails. */
function start(command, signal) {
  const child = spawn('setpriv', ['--pdeathsig', signal, ...command], {
    ...OPTIONS,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const messages = [];
  child.stderr.on('data', (chunk) => messages.push(chunk));
  const exited = once(child, 'exit');
  return {
    stop: () => child.kill(`SIG${signal}`) && exited,
    isReadyWhen: (ask) =>
      eventually(`${command.join(' ')} is ready`, () => {
        if (child.exitCode !== null) throw new Error(messages.join(''));
        return ask().catch(() => null);
      }),
  };
}

async function run(command, input) {
  const running = promisify(execFile)('setpriv', command, OPTIONS);
  running.child.stdin.end(input);
  const { stdout } = await running.catch((error) => {
    throw new Error(error.message + error.stdout);
  });
  return stdout.trim();
}

export class Site {
  #servers = {};
  #clock;
  #port;
  #settings;
  /** Milliseconds from the machine's clock to the site's. */
  offset;
  /** What `orderly status --json` printed. */
  status;
  /** Staff tokens, by name. Any other name is a buyer's. */
  tokens = {};

  constructor(settings) {
    this.#settings = settings;
    this.folder = mkdtempSync(join(tmpdir(), 'orderly-release-'));
    chmodSync(this.folder, 0o711); // under root, Postgres runs as another user
    this.dir = join(this.folder, 'stack');
    this.books = join(this.dir, 'sandbox');
    this.sockets = join(this.folder, 'postgres');
    mkdirSync(this.books, { recursive: true });
    mkdirSync(this.sockets, 0o700);
    if (AS_POSTGRES.length) execFileSync('chown', ['postgres', this.sockets]);
  }

  /** The words that run a program by the site's clock. */
  #timed(settings = {}) {
    return ['env', ...Object.entries({ ...this.#clock, ...settings }).map((setting) => setting.join('='))];
  }

  #setClock(time) {
    const seconds = Math.round((time - Date.now()) / 1000);
    this.offset = seconds * 1000;
    this.#clock = {
      LD_PRELOAD: '/usr/$LIB/faketime/libfaketimeMT.so.1',
      FAKETIME: seconds < 0 ? seconds : `+${seconds}`,
      FAKETIME_DONT_FAKE_MONOTONIC: 1,
      FAKETIME_FORCE_MONOTONIC_FIX: 0,
      NO_FAKE_STAT: 1,
    };
  }

  #address = (database, user = 'postgres') => `host=${this.sockets} user=${user} dbname=${database}`;

  async startBroker() {
    this.#port = await reservePorts();
    const port = this.#port + NATS_PORT;
    this.#servers.nats = start([NATS_SERVER, '-a', '127.0.0.1', '-p', port, '-js', '-sd', this.folder], 'INT');
    this.broker = await this.#servers.nats.isReadyWhen(() => new Broker().open(port));
  }

  /** Sets the clock, and starts Postgres, or starts it again. */
  async startPostgres(time) {
    await this.#servers.postgres?.stop();
    this.#setClock(time);
    const data = join(this.sockets, 'data');
    const initdb = [postgresProgram('initdb'), data, '-U', 'postgres', '-E', 'UTF8', '--locale=C', '--no-sync'];
    if (!existsSync(data)) await run([...AS_POSTGRES, ...initdb]);
    const postgres = [postgresProgram('postgres'), '-D', data, '-k', this.sockets, '-h', '', '-F', '--timezone=UTC'];
    this.#servers.postgres = start([...AS_POSTGRES, ...this.#timed(), ...postgres], 'INT');
    const now = await this.#servers.postgres.isReadyWhen(() =>
      this.sql('SELECT extract(epoch FROM now())', 'postgres'),
    );
    if (Math.abs(now * 1000 - this.now()) > 60_000) throw new Error('the clock is not set. Is libfaketime installed?');
  }

  now() {
    return Date.now() + this.offset;
  }

  sql(script, database = 'orderly') {
    return run([postgresProgram('psql'), '-XqAt', '-v', 'ON_ERROR_STOP=1', this.#address(database)], script);
  }

  dump() {
    return run([postgresProgram('pg_dump'), this.#address('orderly')]);
  }

  migrate() {
    const schemas = {
      GATEWAY: 'gateway',
      ORDER: 'orders',
      INVENTORY: 'inventory',
      PAYMENT: 'payment',
      TIMEOUT: 'timeout',
    };
    const urls = Object.entries(schemas).map(
      ([service, schema]) => `ORDERLY_${service}_DATABASE_URL=${this.#address('orderly', `orderly_${schema}`)}`,
    );
    return run([...this.#timed(), ...urls, join(BIN, 'orderly'), 'migrate']);
  }

  async startOrderly() {
    const environment = this.#timed({
      ...this.#settings,
      ORDERLY_UP_POSTGRES_URL: this.#address('postgres'),
      ORDERLY_UP_NATS_URL: `nats://127.0.0.1:${this.#port + NATS_PORT}`,
    });
    this.#servers.up = start(
      [...environment, join(BIN, 'orderly'), 'up', '--dir', this.dir, '--port', this.#port],
      'TERM',
    );
    this.status = JSON.parse(await this.#servers.up.isReadyWhen(() => this.orderly('status', '--json', '--wait=1s')));
  }

  stopOrderly() {
    return this.#servers.up?.stop();
  }

  async remove() {
    await this.stopOrderly();
    this.broker?.close();
    await Promise.all([this.#servers.nats?.stop(), this.#servers.postgres?.stop()]);
    rmSync(this.folder, { recursive: true, force: true });
  }

  orderly(...words) {
    return run([...this.#timed(), join(BIN, 'orderly'), ...words, '--dir', this.dir]);
  }

  #buyerToken(sub) {
    const encoded = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
    const text = `${encoded({ alg: 'HS256' })}.${encoded({ sub, exp: Math.floor(this.now() / 1000) + 3600 })}`;
    return `${text}.${createHmac('sha256', this.status.jwt_secret).update(text).digest('base64url')}`;
  }

  /** `route` is as in 'GET /v1/skus'. `as` names a staff token or a buyer, or is 'sandbox' to call that. */
  async call({ as, route, body, headers }, signal) {
    const [method, path] = route.split(' ');
    const { gateways, admin_url, sandbox_url } = this.status;
    const origin = as === 'sandbox' ? sandbox_url : path.startsWith('/admin/') ? admin_url : gateways[0];
    const authorization = `Bearer ${this.tokens[as] ?? this.#buyerToken(as)}`;
    const response = await fetch(origin + path, {
      method,
      headers: { authorization, 'content-type': 'application/json', ...headers },
      body: body && JSON.stringify(body),
      signal,
    });
    const lasting = [...response.headers].filter(([name]) => /^(etag|location|idempotent-replayed)$/.test(name));
    return { status: response.status, headers: Object.fromEntries(lasting), body: await response.json() };
  }
}
