// Running programs: Orderly's own, servers and tools. None of them sees the user's ORDERLY_* variables.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { eventually } from './wait.js';

const DEFAULT_BIN = fileURLToPath(new URL('../../build/bin', import.meta.url));
const RESTART_DELAY_MS = 250;

/** The path of one of the programs under test. */
export const built = (name) => resolve(process.env.ORDERLY_BIN_DIR ?? DEFAULT_BIN, name);

const isPassedOn = ([name]) => !name.startsWith('ORDERLY_') || /^ORDERLY_UP_\w+_BIN$/.test(name);
const ENVIRONMENT = {
  ...Object.fromEntries(Object.entries(process.env).filter(isPassedOn)),
  PATH: `${process.env.PATH}:/usr/sbin`,
};

function shiftedBy(seconds) {
  if (seconds === undefined) return [];
  return [
    'env',
    'LD_PRELOAD=/usr/$LIB/faketime/libfaketimeMT.so.1',
    `FAKETIME=${seconds < 0 ? '' : '+'}${seconds}`,
    'FAKETIME_DONT_FAKE_MONOTONIC=1',
    'FAKETIME_FORCE_MONOTONIC_FIX=0',
    'NO_FAKE_STAT=1',
  ];
}

/**
 * A command has `argv`, and may have `env`, `cwd`, `timeoutMs`, an `account` of setpriv's options, a
 * `clockOffsetSeconds` for libfaketime, and the `orphanSignal` that it gets if the test ends first.
 */
function throughSetpriv({ argv, env, cwd = '/', timeoutMs, account = [], clockOffsetSeconds, orphanSignal = 'KILL' }) {
  return {
    words: [...account, '--pdeathsig', orphanSignal, '--', ...shiftedBy(clockOffsetSeconds), ...argv],
    options: { env: { ...ENVIRONMENT, ...env }, cwd, timeout: timeoutMs, killSignal: 'SIGKILL' },
  };
}

/** Runs a command to its end, and returns its output, perhaps `withErrors`. A failure has its `code`, `stdout` and `stderr`. */
export async function run(argv, { input, withErrors, ...command } = {}) {
  const { words, options } = throughSetpriv({ argv, ...command });
  const running = promisify(execFile)('setpriv', words, { ...options, maxBuffer: 1 << 26 });
  running.child.stdin.end(input);
  const { stdout, stderr } = await running.catch((failure) => {
    failure.message += failure.stdout;
    throw failure;
  });
  return (withErrors ? stdout + stderr : stdout).trim();
}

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

/** A program in the background. Its errors go to ours, unless `log` or `onLine` takes all that it prints. */
export class Child {
  /** Each exit status, or name of a signal, with which it ended before it was told to stop. */
  unaskedExits = [];
  #process;
  #isWanted = false;

  /** `spec` is a command with a `name`. It may have `isUp()`, `restarts` after an unasked exit, and `forks`. */
  constructor(spec) {
    Object.assign(this, spec);
  }

  #spawn(changes) {
    const { words, options } = throughSetpriv({ ...this, ...changes });
    const log = this.log && openSync(this.log, 'a');
    const outputs = this.onLine ? ['pipe', 'pipe'] : log ? [log, log] : ['ignore', 'inherit'];
    const child = spawn('setpriv', words, { ...options, stdio: ['ignore', ...outputs] });
    if (log) closeSync(log);
    if (this.onLine)
      for (const input of [child.stdout, child.stderr]) createInterface({ input }).on('line', this.onLine);
    this.#process = child;
    /** Gives the exit status, or the name of the signal that ended it. */
    this.ended = once(child, 'close').then(([status, signal]) => {
      this.#process = undefined;
      if (this.#isWanted) this.unaskedExits.push(signal ?? status);
      if (this.#isWanted && this.restarts)
        setTimeout(() => this.#isWanted && !this.#process && this.#spawn(changes), RESTART_DELAY_MS);
      return signal ?? status;
    });
  }

  get isRunning() {
    return Boolean(this.#process);
  }

  /** `changes` to the command hold until it is stopped. Returns what `isUp` gave. */
  async start(changes) {
    this.#isWanted = true;
    this.#spawn(changes);
    if (!this.isUp) return true;
    return eventually(`${this.name} is up${this.log ? `; see ${this.log}` : ''}`, () => {
      if (this.isRunning || this.restarts) return this.isUp();
      throw new Error(`${this.name} has ended. ${this.log ? readFileSync(this.log, 'utf8') : ''}`);
    });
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

  /** Returns how it ended. */
  async stop(signal = 'SIGTERM') {
    this.#isWanted = false;
    if (signal === 'SIGKILL') this.signal(signal);
    else this.#process?.kill(signal);
    await eventually(`${this.name} ends on ${signal}`, () => !this.isRunning);
    return this.ended;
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

/** Starts a command in the background, without waiting for anything. */
export function launch(argv, spec) {
  const child = new Child({ name: argv[0], argv, ...spec });
  child.start();
  return child;
}
