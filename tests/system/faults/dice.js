import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export { sleep };
export const execute = promisify(execFile);

/** Dice whose throws depend on nothing but the words given. */
export function dice(...words) {
  let pool = Buffer.alloc(0);
  let refills = 0;
  const share = () => {
    if (pool.length === 0) pool = createHash('sha512').update(`${words} ${refills++}`).digest();
    const value = pool.readUInt32BE() / 2 ** 32;
    pool = pool.subarray(4);
    return value;
  };
  const between = (least, most) => least + Math.floor(share() * (most - least + 1));
  return {
    between,
    chance: (probability) => share() < probability,
    pick: (choices) => choices[between(0, choices.length - 1)],
    shuffle: (cards) =>
      cards
        .map((card) => [share(), card])
        .sort((a, b) => a[0] - b[0])
        .map(([, card]) => card),
  };
}

/** Whether the condition came true in time. */
export async function eventually(condition, patienceMs, everyMs = 50) {
  const deadline = Date.now() + patienceMs;
  while (!(await condition())) {
    if (Date.now() > deadline) return false;
    await sleep(everyMs);
  }
  return true;
}

export async function waitFor(what, condition, patienceMs = 60_000, everyMs = 50) {
  if (!(await eventually(condition, patienceMs, everyMs)))
    throw new Error(`waited ${patienceMs} ms in vain for ${what}`);
}

/** Runs psql in that folder, and returns the lines that it printed. */
export async function psql(program, url, cwd, args) {
  const options = ['--no-psqlrc', '--quiet', '--no-align', '--tuples-only', '--set=ON_ERROR_STOP=1'];
  const { stdout } = await execute(program, [...options, ...args, url], { cwd });
  return stdout.split('\n').filter(Boolean);
}

const IDLE_TIMEOUT_MS = 10_000;
const sharedAgent = new http.Agent({ keepAlive: true, maxFreeSockets: 1024, timeout: IDLE_TIMEOUT_MS });

/** One request to a loopback port, or to a `{ host, port }`. Status 0 is no answer. */
export function call(port, method, path, { headers, body, timeout = 15_000, agent = sharedAgent } = {}) {
  const server = typeof port === 'number' ? { host: '127.0.0.1', port } : port;
  return new Promise((resolve) => {
    const fail = () => resolve({ status: 0 });
    const request = http.request({ ...server, method, path, headers, agent, timeout }, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk));
      response.on('error', fail);
      response.on('end', () => {
        const text = Buffer.concat(chunks).toString();
        const isJson = response.headers['content-type']?.includes('json');
        resolve({ status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(text) : text });
      });
    });
    request.on('timeout', () => request.destroy()).on('error', fail);
    if (body) request.setHeader('content-type', 'application/json');
    request.end(body && JSON.stringify(body));
  });
}
