// A private `orderly up` for one test file.
import { execFile, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chmod, mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { SignJWT } from 'jose';

export const BIN = process.env.ORDERLY_BIN_DIR ?? fileURLToPath(new URL('../../build/bin', import.meta.url));
const PATIENCE_MS = 60_000;

// The same blocks as in tests/support/stack.c, so that both kinds of test can run at once.
const FIRST_BLOCK = 12000;
const BLOCK_SIZE = 128;
const BLOCK_COUNT = 150;
const PORTS_USED = 100;

export const inherited = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('ORDERLY_')),
);

/** Asks until the answer is truthy, and returns it. */
export async function eventually(what, ask) {
  for (const giveUpAt = Date.now() + PATIENCE_MS; Date.now() < giveUpAt; await sleep(50)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`gave up waiting until ${what}`);
}

/** Starts one of the built programs, which ends with this process at the latest. `stop` gives its exit status. */
export function launch(name, args, settings) {
  const child = spawn('setpriv', ['--pdeathsig', 'TERM', join(BIN, name), ...args], {
    env: { ...inherited, ...settings },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(child, 'exit');
  return {
    hasEnded: () => child.exitCode !== null || child.signalCode !== null,
    async stop() {
      child.kill();
      const [status, signal] = await exited;
      return status ?? signal;
    },
  };
}

function occupy(port) {
  return new Promise((resolve) => {
    const server = createServer().unref();
    server.once('error', () => resolve(null)).listen(port, '127.0.0.1', () => resolve(server));
  });
}

async function areFree(firstPort) {
  for (let port = firstPort; port < firstPort + PORTS_USED; port++) {
    const probe = await occupy(port);
    if (!probe) return false;
    await once(probe.close(), 'close');
  }
  return true;
}

/** Whoever listens on the last port of a block owns the block, until it exits. */
export async function reservePorts() {
  const offset = randomInt(BLOCK_COUNT);
  for (let i = 0; i < BLOCK_COUNT; i++) {
    const port = FIRST_BLOCK + ((offset + i) % BLOCK_COUNT) * BLOCK_SIZE;
    const lock = await occupy(port + BLOCK_SIZE - 1);
    if (lock && (await areFree(port))) return port;
    lock?.close();
  }
  throw new Error(`found no ${PORTS_USED} free ports in a row`);
}

export class Stack {
  #up;
  folder = '';
  /** What `orderly status --json` printed. */
  status;

  async start(settings = {}, options = []) {
    this.folder = await mkdtemp(join(tmpdir(), 'orderly-client-'));
    await chmod(this.folder, 0o711); // under root, Postgres runs as another user
    const port = String(await reservePorts());
    this.#up = launch('orderly', ['up', '--dir', join(this.folder, 'stack'), '--port', port, ...options], settings);
    this.status = await eventually('the stack is ready', () => {
      if (this.#up.hasEnded()) throw new Error('`orderly up` has ended');
      return this.command('status', '--json').then(JSON.parse, () => null);
    });
  }

  async stop() {
    await this.#up?.stop();
    await rm(this.folder, { recursive: true, force: true });
  }

  async command(...args) {
    const dir = join(this.folder, 'stack');
    const { stdout } = await promisify(execFile)(join(BIN, 'orderly'), [...args, '--dir', dir], { env: inherited });
    return stdout.trim();
  }

  /** Runs a statement as the superuser of the stack's Postgres. */
  sql(statement) {
    return promisify(execFile)('psql', ['--no-psqlrc', '--command', statement, this.status.postgres_url]);
  }

  buyerToken(buyer) {
    const claims = new SignJWT({ sub: buyer }).setExpirationTime('1h');
    return claims.setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(this.status.jwt_secret));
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
