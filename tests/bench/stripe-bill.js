// Has `orderly reconcile` download a day of that many rows from the Stripe double, which fails every 200th page once.
// Prints the rows that were read, the pages that failed, the seconds and the peak KiB.
import { readFileSync } from 'node:fs';
import { run } from '../support/program.js';
import { StripeDouble, stripeError } from '../system/providers/doubles/stripe.js';
import { ProviderShop } from '../system/providers/provider-shop.js';

const ROWS = Number(process.argv[2]);
const PAGE = 100;
const stripe = new StripeDouble();
const shop = new ProviderShop();
let calls = 0;
let failures = 0;

function nextPage() {
  const after = stripe.requests.pop().url.searchParams.get('starting_after');
  if (++calls % 200 === 0 && ++failures) return stripeError(failures % 2 ? 500 : 429);
  const first = after ? Number(after.slice('txn_'.length)) + 1 : 0;
  const [row] = stripe.transactions;
  const data = Array.from({ length: Math.min(PAGE, ROWS - first) }, (_, n) => {
    const source = { ...row.source, id: `ch_${first + n}`, payment_intent: `pi_${first + n}` };
    return { ...row, id: `txn_${first + n}`, source };
  });
  return { status: 200, body: JSON.stringify({ object: 'list', data, has_more: first + PAGE < ROWS }) };
}

await shop.open([stripe]);
try {
  stripe.charge({ amount_total: 1000, currency: 'eur', metadata: {} });
  stripe.script('bill', 'bill', nextPage, Infinity);
  const { folder } = shop.stack;
  const { argv } = shop.stack.operator('reconcile', '--date', new Date().toISOString().slice(0, 10));
  const measured = ['/usr/bin/time', '--quiet', '--format=%e %M', `--output=${folder}/cost`, ...argv];
  const summary = await run(['sh', '-c', '"$@" | grep "^Bill of stripe"', 'sh', ...measured]);
  console.log(summary.match(/(\d+) rows/)[1], failures, readFileSync(`${folder}/cost`, 'utf8').trim());
} finally {
  await shop.close();
}
