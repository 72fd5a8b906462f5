// Usage: node sabotage.js [--dry-run | OPTIONS OF run]
// Shows that the checker can fail. Builds a temporary copy of the source with one defence removed at a time, and
// expects the fault run to name the promise which that defence keeps. --dry-run only checks that the edits apply.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from '../../support/program.js';

/** An edit is a file, a text in it, and what replaces that text. */
const SABOTAGES = [
  { without: 'nothing', faults: 'duplicated|envelopes lost', edits: [] }, // the control, which must pass
  {
    without: 'the inbox and the guard against a repeated hold',
    faults: 'duplicated',
    violates: 'P5',
    edits: [
      [
        'common/messaging/worker.c',
        'envelopes = skip_duplicates(batch, envelopes);',
        'skip_duplicates(batch, envelopes);',
      ],
      ['services/inventory/rules/stock.c', 'if (holds_of_order(locked, request->order_id))', 'if (false)'],
      ['services/inventory/store/migrations/001_stock.sql', 'PRIMARY KEY (order_id, sku)', 'CHECK (true)'],
    ],
  },
  {
    without: 'the stock check',
    faults: 'kill -9 inventory',
    violates: 'P1',
    edits: [
      ['common/domain/sale.c', /(sale_check_stock\([^{]*\{)/, '$1 return NULL;'],
      ['services/inventory/store/migrations/001_stock.sql', ' CHECK (available >= 0)', ''],
    ],
  },
  {
    without: 'republishing',
    faults: 'store deleted|envelopes lost',
    violates: 'P5',
    edits: [['common/messaging/sql/take_for_resend.sql', 'WHERE queue =', 'WHERE false AND queue =']],
  },
  {
    without: "the operators' queue",
    faults: 'kill -9 payment',
    violates: 'P4',
    edits: [['services/payment-callback/store/sql/add_exceptions.sql', 'ON CONFLICT', 'LIMIT 0 ON CONFLICT']],
  },
  {
    without: 'history rows for payments begun',
    faults: 'kill -9 order',
    violates: 'P6',
    edits: [['services/order/store/migrations/001_orders.sql', 'FROM changed WHERE', "$& status <> 'paying' AND"]],
  },
  {
    without: 'removing the rows that have moved',
    plan: 'grow',
    violates: 'shards',
    edits: [['services/order/admin/shards/sql/write_delete_range.sql', 'DELETE FROM %1$I WHERE', '$& false AND']],
  },
];

const root = fileURLToPath(new URL('../../..', import.meta.url));
const copy = mkdtempSync(`${tmpdir()}/orderly-sabotage-`);

/** Returns a function that undoes the edit. */
function apply([file, text, replacement]) {
  const original = readFileSync(`${copy}/${file}`, 'utf8');
  const edited = original.replace(text, replacement);
  if (edited === original) throw new Error(`${file} no longer contains ${text}; update this sabotage`);
  writeFileSync(`${copy}/${file}`, edited);
  return () => writeFileSync(`${copy}/${file}`, original);
}

async function endsAsExpected({ without, plan = 'mixed', faults = '', violates, edits }) {
  const undos = edits.map(apply);
  await run(['cmake', '--build', `${copy}/build`]);
  for (const undo of undos) undo();
  const options = [`--plan=${plan}`, `--only=${faults}`, '--seconds=5', '--patience=15', `--bin=${copy}/build/bin`];
  const faultRun = run([`${root}/tests/system/faults/run`, ...options, ...process.argv.slice(2)], {
    orphanSignal: 'TERM',
  });
  const stdout = await faultRun.catch((failure) => failure.stdout);
  const kept = /logs and data are in (.*)/.exec(stdout)?.[1];
  if (kept) rmSync(kept, { recursive: true });
  const verdicts = stdout.match(/^\w+ VIOLATED$/gm) ?? [];
  const isExpected = violates ? verdicts.includes(`${violates} VIOLATED`) : stdout.endsWith('passed');
  console.log(`without ${without}: ${verdicts.join(', ') || 'no violation'}`);
  if (!isExpected) console.log(`FAILED: expected ${violates ?? 'a pass'}, but the run said:\n${stdout}`);
  return isExpected;
}

async function runAll() {
  const choices = ['-G', 'Ninja', '-DBUILD_TESTING=OFF', '-DCMAKE_BUILD_TYPE=Debug'];
  await run(['cmake', '-S', copy, '-B', `${copy}/build`, ...choices]);
  for (const sabotage of SABOTAGES) if (!(await endsAsExpected(sabotage))) process.exitCode = 1;
}

try {
  const isSource = (path) => !/^(build[^/]*|tests|\.git)$/.test(relative(root, path));
  cpSync(root, copy, { recursive: true, filter: isSource });
  for (const edit of SABOTAGES.flatMap(({ edits }) => edits)) apply(edit)();
  if (!process.argv.includes('--dry-run')) await runAll();
} finally {
  rmSync(copy, { recursive: true });
}
