// A private deployment for one test: a folder, a block of ports, and `orderly up`.
import { createHmac } from 'node:crypto';
import { chmod, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { reservePorts } from './ports.js';
import { built, Child, run } from './program.js';
import { psql } from './servers.js';

/** Each service, with the setting that names its database. */
export const DATABASE_SETTINGS = {
  gateway: 'ORDERLY_GATEWAY_DATABASE_URL',
  order: 'ORDERLY_ORDER_DATABASE_URL',
  inventory: 'ORDERLY_INVENTORY_DATABASE_URL',
  'payment-callback': 'ORDERLY_PAYMENT_DATABASE_URL',
  timeout: 'ORDERLY_TIMEOUT_DATABASE_URL',
};
export const SERVICES = Object.keys(DATABASE_SETTINGS);

const TOKEN_SECONDS = 3600;
const encode = (object) => Buffer.from(JSON.stringify(object)).toString('base64url');

export class Stack {
  #up;
  #ports;
  folder = '';
  /** What `orderly status --json` printed. A stack that starts in another way gives the members that it needs. */
  status;
  /** From the machine's clock to Orderly's, if they differ. */
  clockOffsetSeconds;

  /** Given to `orderly` as --dir. */
  get dir() {
    return join(this.folder, 'stack');
  }

  /** Makes the folder and reserves the ports, unless that is done. */
  async prepare(firstPort) {
    if (this.folder) return;
    this.#ports = await reservePorts(firstPort);
    this.folder = await mkdtemp(join(tmpdir(), 'orderly-test-'));
    await chmod(this.folder, 0o711); // under root, Postgres runs as another user
    await mkdir(join(this.folder, 'logs'));
  }

  /** For a server of the test's own. `orderly up` takes the first 100 ports of the block, and these are the last. */
  sparePort() {
    return this.#ports.pop();
  }

  /** Where a program of the test's own logs. */
  logOf(name) {
    return join(this.folder, 'logs', `${name}.log`);
  }

  async start(settings = {}, options = []) {
    await this.prepare();
    const up = this.operator('up', `--port=${this.#ports[0]}`, ...options);
    const isUp = () => this.command('status', '--json').then(JSON.parse, () => null);
    this.#up = new Child({ ...up, name: 'orderly up', env: settings, orphanSignal: 'TERM', isUp });
    this.status = await this.#up.start();
  }

  /** Leaves the data, for another start. */
  async stopOrderly() {
    await this.#up?.stop();
  }

  async stop() {
    await this.stopOrderly();
    if (this.folder) await rm(this.folder, { recursive: true, force: true });
  }

  /** The command with which an operator would say these words to `orderly`. */
  operator(...words) {
    return { argv: [built('orderly'), ...words, '--dir', this.dir], clockOffsetSeconds: this.clockOffsetSeconds };
  }

  /** Runs that command, and returns its output. */
  command(...words) {
    const { argv, ...command } = this.operator(...words);
    return run(argv, command);
  }

  /** Runs psql as the superuser, in the stack's folder. Returns the lines that it printed. */
  async psql(...args) {
    return (await psql(this.status.postgres_url, args, { cwd: this.folder })).split('\n').filter(Boolean);
  }

  async sql(statements) {
    return (await this.psql('--command', statements)).join('\n');
  }

  now() {
    return Date.now() + 1000 * (this.clockOffsetSeconds ?? 0);
  }

  buyerToken(buyer) {
    const claims = { sub: buyer, exp: Math.floor(this.now() / 1000) + TOKEN_SECONDS };
    const text = `${encode({ alg: 'HS256' })}.${encode(claims)}`;
    return `${text}.${createHmac('sha256', this.status.jwt_secret).update(text).digest('base64url')}`;
  }

  staffToken(name, scopes) {
    return this.command('token', 'create', name, '--scopes', scopes.join());
  }

  /** Runs `action` while one of the stack's services is frozen. */
  async whileFrozen(service, action) {
    const { pid } = this.status.processes.find(({ name }) => name === service);
    process.kill(pid, 'SIGSTOP');
    try {
      return await action();
    } finally {
      process.kill(pid, 'SIGCONT');
    }
  }
}
