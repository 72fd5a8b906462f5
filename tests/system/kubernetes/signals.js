// KEDA cannot scale by a query without a result, so each one is put to a Prometheus that watches the sale.
import { writeFileSync } from 'node:fs';
import { call } from '../../support/http.js';
import { launch } from '../../support/program.js';
import { eventually } from '../../support/wait.js';
import { get } from './kubectl.js';

const PORT = 9091;

/** What the Prometheus Operator would make of the PodMonitor. */
async function scrapeConfig({ selector, jobLabel, podMetricsEndpoints: [{ port }] }) {
  const labels = Object.entries(selector.matchLabels).map((pair) => pair.join('='));
  const { items } = await get('pods', `--selector=${labels}`);
  const targets = items.map(({ metadata, spec, status }) => {
    const { containerPort } = spec.containers[0].ports.find(({ name }) => name === port);
    return { targets: [`${status.podIP}:${containerPort}`], labels: { job: metadata.labels[jobLabel] } };
  });
  return { job_name: 'pods', static_configs: targets };
}

async function countSeries(query) {
  const { body } = await call(`http://127.0.0.1:${PORT}/api/v1/query?query=${encodeURIComponent(query)}`);
  return body?.data?.result.length;
}

/** Returns how many queries had a value. */
export async function expectSignals(objects, dir) {
  const specsOf = (kind) => objects.filter((it) => it.kind === kind).map(({ spec }) => spec);
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: ['rules.json'],
    scrape_configs: [await scrapeConfig(specsOf('PodMonitor')[0])],
  };
  writeFileSync(`${dir}/rules.json`, JSON.stringify(specsOf('PrometheusRule')[0]));
  writeFileSync(`${dir}/prometheus.json`, JSON.stringify(config));
  const options = ['--config.file=prometheus.json', '--storage.tsdb.path=series', '--log.level=error'];
  options.push(`--web.listen-address=127.0.0.1:${PORT}`);
  const prometheus = launch(['prometheus', ...options], { cwd: dir });

  const signals = specsOf('ScaledObject').flatMap(({ triggers }) => triggers.map(({ metadata }) => metadata.query));
  const scraped = objects.filter((it) => it.kind === 'Deployment').map((it) => `up{job="${it.metadata.name}"} == 1`);
  for (const query of [...scraped, ...signals])
    await eventually(`${query} has one value`, async () => (await countSeries(query)) === 1);
  await prometheus.stop();
  return signals.length;
}
