// Compares the clients' record, the databases and the sandbox's charges and refunds. Each file in sql/checks returns a row for each
// violation: the buyer, if there is one, and what is wrong.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { call } from '../../support/http.js';
import { comesTrue } from '../../support/wait.js';
import { asRow } from './record.js';

const CHECKS = ['P1', 'P2', 'P3', 'P4', 'P5', 'P6', 'P8', 'answers', 'messages', 'shards'];
const STORIES_SHOWN = 3;

export const sqlFile = (name) => ['--file', fileURLToPath(new URL(`sql/${name}.sql`, import.meta.url))];

async function loadSandbox(stack) {
  const columns = {
    charges: ['reference', 'payment_id', 'order_id', 'amount', 'refunded'],
    refunds: ['id', 'order_id', 'amount', 'status'],
  };
  for (const [list, names] of Object.entries(columns)) {
    const { status, body } = await call(`${stack.status.sandbox_url}/${list}`, { timeoutMs: 120_000 });
    if (status !== 200) throw new Error(`the sandbox answered ${status} for its ${list}`);
    const rows = body.data.map((entry) => asRow(names.map((name) => entry[name])));
    writeFileSync(`${stack.folder}/sandbox-${list}.tsv`, rows.join(''));
  }
  await stack.psql(...sqlFile('load_sandbox'));
}

async function runChecks(stack, plan) {
  await loadSandbox(stack);
  const names = [...CHECKS, ...(plan.checks ?? [])];
  const files = names.flatMap((name) => ['--command', `\\echo ${name}`, ...sqlFile(`checks/${name}`)]);
  const lines = await stack.psql('--set', `deadline_ms=${plan.placeDeadlineMs}`, ...sqlFile('begin_checks'), ...files);
  const results = [];
  for (const line of lines) {
    const [buyer, text] = line.split('|');
    if (text === undefined) results.push({ name: line, violations: [] });
    else results.at(-1).violations.push({ buyer, text });
  }
  return results;
}

/** Checks until all is well or the time is up. Returns the last results, and when that check began. */
export async function check(stack, plan, giveUpAt) {
  for (const { orders, port } of stack.databases.slice(1)) {
    const variables = [`name=${orders}`, `port=${port}`, `password=${stack.password}`];
    await stack.psql(...variables.flatMap((it) => ['--set', it]), ...sqlFile('link_database'));
  }
  await stack.psql(...sqlFile('load_record'));
  const isQuiet = async () => (await stack.psql(...sqlFile('find_unfinished'))).length === 0;
  let last;
  const isSettled = async () => {
    await comesTrue(isQuiet, giveUpAt - Date.now(), 300);
    last = { checkedAt: Date.now(), results: await runChecks(stack, plan) };
    return last.results.every(({ violations }) => violations.length === 0);
  };
  await comesTrue(isSettled, giveUpAt - Date.now(), 500);
  return last;
}

export async function report(stack, results) {
  for (const line of await stack.psql(...sqlFile('summary'))) console.log(line);
  for (const { name, violations } of results) {
    console.log(`${name} ${violations.length ? 'VIOLATED' : 'holds'}`);
    for (const [index, { buyer, text }] of violations.entries()) {
      console.log(`  ${buyer} ${text}`);
      if (buyer && index < STORIES_SHOWN)
        for (const line of await stack.psql('--set', `buyer=${buyer}`, ...sqlFile('story')))
          console.log(`      ${line}`);
    }
  }
}
