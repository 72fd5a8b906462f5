// Writes this build's data set into the folder named after its version, by running the story on the real programs.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { readRepositoryFile } from '../support/document.js';
import { built, run } from '../support/program.js';
import { placement, Shop, STAFF } from '../support/shop.js';
import { eventually } from '../support/wait.js';
import { DatedStack, SERVERS } from './dated-stack.js';
import * as drop from './drop-story.js';
import { describeInterface } from './interface.js';
import * as story from './story.js';

const DAY = 86_400_000;
const here = fileURLToPath(new URL('.', import.meta.url));
const version = (await run([built('orderly'), '--version'])).split(' ')[1];

const stack = new DatedStack(SERVERS);
const shop = new Shop(stack);
const held = [];
/** Each has a `request` and its `answer`, and `lasts` if years do not change that. */
const reads = [];
const repeats = [];

/** A lane of the order service is held for both databases. */
async function hold(queue) {
  for (const name of new Set([queue, queue.replace('order0', 'order1')])) {
    await stack.broker.hold(`orderly-${name}`);
    held.push(`orderly-${name}`);
  }
}

/** The names of the kinds of item in the held envelopes. */
async function kindsHeld() {
  const decode = ['--decode=orderly.internal.Envelope', '-I', join(here, '../../proto'), '-I/usr/include', 'bus.proto'];
  const messages = [];
  for (const name of held) messages.push(...(await stack.broker.readHeld(name)).messages);
  const input = Buffer.concat(messages.map((message) => Buffer.from(message, 'base64')));
  return execFileSync('protoc-c', decode, { input, encoding: 'utf8' }).match(/(?<=^ {2})\w+(?= \{)/gm) ?? [];
}

async function areHeld(kinds) {
  let missing = kinds;
  await eventually('every kind of message is held', async () => {
    const found = await kindsHeld();
    missing = kinds.filter((kind) => !found.includes(kind));
    return missing.length === 0;
  }).catch((error) => assert.fail(`${error.message}: ${missing}`));
}

async function note(list, request, lasts = false) {
  const { status, headers, body } = await shop.call(request);
  const lasting = Object.entries(headers).filter(([name]) => /^(etag|location|idempotent-replayed)$/.test(name));
  const answer = { status, headers: Object.fromEntries(lasting), body };
  list.push({ request, answer, lasts });
  return answer.body;
}

const read = (as, path, lasts) => note(reads, { as, route: `GET ${path}` }, lasts);

/** Follows a list's cursors to its end. */
async function readPages(as, path, lasts, cursor) {
  const page = await read(as, cursor ? `${path}&cursor=${cursor}` : path, lasts);
  assert.ok(page.data, `${path}: ${JSON.stringify(page)}`);
  return page.next_cursor ? [...page.data, ...(await readPages(as, path, lasts, page.next_cursor))] : page.data;
}

async function readOrders() {
  const orders = [];
  for (const filter of ['', '&status=reserving', '&status=rejected'])
    orders.push(...(await readPages(STAFF, `/admin/v1/orders?limit=10${filter}`)));
  for (const { id, buyer, payments } of orders) {
    const lasts = !(buyer in story.FATES);
    for (const part of ['', '/history', '/hold', '/audit']) await read(STAFF, `/admin/v1/orders/${id}${part}`, lasts);
    for (const path of ['', `/${id}`, `/${id}/history`]) await read(buyer, `/v1/orders${path}`, lasts);
    if (payments[0]?.reference) await read(STAFF, `/admin/v1/orders?payment_reference=${payments[0].reference}`, lasts);
  }
  const statuses = readRepositoryFile('docs/architecture.md').match(/(?<=^ {4}\S+ --> )\w+/gm);
  assert.deepEqual(new Set(orders.map(({ status }) => status)), new Set(statuses));
}

async function readTheRest(archived, polls) {
  for (const sku of story.SKU_NAMES) {
    const lasts = story.LASTING_SKUS.includes(sku);
    await read('anyone', `/v1${story.skuPath(sku)}`, lasts);
    await read(STAFF, `/admin/v1${story.skuPath(sku)}`, lasts);
    await readPages(STAFF, `/admin/v1${story.skuPath(sku)}/ledger?limit=1`, true);
  }
  await readPages('anyone', '/v1/skus?limit=3');
  for (const list of [
    'skus?limit=3',
    'orders?seller=south&limit=3',
    'orders?refund_request=open',
    'exceptions?limit=1',
  ])
    await readPages(STAFF, `/admin/v1/${list}`);
  await readPages(STAFF, '/admin/v1/dead-letters?service=inventory', true);
  // The newest page is left out, since `orderly up` adds to it.
  await readPages(STAFF, '/admin/v1/audit?limit=20', true, (await shop.staff('GET /audit?limit=1')).next_cursor);
  for (const name of ['packer', 'former']) await read(name, '/admin/v1/skus/fan', true);
  await note(repeats, { as: 'packer', route: 'PUT /admin/v1/skus/fan', body: {} }, true);
  for (const { id } of archived) await read(STAFF, `/admin/v1/orders/${id}`, true);
  for (const poll of Object.values(polls)) await note(reads, poll);
  await read('sandbox', '/charges');
  for (let after = '', page; page?.data.length !== 0; after = `&after=${page.next_cursor}`)
    page = await read(STAFF, `/admin/v1/events?limit=30${after}`);
}

function describeEffects(polls) {
  const effect = (request, bodies) => ({ request, soon: { body: bodies[0] }, late: { body: bodies[1] } });
  const asStaff = (route) => ({ as: STAFF, route });
  return [
    ...Object.entries(story.FATES).map(([buyer, fates]) =>
      effect(
        asStaff(`GET /admin/v1/orders?buyer=${buyer}`),
        fates.map((data) => ({ data })),
      ),
    ),
    ...Object.entries(story.TOTALS).map(([route, bodies]) => effect(asStaff(route), bodies)),
    {
      request: reads.find(({ request }) => request.route.includes('&after=')).request,
      late: { status: 410, body: { code: 'cursor_expired' } },
    },
    ...Object.entries(polls).map(([buyer, request]) => ({
      request,
      soon:
        buyer === 'stock-refused'
          ? { status: 409, body: { code: 'limit_exceeded' } }
          : { status: 200, body: { buyer } },
    })),
  ];
}

/** Without what only some releases of psql and Postgres understand, and with the roles that own the schemas. */
function portable(dump) {
  const roles = new Set(dump.match(/(?<=OWNER TO )orderly_\w+/g));
  const creations = [...roles].map((role) => `CREATE ROLE ${role} LOGIN;\n`);
  return `${creations.join('')}${dump.replace(/^(\\(un)?restrict |SET transaction_timeout).*\n?/gm, '')}\n`;
}

async function record() {
  const noon = Math.floor(Date.now() / DAY) * DAY + 2.5 * DAY; // far from the end of a bill's day
  await stack.prepare();
  const archive = join(stack.folder, 'archive');
  await stack.startBroker();
  await stack.startPostgres(noon - 30 * DAY);
  await stack.start(story.SETTINGS);
  await stack.command('shard', 'rebalance');
  await story.openShop(shop);
  const archived = await story.sellLongAgo(shop);
  await stack.stopOrderly();

  await stack.startPostgres(Date.now()); // the doubles sign with the real time
  const sold = await drop.sellThroughProviders(shop, story.SETTINGS);

  await stack.startPostgres(noon);
  await stack.start(story.SETTINGS);
  mkdirSync(archive);
  await eventually('the old orders are archived', async () => {
    await stack.command('archive', '--older-than=7d', '--to', archive);
    return (await shop.staff('GET /orders')).data.length === sold;
  });
  const requests = await story.sell(shop);
  const dropReads = await drop.openDrop(shop);
  await story.leaveADeadLetter(shop);
  for (const request of requests) await note(repeats, request, request.route.endsWith('/orders'));
  await note(repeats, placement('old-completed', { kettle: 1 }), true); // archived purchases count towards the limit

  const { polls, goOn } = await story.leaveMessagesInFlight(shop, hold);
  await areHeld(['stock_held', 'stock_refused', 'attempt_report', 'refund_report', 'timer_due']);
  await goOn();
  await areHeld(story.KINDS_IN_FLIGHT);
  await readOrders();
  await readTheRest(archived, polls);
  for (const [as, path] of dropReads) await read(as, path);
  await stack.stopOrderly();

  const queues = [];
  for (const name of held) queues.push(await stack.broker.readHeld(name));
  const dumps = await Promise.all(SERVERS.map(async (name) => [`${name}.sql.gz`, portable(await stack.dump(name))]));
  const api = { at: stack.now(), settings: story.SETTINGS, tokens: shop.tokens, reads, repeats };
  return {
    'api.json.gz': JSON.stringify({ ...api, effects: describeEffects(polls) }, null, 1),
    'broker.json.gz': JSON.stringify({ queues, events: await stack.broker.read('orderly-orders') }, null, 1),
    ...Object.fromEntries(dumps),
    'interface.txt': `${(await describeInterface()).join('\n')}\n`,
    ...copies(stack.sandboxFolder, 'sandbox', '.gz'),
    ...copies(archive, 'archive'),
  };
}

const copies = (from, to, suffix = '') =>
  Object.fromEntries(readdirSync(from).map((name) => [join(to, name + suffix), readFileSync(join(from, name))]));

try {
  const files = await record();
  const folder = join(here, version);
  rmSync(folder, { recursive: true, force: true });
  for (const [name, contents] of Object.entries(files)) {
    const wantsPacking = name.endsWith('.gz') && !name.startsWith('archive/');
    mkdirSync(join(folder, name, '..'), { recursive: true });
    writeFileSync(join(folder, name), wantsPacking ? gzipSync(contents, { level: 9 }) : contents);
  }
  execFileSync(join(here, 'protos'), ['describe', join(folder, 'protos.binpb')]);
  console.log(`Wrote ${folder}`);
} finally {
  await stack.stop();
}
