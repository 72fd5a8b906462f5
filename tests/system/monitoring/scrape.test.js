import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { checkedCall } from '../../support/document.js';
import { run } from '../../support/program.js';
import { placement, Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { dataOf, Prometheus, pathOf, textOf } from './prometheus.js';

const rules = dataOf('deploy/monitoring/rules.yml').groups.flatMap((group) => group.rules);
const alerts = rules.filter((rule) => rule.alert);

const promtool = (args, input) => run(['promtool', ...args], { input });

describe('the shipped files', () => {
  it('pass promtool', () => promtool(['check', 'config', '--lint-fatal', pathOf('deploy/monitoring/prometheus.yml')]));

  it('link each alert to its entry in the runbook', () => {
    const entries = textOf('docs/operations.md').match(/(?<=^### )Orderly\w+$/gm);
    assert.deepEqual(
      alerts.map(({ alert, annotations }) => [alert, annotations.runbook_url]),
      entries.map((entry) => [entry, `docs/operations.md#${entry.toLowerCase()}`]),
    );
  });

  it('have a unit test in which each alert fires', () => {
    const checks = dataOf('tests/system/monitoring/rules.test.yml').tests.flatMap((test) => test.alert_rule_test);
    const fired = checks.filter((check) => check.exp_alerts).map((check) => check.alertname);
    assert.deepEqual(new Set(fired), new Set(alerts.map(({ alert }) => alert)));
  });
});

describe('Prometheus, scraping a sale', () => {
  const stack = new Stack();
  const shop = new Shop(stack, checkedCall);
  const prometheus = new Prometheus();

  before(async () => {
    await stack.start({ ORDERLY_BUYER_RATE: '0' });
    await prometheus.start(stack);
    await shop.stock('kettle', 2);
    await shop.pay(await shop.place('ada', { kettle: 1 }));
    const unwanted = await shop.place('ada', { kettle: 1 });
    await shop.refusal(placement('ada', { kettle: 1 }), 409, 'sold_out');
    await stack.whileFrozen('inventory', async () => {
      await shop.buyerDoes(unwanted, 'cancel', undefined, 200);
      await prometheus.until('queue:orderly_backlog_items:sum{queue="inventory"} > 0');
    });
    await stack.command('reconcile');
  });
  after(async () => {
    await prometheus.stop();
    await stack.stop();
  });

  it("finds no fault in any process's metrics", async () => {
    for (const { metrics_url } of stack.status.processes.filter((process) => process.metrics_url)) {
      const metrics = await (await fetch(metrics_url)).text();
      assert.match(metrics, /^orderly_/m);
      await promtool(['check', 'metrics'], metrics);
    }
  });

  // The unit tests make up their series, so they would not notice a new name.
  it('has every series that the rules read', async () => {
    const selectors = rules.flatMap(({ expr }) => expr.match(/[\w:]*(orderly[_:]|\bup\b)[\w:]*({.*?})?/g));
    for (const selector of selectors) {
      const [choice] = selector.match(/\w+(\|\w+)+/) ?? [''];
      for (const value of choice.split('|')) await prometheus.until(selector.replace(choice, value));
    }
  });

  it('raises no alert for selling out', async () => {
    await prometheus.until('orderly_placements_refused_total{code="sold_out"} == 1');
    await prometheus.until('orderly:placement_failures:ratio_rate1m == 0');
    assert.deepEqual(await prometheus.firing(), []);
  });

  it('raises one for a charge of the wrong amount', async () => {
    const attempt = await shop.startPaying(await shop.place('ada', { kettle: 1 }));
    await shop.payAtSandbox(attempt, { amount: 1 });
    await prometheus.until('ALERTS{alertname="OrderlyMoneyMismatch", alertstate="firing"}');
  });

  it('has data for every query of the dashboard', async () => {
    const { panels } = JSON.parse(textOf('deploy/monitoring/dashboard.json'));
    for (const panel of panels.filter(({ type }) => type !== 'row'))
      for (const { expr } of panel.targets) await prometheus.until(expr.replaceAll('$__rate_interval', '5m'));
  });
});
