// A private Prometheus that scrapes one stack, with the shipped configuration and rules.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import yaml from 'yaml';
import { launch } from '../../support/program.js';
import { eventually } from '../../support/wait.js';

export const pathOf = (file) => fileURLToPath(new URL(`../../../${file}`, import.meta.url));
export const textOf = (file) => readFileSync(pathOf(file), 'utf8');
export const dataOf = (file) => yaml.parse(textOf(file));

/** The example, with that stack's addresses and quicker scrapes. */
function configurationFor(stack) {
  const example = dataOf('deploy/monitoring/prometheus.yml');
  const targetsOf = (job) =>
    stack.status.processes.filter(({ name }) => `orderly-${name}` === job).map((it) => new URL(it.metrics_url).host);
  return {
    global: { scrape_interval: '500ms', evaluation_interval: '500ms' },
    rule_files: example.rule_files.map((file) => pathOf(`deploy/monitoring/${file}`)),
    scrape_configs: example.scrape_configs.map((job) => ({
      ...job,
      static_configs: [{ targets: targetsOf(job.job_name) }],
    })),
  };
}

export class Prometheus {
  #child;
  #address = '';

  /** Returns once every service's replicas have been scraped, so that whatever is counted later shows as a rise. */
  async start(stack) {
    const file = join(stack.folder, 'prometheus.yml');
    await writeFile(file, yaml.stringify(configurationFor(stack)));
    this.#address = `127.0.0.1:${stack.sparePort()}`;
    const options = [
      `--config.file=${file}`,
      `--storage.tsdb.path=${join(stack.folder, 'prometheus')}`,
      `--web.listen-address=${this.#address}`,
      '--log.level=error',
    ];
    this.#child = launch(['prometheus', ...options]);
    const services = stack.status.processes.filter(({ name, metrics_url }) => metrics_url && name !== 'sandbox');
    await eventually('Prometheus has scraped every service', async () => {
      assert.ok(this.#child.isRunning, 'Prometheus has ended');
      return (await this.query('up == 1').catch(() => [])).length === services.length;
    });
  }

  async stop() {
    await this.#child?.stop();
  }

  /** The labels of the series that have a number now. */
  async query(query) {
    const response = await fetch(`http://${this.#address}/api/v1/query?${new URLSearchParams({ query })}`);
    const { data, error } = await response.json();
    assert.ok(response.ok, `${query}: ${error}`);
    return data.result.filter(({ value }) => Number.isFinite(Number(value[1]))).map(({ metric }) => metric);
  }

  until(query) {
    return eventually(`there is data for ${query}`, async () => (await this.query(query)).length > 0);
  }

  async firing() {
    const alerts = await this.query('ALERTS{alertstate="firing"}');
    return [...new Set(alerts.map(({ alertname }) => alertname))].sort();
  }
}
