import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { built } from '../../support/program.js';
import { check, report } from './checker.js';
import { Load, settingsFor } from './load.js';
import { PLANS } from './plans.js';
import { ProxiedStack } from './proxied-stack.js';

const EXIT_SKIPPED = 77;
const DEFAULTS = {
  plan: 'mixed',
  seed: randomInt(1e9),
  seconds: 35,
  faults: 0,
  orders: 0,
  rate: 300,
  only: '',
  patience: 90,
  bin: '',
  'old-bin': '',
  port: 0,
};

function readOptions() {
  const known = Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' }]));
  const { values } = parseArgs({ options: { ...known, 'own-disks': { type: 'boolean' } } });
  const options = { ...DEFAULTS, ...values };
  for (const name of Object.keys(DEFAULTS).filter((it) => typeof DEFAULTS[it] === 'number')) {
    if (!/^\d+$/.test(options[name])) throw new Error(`--${name} must be a whole number`);
    options[name] = Number(options[name]);
  }
  if (!PLANS[options.plan]) throw new Error(`--plan must be one of ${Object.keys(PLANS).join(', ')}`);
  return options;
}

/** Returns whether all was well, and how many kinds of fault were skipped. */
async function run(stack, plan, options) {
  await stack.prepare(options.port);
  await stack.start();
  const load = new Load();
  await load.start(stack, options);
  const { findings, calmAt, skipped } = await plan.run({ stack, load, options });
  await load.stop();
  const { results, checkedAt } = await check(stack, plan, calmAt + (plan.settleMs ?? options.patience * 1000));
  await report(stack, results);

  const holds = results.every(({ violations }) => violations.length === 0);
  if (holds) console.log(`settled ${((checkedAt - calmAt) / 1000).toFixed(1)} s after the last fault`);
  if (checkedAt - calmAt > plan.settleMs) findings.push(`settling: it took more than ${plan.settleMs} ms`);
  for (const { name, unaskedExits } of [...stack.services, stack.sandbox])
    if (unaskedExits.length) findings.push(`crash: ${name} ended unasked, with ${unaskedExits.join(', ')}`);
  for (const finding of findings) console.log(finding);
  return { passed: holds && findings.length === 0, skipped };
}

const options = readOptions();
options.bin ||= built('');
process.env.ORDERLY_BIN_DIR = options['old-bin'] || options.bin;
const plan = PLANS[options.plan];
const stack = new ProxiedStack({
  ownDisks: options['own-disks'],
  settings: settingsFor(plan),
  hasMoves: plan.hasMoves,
});
console.log(`plan ${options.plan}, seed ${options.seed}`);

const broken = new Promise((_, reject) => {
  for (const event of ['uncaughtException', 'SIGINT', 'SIGTERM']) process.on(event, reject);
});
const outcome = await Promise.race([run(stack, plan, options), broken]).catch((error) => console.log(error));
const { passed, skipped } = outcome ?? {};
await stack.stop({ keepFiles: !passed });
if (!passed) {
  console.log(`FAILED with --seed ${options.seed}; logs and data are in ${stack.folder}`);
  process.exit(1);
}
console.log(skipped ? `${skipped} kinds of fault SKIPPED; the others passed` : 'passed');
process.exit(skipped ? EXIT_SKIPPED : 0);
