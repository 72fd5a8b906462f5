import { launch } from '../../support/program.js';
import { eventually } from '../../support/wait.js';

const TIMEOUT_MS = 120_000;

/** One run of `orderly shard`. What it prints goes to the log of faults. */
export class Mover {
  #child;
  #lines = [];

  constructor(stack, ...words) {
    this.name = `shard ${words.join(' ')}`;
    stack.note(this.name);
    const onLine = (line) => {
      stack.note(`  ${line}`);
      this.#lines.push(line);
    };
    const { argv, env } = stack.operator('shard', ...words);
    this.#child = launch(argv, { env, timeoutMs: TIMEOUT_MS, onLine });
  }

  hasEnded(step) {
    return this.#lines.some((line) => line.startsWith(step));
  }

  async ends(step) {
    const isOver = () => this.hasEnded(step) || !this.#child.isRunning;
    await eventually(`the step ${step} has ended`, isOver, TIMEOUT_MS, 1);
    if (!this.hasEnded(step)) await this.succeeds();
  }

  async kill() {
    await this.#child.stop('SIGKILL');
  }

  async succeeds() {
    const status = await this.#child.ended;
    if (status !== 0) throw new Error(`${this.name} ended with ${status}: ${this.#lines.at(-1)}`);
  }
}

/** What `orderly shard list` says, also when it finds fault. */
export async function listShards(stack) {
  return JSON.parse(await stack.command('shard', 'list', '--json').catch((failure) => failure.stdout));
}
