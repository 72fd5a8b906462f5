// docs/events.md and examples/event-consumer.
import assert from 'node:assert/strict';
import { mkdir, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { checkedCall, document, readRepositoryFile } from '../../support/document.js';
import { built, launch } from '../../support/program.js';
import { Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';

describe('events', () => {
  const stack = new Stack();
  const shop = new Shop(stack, checkedCall);
  before(() => stack.start({ ORDERLY_BUYER_RATE: '0' }));
  after(() => stack.stop());

  it('documents exactly the types that the rules emit', async () => {
    const typesIn = (text) => [...new Set(text.match(/(?<=["`])order\.[a-z_]+(?=["`])/g))].sort();
    const rules = await readdir(new URL('../../../services/order/rules', import.meta.url));
    const emitted = typesIn(rules.map((name) => readRepositoryFile(`services/order/rules/${name}`)).join());
    assert.deepEqual([...document.components.schemas.Event.properties.type.enum].sort(), emitted);
    assert.deepEqual(typesIn(readRepositoryFile('docs/events.md')), emitted);
  });

  /** Runs the example until it has written that list, and gives the names of all that it wrote. */
  async function consumeUntil(order, list) {
    const folder = join(stack.folder, `lists-${order.id}`);
    await mkdir(folder);
    const consumer = launch([built('example-event-consumer'), folder], {
      env: { ORDERLY_NATS_URL: stack.status.nats_url },
    });
    await eventually('the pick list is written', async () => {
      assert.ok(consumer.isRunning, 'the consumer has ended');
      return (await readFile(join(folder, `${order.id}.txt`), 'utf8').catch(() => '')) === list;
    });
    assert.equal(await consumer.stop(), 0);
    return readdir(folder);
  }

  it('gives the example consumer each paid order, and resumes it where it stopped', async () => {
    await shop.stock('kettle', 10);
    const paidLater = await shop.place('ada', { kettle: 3 });
    const paidFirst = await shop.pay(await shop.place('ada', { kettle: 2 }));
    assert.deepEqual(await consumeUntil(paidFirst, '2 x kettle\n'), [`${paidFirst.id}.txt`]);
    await shop.pay(paidLater);
    assert.deepEqual(await consumeUntil(paidLater, '3 x kettle\n'), [`${paidLater.id}.txt`]);
  });
});
