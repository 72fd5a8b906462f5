// Usage: node sabotage.js [--dry-run | OPTIONS OF run]
// Shows that the checker can fail. Builds a temporary copy of the source with one defence removed at a time, and
// expects the fault run to name the promise which that defence keeps. --dry-run only checks that the edits apply.
import { rmSync } from 'node:fs';
import { run } from '../../support/program.js';
import { root, SourceCopy } from '../../support/source-copy.js';

const SABOTAGES = [
  { without: 'nothing', faults: 'duplicated|envelopes lost', edits: [] }, // the control, which must pass
  {
    without: 'the inbox and the guard against a repeated hold',
    faults: 'duplicated',
    violates: 'P5',
    edits: [
      [
        'common/messaging/worker.c',
        'envelopes = skip_duplicates(batch, envelopes, &crashes);',
        'skip_duplicates(batch, envelopes, &crashes);',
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
    without: 'keeping free units for the waitlist',
    faults: 'kill -9 inventory',
    violates: 'P8',
    edits: [['common/domain/sale.c', /(sale_check_waitlist\([^{]*\{)/, '$1 return NULL;']],
  },
  {
    without: 'removing the rows that have moved',
    plan: 'grow',
    violates: 'shards',
    edits: [['services/order/admin/shards/sql/write_delete_range.sql', 'DELETE FROM %1$I WHERE', '$& false AND']],
  },
];

const copy = new SourceCopy();

async function endsAsExpected({ without, plan = 'mixed', faults = '', violates, edits }) {
  await copy.buildWith(edits);
  const options = [
    `--plan=${plan}`,
    `--only=${faults}`,
    '--seconds=5',
    '--patience=15',
    `--bin=${copy.path}/build/bin`,
  ];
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
  await copy.configure('-DBUILD_TESTING=OFF', '-DCMAKE_BUILD_TYPE=Debug');
  for (const sabotage of SABOTAGES) if (!(await endsAsExpected(sabotage))) process.exitCode = 1;
}

try {
  for (const edit of SABOTAGES.flatMap(({ edits }) => edits)) copy.apply(edit)();
  if (!process.argv.includes('--dry-run')) await runAll();
} finally {
  copy.remove();
}
