import { spawn } from 'node:child_process';
import { closeSync, openSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { waitFor } from './tools.js';

function childrenOf(parent) {
  return readdirSync('/proc')
    .filter((entry) => /^\d+$/.test(entry))
    .filter((pid) => {
      try {
        return Number(readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').pop().split(' ')[1]) === parent;
      } catch {
        return false; // it has just ended
      }
    })
    .map(Number);
}

/** A process of the stack. It dies with the run, and one that ends unasked is noted and started again. */
export class Child {
  unaskedExits = [];
  #process;
  #isWanted = false;

  /** `spec` has name, argv, env, log and isUp(); `account` holds setpriv's options, and `forks` marks Postgres. */
  constructor(spec) {
    Object.assign(this, { account: [], ...spec });
  }

  #spawn(env) {
    const log = openSync(this.log, 'a');
    this.#process = spawn('setpriv', [...this.account, '--pdeathsig', 'KILL', ...this.argv], {
      env: { PATH: `${process.env.PATH}:/usr/sbin`, ...this.env, ...env },
      stdio: ['ignore', log, log],
      cwd: '/',
    });
    closeSync(log);
    this.#process.on('exit', (status, signal) => {
      this.#process = undefined;
      this.lastExit = signal ?? status;
      if (!this.#isWanted) return;
      this.unaskedExits.push(this.lastExit);
      setTimeout(() => this.#isWanted && !this.#process && this.#spawn(env), 250);
    });
  }

  async start(env = {}) {
    this.#isWanted = true;
    this.#spawn(env);
    await waitFor(`${this.name} to start; see ${this.log}`, this.isUp);
  }

  /** Reaches the processes that it forked too. */
  signal(signal) {
    const parent = this.#process;
    if (!parent) return;
    if (this.forks) {
      parent.kill('SIGSTOP'); // so that it forks and reaps no more
      for (const pid of childrenOf(parent.pid)) process.kill(pid, signal);
    }
    parent.kill(signal);
  }

  /** Returns the exit status, or the name of the signal that ended it. */
  async stop(signal) {
    this.#isWanted = false;
    if (signal === 'SIGKILL') this.signal(signal);
    else this.#process?.kill(signal);
    await waitFor(`${this.name} to end on ${signal}`, () => !this.#process);
    return this.lastExit;
  }

  /** Returns a function that gives what has been logged since this call. */
  watchLog() {
    const position = statSync(this.log).size;
    return async () => {
      const file = await open(this.log);
      const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(1 << 18), position });
      await file.close();
      return buffer.toString('utf8', 0, bytesRead);
    };
  }
}
