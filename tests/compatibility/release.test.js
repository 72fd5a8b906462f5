// This build against what each release wrote and offered.
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { Shop } from '../support/shop.js';
import { eventually } from '../support/wait.js';
import { DatedStack, SERVERS } from './dated-stack.js';
import { describeInterface } from './interface.js';

const CALLS_AT_ONCE = 16;
const MINUTE = 60_000;
const YEAR = 365 * 24 * 60 * MINUTE;
/** Members of which only the type counts: wording, and an estimate. */
const VARYING = ['detail', 'expected_at'];
const here = fileURLToPath(new URL('.', import.meta.url));
const unpack = (...path) => gunzipSync(readFileSync(join(...path)));

/** Where `actual` lacks something of `expected`. It may have more members, but not more elements. */
function differences(actual, expected, path = '') {
  if (expected === null || typeof expected !== 'object' || !actual || typeof actual !== 'object')
    return actual === expected ? [] : [`${path} is ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`];
  const names = Array.isArray(expected) ? ['length', ...expected.keys()] : Object.keys(expected);
  return names.flatMap((name) =>
    VARYING.includes(name)
      ? differences(typeof actual[name], typeof expected[name], `${path}.${name}`)
      : differences(actual[name], expected[name], `${path}.${name}`),
  );
}

const compare = async (shop, request, expected) =>
  differences(await shop.call(request), expected, `${request.route} as ${request.as}: `);

async function expectAnswers(shop, recorded) {
  assert.notEqual(recorded.length, 0);
  const faults = [];
  const queue = recorded.values();
  const askInTurn = async () => {
    for (const { request, answer } of queue) faults.push(...(await compare(shop, request, answer)));
  };
  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, askInTurn));
  assert.deepEqual(faults, []);
}

async function expectEffects(shop, effects, when) {
  let faults;
  await eventually('the messages have taken effect', async () => {
    const due = effects.filter((effect) => effect[when]);
    faults = (await Promise.all(due.map((effect) => compare(shop, effect.request, effect[when])))).flat();
    return faults.length === 0;
  }).catch((error) => assert.fail([error.message, ...(faults ?? [])].join('\n')));
}

async function expectReconciled(stack, time) {
  const report = await stack.command('reconcile', '--json', '--date', new Date(time).toISOString().slice(0, 10));
  assert.equal(JSON.parse(report).outcome, 'clean');
}

/** Opens a release's data at a time, and gives the shop to `visit`. */
async function opened(folder, api, time, prepareBroker, visit) {
  const stack = new DatedStack(SERVERS.filter((name) => existsSync(join(folder, `${name}.sql.gz`))));
  const shop = new Shop(stack);
  shop.tokens = api.tokens;
  try {
    await stack.prepare();
    await Promise.all([stack.startPostgres(time), stack.startBroker().then(() => prepareBroker(stack.broker))]);
    await stack.restore((server) => unpack(folder, `${server}.sql.gz`));
    mkdirSync(stack.sandboxFolder, { recursive: true });
    for (const name of readdirSync(join(folder, 'sandbox')))
      writeFileSync(join(stack.sandboxFolder, basename(name, '.gz')), unpack(folder, 'sandbox', name));
    await stack.start(api.settings);
    await visit(stack, shop);
  } finally {
    await stack.stop();
  }
}

/** Staff catch up with all that is open, and a new buyer comes. */
async function goOn(shop) {
  for (const { id } of (await shop.staff('GET /dead-letters?service=inventory')).data)
    await shop.staff(`POST /dead-letters/${id}/replay`, {});
  await shop.place('newcomer', { kettle: 1 });
  const { data } = await shop.staff('GET /orders?limit=100');
  const finished = await Promise.all(data.map((order) => shop.finish(order)));
  assert.deepEqual(new Set(finished.map(({ status }) => status)), new Set(['completed', 'refunded', 'cancelled']));
  const canRefund = ({ status, payments }) => status === 'completed' && payments[0]?.provider === 'sandbox';
  await shop.refundInFull(finished.findLast(canRefund));
}

/** Each name of a member, such as `order.lines.sku`, in a folder's archive files. */
function membersArchived(folder, names) {
  const members = (value, path) =>
    value && typeof value === 'object'
      ? Object.entries(value).flatMap(([name, it]) => members(it, Array.isArray(value) ? path : `${path}.${name}`))
      : [path];
  const lines = names.flatMap((name) => unpack(folder, name).toString().trim().split('\n'));
  return new Set(lines.flatMap((line) => members(JSON.parse(line), '')));
}

async function expectArchiving(stack, released) {
  const folder = join(stack.folder, 'archive');
  const old = readdirSync(released);
  cpSync(released, folder, { recursive: true });
  await stack.command('archive', '--older-than=7d', '--to', folder);
  const now = membersArchived(
    folder,
    readdirSync(folder).filter((name) => !old.includes(name)),
  );
  assert.deepEqual(
    [...membersArchived(folder, old)].filter((member) => !now.has(member)),
    [],
  );
}

const releases = readdirSync(here).filter((name) => /^\d/.test(name));
assert.notEqual(releases.length, 0);

for (const release of releases) {
  const folder = join(here, release);
  const api = JSON.parse(unpack(folder, 'api.json.gz'));
  const { queues, events } = JSON.parse(unpack(folder, 'broker.json.gz'));

  describe(`release ${release}`, { concurrency: true }, () => {
    it('keeps its migrations unedited, and its routes, commands, flags, settings and metrics', async () => {
      const present = new Set(await describeInterface());
      const released = readFileSync(join(folder, 'interface.txt'), 'utf8').trim().split('\n');
      assert.deepEqual(
        released.filter((line) => !present.has(line)),
        [],
      );
    });

    const holdQueues = async (broker) => {
      for (const stream of [events, ...queues]) await broker.make(stream);
      await broker.publish(events);
      for (const { config } of queues) await broker.hold(config.name);
    };
    it('opens a minute later, and its messages take effect once', () =>
      opened(folder, api, api.at + MINUTE, holdQueues, async (stack, shop) => {
        await expectAnswers(shop, api.reads);
        for (const queue of queues) await stack.broker.release(queue);
        for (const queue of [...queues, ...queues]) await stack.broker.publish(queue);
        await expectEffects(shop, api.effects, 'soon');
        await expectAnswers(shop, api.repeats);
        await goOn(shop);
        await expectReconciled(stack, api.at);
        const onceEach = (await shop.events()).filter(({ type }) => /placed|paid|cancelled/.test(type));
        assert.equal(new Set(onceEach.map(({ type, order_id }) => type + order_id)).size, onceEach.length);
      }));

    // Rejected orders are pruned after a time.
    const rejected =
      JSON.stringify(api.reads).match(/(?<="id":")\d+(?=","buyer":"[^"]*","placed_by":"\w+","status":"rejected")/g) ??
      [];
    const lasting = (recorded) =>
      recorded.filter((it) => it.lasts && !rejected.some((id) => JSON.stringify(it).includes(id)));
    it('opens five years later, when the broker has forgotten all and every timer is overdue', () =>
      opened(
        folder,
        api,
        api.at + 5 * YEAR,
        () => {},
        async (stack, shop) => {
          await expectEffects(shop, api.effects, 'late');
          await expectAnswers(shop, lasting([...api.reads, ...api.repeats]));
          await goOn(shop);
          await expectReconciled(stack, api.at);
          await expectArchiving(stack, join(folder, 'archive'));
          await expectReconciled(stack, stack.now());
        },
      ));
  });
}
