// Usage: node planted-bugs.js [--dry-run | WORD...]
// Shows that the simulator's checks can fail. Builds it with one defence removed at a time, and expects the right
// violation from the first few seeds. Words choose bugs by their names. --dry-run only checks that the edits apply.
import { launch } from '../support/program.js';
import { root, SourceCopy } from '../support/source-copy.js';

const SEEDS = ['1', '2', '3', '4'];

const BUGS = [
  {
    name: 'P1: a released hold gives back one unit too many',
    finds: /P1/,
    edits: [
      ['services/inventory/rules/stock.c', 'hold->counted = hold->counted && sold;', '$& sku->available += !sold;'],
    ],
  },
  {
    name: 'P2: the gate does not look for the order of a key',
    finds: /P2/,
    edits: [['services/order/store/sql/find_buyers_with_claims.sql', 'WHERE EXISTS', 'WHERE false AND EXISTS']],
  },
  {
    name: 'P3: a poll gives up on a request before its deadline',
    finds: /P3/,
    edits: [['services/order/rules/placing.c', 'now >= deadline ? expired', 'now >= deadline - 8000 ? expired']],
  },
  {
    name: 'P4: a late charge is kept',
    finds: /P4/,
    edits: [['services/order/rules/paying.c', 'order_return_charge(decision, payment);', ';']],
  },
  {
    name: 'P5: a rejected order does not release what was held too late',
    finds: /P5/,
    edits: [
      ['services/order/rules/placing.c', 'decision->not_to_overtake = decision_settle_stock(decision, false);', ''],
    ],
  },
  {
    name: 'P6: starting to pay leaves no history',
    finds: /P6/,
    edits: [['services/order/store/migrations/001_orders.sql', 'FROM changed WHERE', "$& status <> 'paying' AND"]],
  },
  {
    name: 'P7: lost envelopes are not sent again',
    finds: /P7|P3/,
    edits: [['common/messaging/sql/take_for_resend.sql', 'WHERE queue =', 'WHERE false AND queue =']],
  },
  {
    name: 'P8: an order needs no offer',
    finds: /P8/,
    edits: [['common/domain/sale.c', /(sale_check_waitlist\([^{]*\{)/, '$1 return NULL;']],
  },
  {
    name: 'P8: the waitlist is served from the back',
    finds: /P8/,
    edits: [['services/inventory/store/sql/load_next_entries.sql', /ORDER BY place/g, '$& DESC']],
  },
  {
    name: 'P9: units that were restocked can be restocked again',
    finds: /P9/,
    edits: [['services/order/rules/goods.c', 'line->returned - line->restocked -', 'line->returned -']],
  },
  {
    name: 'P10: a call that failed counts as delivered',
    finds: /P10/,
    edits: [['services/gateway/handlers/webhook_jobs.c', '!reply->failure && reply->status / 100 == 2', 'true']],
  },
  {
    name: 'calls have no deadline',
    finds: /took effect/,
    edits: [['common/domain/routing.c', 'return !route_of(message)->may_be_late;', 'return !message;']],
  },
  {
    name: 'gaps between heartbeats are ignored',
    finds: /without version/,
    edits: [['services/gateway/bus/peers.c', 'beat->number > latest + 1', 'false']],
  },
  {
    name: 'a damaged envelope stays in the outbox',
    finds: /P7/,
    edits: [['common/messaging/outbox_relay.c', 'if (envelope && bytes_equal(envelope->id, id))', 'if (true)']],
  },
];

const copy = new SourceCopy();

async function isFound({ name, finds, edits }) {
  await copy.buildWith(edits, 'simulator');
  const beganAt = performance.now();
  const lines = [];
  const isViolation = (line) => /^seed \d+ FAILED/.test(line) && finds.test(line);
  const simulator = launch(
    [`${root}/tests/simulation/run`, `${copy.path}/build/tests/simulator`, '--keep-going', ...SEEDS],
    {
      orphanSignal: 'TERM',
      onLine(line) {
        if (isViolation(line) && !lines.some(isViolation)) {
          console.log(`${name}: found in ${Math.round((performance.now() - beganAt) / 1000)} s\n  ${line}`);
          simulator.stop();
        }
        lines.push(line);
      },
    },
  );
  await simulator.ended;
  if (lines.some(isViolation)) return true;
  console.log(`FAILED: ${name}\n${lines.join('\n').slice(-2000)}`);
  return false;
}

try {
  const wanted = process.argv.slice(2);
  for (const edit of BUGS.flatMap(({ edits }) => edits)) copy.apply(edit)();
  if (!wanted.includes('--dry-run')) {
    await copy.configure('-DCMAKE_BUILD_TYPE=Debug', '-DCMAKE_C_FLAGS_DEBUG=-O1');
    for (const bug of BUGS.filter(({ name }) => !wanted.length || wanted.some((word) => name.includes(word))))
      if (!(await isFound(bug))) process.exitCode = 1;
  }
} finally {
  copy.remove();
}
