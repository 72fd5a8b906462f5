// Connections that cost a client nothing must not cost the gateway its memory, or buyers their turn.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { connect } from 'node:net';
import { after, afterEach, before, describe, it } from 'node:test';
import { call } from '../../support/http.js';
import { Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';

const MOST_MIB = 256;
const AT_ONCE = 250;
const mostFiles = Number(/open files +\d+ +(\d+)/.exec(readFileSync('/proc/self/limits', 'latin1'))[1]);

describe('the gateway among slow clients', { skip: mostFiles < 18_000 && 'it needs 18,000 open files' }, () => {
  const stack = new Stack();
  const shop = new Shop(stack, (url, request) => call(url, { ...request, agent: new Agent() }));
  let sockets = [];
  let buyers = 0;

  /** Each sends that, and reads nothing. A new buyer orders between them. */
  async function open(count, sent) {
    const { port } = new URL(stack.status.gateways[0]);
    const one = (done) => {
      const socket = connect(port, '127.0.0.1', () => done(socket.write(sent)));
      sockets.push(socket.on('error', done).pause());
    };
    for (let opened = 0; opened < count; opened += AT_ONCE) {
      await Promise.all(Array.from({ length: AT_ONCE }, () => new Promise(one)));
      if (opened % 1000 === 0) await shop.place(`buyer-${buyers++}`, { kettle: 1 });
    }
  }

  const unfinishedBody = (header) =>
    Buffer.from(`POST /v1/orders HTTP/1.1\r\nHost: a\r\n${header}Content-Length: 65000\r\n\r\n${' '.repeat(64_000)}`);

  before(async () => {
    await stack.start();
    await shop.stock('kettle', 1000);
  });
  after(() => stack.stop());

  afterEach(async (test) => {
    await shop.place(`buyer-${buyers++}`, { kettle: 1 });
    const { pid } = stack.status.processes.find(({ name }) => name === 'gateway');
    const peak = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))[1]) >> 10;
    for (const socket of sockets) socket.resetAndDestroy();
    sockets = [];
    test.diagnostic(`peak so far: ${peak} MiB`);
    assert.ok(peak < MOST_MIB, `the gateway has held ${peak} MiB`);
  });

  it('does not keep bodies without a token', () => open(5000, unfinishedBody('')));

  it('bounds unfinished bodies with one', () =>
    open(5000, unfinishedBody(`Authorization: Bearer ${stack.buyerToken('eve')}\r\n`)));

  it('bounds unfinished headers', () =>
    open(16_000, Buffer.from(`GET /v1/skus HTTP/1.1\r\nHost: a\r\nCookie: ${'a'.repeat(15_000)}`)));

  it('bounds answers that nobody reads', () =>
    open(1000, Buffer.from('GET /openapi.yaml HTTP/1.1\r\nHost: a\r\n\r\n'.repeat(200))));

  it('closes the longest idle connection for a new buyer', async () => {
    await open(17_000, '');
    const [oldest, newest] = [sockets[0].resume(), sockets.at(-1).resume()];
    await eventually('the oldest is closed', () => oldest.destroyed);
    assert.ok(!newest.destroyed);
  });
});
