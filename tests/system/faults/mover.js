import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { execute, waitFor } from './tools.js';

const PATIENCE_MS = 120_000;

/** One run of `orderly shard`. What it prints goes to the log of faults. */
export class Mover {
  #process;
  #lines = [];
  #ended;

  constructor(stack, ...words) {
    this.name = `shard ${words.join(' ')}`;
    stack.note(this.name);
    const argv = ['--pdeathsig', 'KILL', `${stack.bin}/orderly`, 'shard', ...words];
    this.#process = spawn('setpriv', argv, { env: stack.operatorEnv, timeout: PATIENCE_MS, killSignal: 'SIGKILL' });
    this.#ended = once(this.#process, 'close');
    for (const input of [this.#process.stdout, this.#process.stderr])
      createInterface({ input }).on('line', (line) => {
        stack.note(`  ${line}`);
        this.#lines.push(line);
      });
  }

  hasEnded(step) {
    return this.#lines.some((line) => line.startsWith(step));
  }

  async ends(step) {
    const isOver = () => this.hasEnded(step) || this.#process.exitCode !== null;
    await waitFor(`the step ${step}`, isOver, PATIENCE_MS, 1);
    if (!this.hasEnded(step)) await this.succeeds();
  }

  async kill() {
    this.#process.kill('SIGKILL');
    await this.#ended;
  }

  async succeeds() {
    const [status, signal] = await this.#ended;
    if (status !== 0) throw new Error(`${this.name} ended with ${signal ?? status}: ${this.#lines.at(-1)}`);
  }
}

/** What `orderly shard list` says, also when it finds fault. */
export async function listShards(stack) {
  const listing = execute(`${stack.bin}/orderly`, ['shard', 'list', '--json'], { env: stack.operatorEnv });
  return JSON.parse((await listing.catch((failure) => failure)).stdout);
}
