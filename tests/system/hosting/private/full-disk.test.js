import './namespace.js';
import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { after, it } from 'node:test';
import { run } from '../../../support/program.js';
import { placement, Shop } from '../../../support/shop.js';
import { Stack } from '../../../support/stack.js';
import { eventually } from '../../../support/wait.js';

const DISK_MIB = 768;
const stack = new Stack();
const shop = new Shop(stack);
after(async () => {
  await stack.stopOrderly();
  await run(['umount', '--lazy', `${stack.dir}/nats`]);
  await stack.stop();
});

it('`orderly up` sells again within 30 s of a full disk, unaided', async (test) => {
  await stack.prepare();
  mkdirSync(`${stack.dir}/nats`, { recursive: true, mode: 0o700 });
  await run(['mount', '-t', 'tmpfs', '-o', `size=${DISK_MIB}m`, 'nats', `${stack.dir}/nats`]);
  await stack.start({ ORDERLY_STREAM_MIB: '32' });
  await shop.stock('kettle', 100_000);
  let buyers = 0;
  const buy = async () => (await shop.call(placement(`buyer-${buyers++}`, { kettle: 1 }, {}, 'wait=1'))).status;
  assert.equal(await buy(), 201);

  const ballast = `${stack.dir}/nats/ballast`;
  assert.throws(() => writeFileSync(ballast, Buffer.alloc(DISK_MIB << 20)), /ENOSPC/);
  await eventually('the full disk stops the shop', async () => (await buy()) !== 201);
  for (let seconds = 0; seconds < 5; seconds++) await buy();
  rmSync(ballast);
  const freedAt = Date.now();
  await eventually('the shop sells again', async () => (await buy()) === 201, 30_000);
  test.diagnostic(`it took ${Date.now() - freedAt} ms`);
});
