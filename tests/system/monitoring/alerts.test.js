import assert from 'node:assert/strict';
import { it } from 'node:test';
import { launch } from '../../support/program.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';
import { Prometheus } from './prometheus.js';

const LAG_ALERT = 'ALERTS{alertname="OrderlyQueueLagging", queue="inventory"}';

it('fires the lag alert when inventory stops under load, and ends it when inventory is back', async (t) => {
  const stack = new Stack();
  const prometheus = new Prometheus();
  let buyers;
  t.after(async () => {
    await buyers?.stop();
    await prometheus.stop();
    await stack.stop();
  });
  await stack.start({}, ['--replicas', '1']);
  await prometheus.start(stack);
  buyers = launch(stack.operator('bench', 'hot', '--rate', '100', '--duration', '10m').argv, {
    log: stack.logOf('bench'),
  });
  await prometheus.until('sum(orderly_orders_placed_total) > 300');
  assert.deepEqual(await prometheus.firing(), []);

  await stack.whileFrozen('inventory', async () => {
    await prometheus.until(LAG_ALERT);
    await prometheus.until(`${LAG_ALERT} and ALERTS{alertstate="firing"}`);
    await prometheus.until('orderly:placement_failures:ratio_rate1m > 0.005');
  });

  await eventually('the alert has ended', async () => (await prometheus.query(LAG_ALERT)).length === 0);
});
