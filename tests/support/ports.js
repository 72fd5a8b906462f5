// The same blocks as in stack.c, so that tests in both languages can run at once.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

const FIRST_BLOCK = 12000;
const BLOCK_SIZE = 128;
const BLOCK_COUNT = 150;

function occupy(port) {
  return new Promise((resolve) => {
    const server = createServer().unref();
    server.once('error', () => resolve(null)).listen(port, '127.0.0.1', () => resolve(server));
  });
}

async function areFree(ports) {
  for (const port of ports) {
    const probe = await occupy(port);
    if (!probe) return false;
    await once(probe.close(), 'close');
  }
  return true;
}

/**
 * Returns the free ports of a block. Whoever listens on its last port owns the block, until it exits.
 * The search begins at `firstPort`, or else at a random block.
 */
export async function reservePorts(firstPort) {
  const offset = firstPort ? 0 : randomInt(BLOCK_COUNT);
  for (let i = 0; i < BLOCK_COUNT; i++) {
    const first = (firstPort || FIRST_BLOCK) + ((offset + i) % BLOCK_COUNT) * BLOCK_SIZE;
    const ports = Array.from({ length: BLOCK_SIZE - 1 }, (_, at) => first + at);
    const lock = await occupy(first + BLOCK_SIZE - 1);
    if (lock && (await areFree(ports))) return ports;
    lock?.close();
  }
  throw new Error(`found no ${BLOCK_SIZE} free ports in a row`);
}
