// The console in Chromium, on a real stack. The tests share one tab and run in order.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { after, afterEach, before, describe, it } from 'node:test';
import { checkedCall } from '../../support/document.js';
import { keyed, placement, Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';
import { assertAccessible, assertFitsWidth, DESKTOP, openPage, PHONE, screenshot, startBrowser } from './chromium.js';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';

describe('the console', () => {
  const stack = new Stack();
  const shop = new Shop(stack, checkedCall);
  let browser, page, errors, consoleUrl;

  const readSku = (sku) => shop.staff(`GET /skus/${encodeURIComponent(sku)}`);
  const paidOrder = async (buyer, quantity = 1) => shop.pay(await shop.place(buyer, { kettle: quantity }));

  const visit = (address) => page.goto(`${consoleUrl}#/${address}`);
  const button = (name, within = page) => within.getByRole('button', { name, exact: typeof name === 'string' }).first();
  const card = (title) => page.locator('.card', { has: page.getByRole('heading', { name: title, exact: true }) });
  const sees = (text, within = page) => within.getByText(text).first().waitFor();
  const seesStatus = (status) => page.locator('h1').getByText(status, { exact: true }).waitFor();
  const dialog = () => page.getByRole('dialog');

  async function open(order) {
    await visit(`orders/${order.id}`);
    await sees(order.id, page.locator('h1'));
  }

  async function fillIn(values, within = dialog()) {
    for (const [label, value] of Object.entries(values)) {
      const input = within.getByLabel(label);
      if (value === true) await input.check();
      else if (value.label) await input.selectOption(value);
      else await input.fill(value);
    }
  }

  const confirm = () => dialog().locator('button.primary').click();

  async function act(trigger, values = {}) {
    await trigger.click();
    await fillIn(values);
    await confirm();
    await dialog().waitFor({ state: 'detached' });
  }

  async function signIn(token) {
    await page.getByLabel('Staff token').fill(token);
    await page.keyboard.press('Enter');
  }

  /** What holds for every page. */
  async function inspect(name) {
    await page.locator('.loading').first().waitFor({ state: 'detached' });
    assert.equal(await page.locator('img[src=x]').count(), 0);
    await assertAccessible(page);
    await screenshot(page, `console-${name}`);
    await page.setViewportSize(PHONE);
    await assertFitsWidth(page);
    await screenshot(page, `console-${name}-phone`);
    await page.setViewportSize(DESKTOP);
  }

  /** Chromium logs each failed request as an error. */
  async function expectFailedRequests(pattern) {
    await eventually('the failure is logged', () => errors.length);
    for (const error of errors.splice(0)) assert.match(error, pattern);
  }

  before(async () => {
    await Promise.all([startBrowser().then((it) => (browser = it)), stack.start()]);
    ({ page, errors } = await openPage(browser, { timezoneId: 'Asia/Shanghai' }));
    consoleUrl = `${stack.status.admin_url}/console/`;
  });

  afterEach(() => assert.deepEqual(errors.splice(0), []));

  after(async () => {
    await browser?.close();
    await stack.stop();
  });

  it('is served on the admin port only, under a strict policy', async () => {
    const response = await page.goto(stack.status.admin_url);
    assert.equal(page.url(), consoleUrl);
    const { etag, 'content-security-policy': policy } = response.headers();
    assert.match(policy, /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    assert.doesNotMatch(policy, /unsafe|\*/);
    assert.equal((await fetch(consoleUrl, { headers: { 'If-None-Match': etag } })).status, 304);
    assert.equal((await fetch(`${consoleUrl}missing.js`)).status, 404);
    assert.equal((await fetch(`${stack.status.gateways[0]}/console/`)).status, 404);
  });

  it('refuses a wrong token and takes a right one', async () => {
    await signIn('wrong');
    await sees('This token is not valid');
    await expectFailedRequests(/status of 401/);
    await inspect('sign-in');
    await signIn(stack.status.admin_token);
    await sees('Nobody has ordered in the last minute');
  });

  it('says what is empty', async () => {
    await sees('No SKUs yet');
    await screenshot(page, 'console-live-empty');
    await visit('orders');
    await sees('No orders yet');
    await visit('attention');
    for (const text of ['No dead letters', 'No money is waiting', 'No open requests', 'No open findings'])
      await sees(text);
  });

  it('shows that it is loading, then an error, and tries again', async () => {
    const held = new Promise((resolve) => page.route('**/v1/orders?limit=25', resolve, { times: 1 }));
    await visit('orders');
    await sees('Loading…');
    await (await held).abort();
    await sees('The gateway did not answer.');
    await screenshot(page, 'console-error');
    await expectFailedRequests(/ERR_FAILED/);
    await button('Try again').click();
    await sees('No orders yet');
  });

  it('creates and stocks a SKU, and shows its ledger', async () => {
    await visit('stock');
    await act(button('New SKU'), { SKU: 'kettle', Title: 'Kettle', Price: '49', Currency: 'eur' });
    await seesStatus('Sold out');
    await act(button(/^Adjust/), { 'Units to add': '200', Reason: 'First delivery' });
    await sees('First delivery', card('Ledger'));

    await button(/^Adjust/).click();
    await fillIn({ 'Units to add': '-201', Reason: 'Too many' });
    await confirm();
    await sees('Not that many units are available', dialog());
    await expectFailedRequests(/status of 409/);
    await fillIn({ 'Units to add': '-50', Reason: MARKUP });
    await confirm();
    await sees(MARKUP, card('Ledger'));
    const { price, currency, available } = await readSku('kettle');
    assert.deepEqual({ price, currency, available }, { price: 4900, currency: 'EUR', available: 150 });
    await inspect('sku');
  });

  it("edits a SKU without undoing a colleague's change, and pauses and resumes it", async () => {
    await button(/^Edit/).click();
    await fillIn({ Title: MARKUP, Price: '12.50', 'Sale starts': '2020-01-01T08:00' });
    await inspect('edit');
    const body = { title: 'Kettle', price: 4900, currency: 'EUR', seller: 'north' };
    await shop.staff('PUT /skus/kettle', body, 200);
    await confirm();
    await sees(MARKUP, page.locator('h1'));
    const { price, seller, sale_starts_at } = await readSku('kettle');
    assert.deepEqual([price, seller, Date.parse(sale_starts_at)], [1250, 'north', Date.UTC(2020, 0, 1)]);

    await shop.stock('tea/绿 #1+', 3, { title: 'Green tea', currency: 'JPY' });
    await visit('stock');
    await act(button('Pause: tea/绿 #1+'));
    await sees('Paused', page.getByRole('table'));
    await shop.refusal(placement('ada', { 'tea/绿 #1+': 1 }), 409, 'not_on_sale');
    await inspect('stock');
    await page.getByRole('link', { name: 'Green tea' }).click();
    await seesStatus('Paused');
    await act(button(/^Resume/));
    await seesStatus('On sale');
  });

  it('plots orders, refusals, payments and stock as they happen', async () => {
    await visit('live?minutes=5');
    await sees('150', card('Busiest SKUs'));
    await Promise.all(Array.from({ length: 26 }, (_, i) => shop.place(`crowd-${i}`, { kettle: 1 })));
    await sees('gone in', card('Busiest SKUs'));
    await paidOrder('bob');
    await sees('27 in 5 min', card('Orders'));
    await sees('1 in 5 min', card('Payments'));
    await sees('Not on sale', card('Refusals'));
    await sees('123', card('Stock'));
    await card('Latency')
      .getByRole('img', { name: /peaking at [1-9]/ })
      .waitFor();
    await inspect('live');
  });

  it('tells when a service is down', async () => {
    await stack.whileFrozen('timeout', async () => {
      await sees('No timeout process is running.');
      await sees('The sale is in trouble');
      await screenshot(page, 'console-live-trouble');
    });
  });

  it('searches, pages and exports orders', async () => {
    const shipping_address = { name: '=SUM(A1)', line1: MARKUP, postal_code: '00100', city: '杭州' };
    const body = { lines: [{ sku: 'kettle', quantity: 2 }], note: `Say "hi", ${MARKUP}`, shipping_address };
    const order = await shop.send(keyed({ as: 'cy', route: 'POST /v1/orders', body }), 201);
    await visit('orders');
    await button('Older').click();
    await sees('Page 2');
    assert.equal(await page.locator('tbody tr').count(), 3);
    await inspect('orders');

    const [download] = await Promise.all([page.waitForEvent('download'), button('Export CSV').click()]);
    const [header, newest, ...rest] = (await readFile(await download.path(), 'utf8')).trimEnd().split('\r\n');
    assert.match(header, /^\ufeffid,status,buyer,/);
    assert.equal(rest.length, 27);
    for (const cell of [`"'${order.id}"`, ',25.00,', `"'=SUM(A1)"`, `"'00100"`, '"杭州"', '"Say ""hi"", <img'])
      assert(newest.includes(cell), `${cell} is not in ${newest}`);

    await fillIn({ Buyer: 'bob' }, page);
    await button('Search').click();
    await page.locator('tbody', { hasText: 'bob', hasNotText: 'crowd' }).waitFor();
    await fillIn({ Buyer: 'cy', Status: { label: 'Paid' } }, page);
    await button('Search').click();
    await sees('No order matches');
    await fillIn({ Status: { label: 'Awaiting payment' } }, page);
    await button('Search').click();
    await page.getByRole('link', { name: order.id }).click();
    await sees(body.note, card('Details'));
    await sees(`=SUM(A1) ${MARKUP} 杭州 00100`, card('Details'));
    await sees(MARKUP, card('Items'));
  });

  it('ships and refunds, and keeps each reason in the timeline', async () => {
    const order = await paidOrder('dee', 3);
    await open(order);
    await act(button('Ship'), { Carrier: 'Post', Tracking: 'A1', 'Units of kettle': '2', Reason: 'Two are ready' });
    await seesStatus('Shipping');
    const oneUnit = { 'What to refund': { label: 'Some units' }, 'Units of kettle': '1', 'back on sale': true };
    await act(button('Refund'), { ...oneUnit, Reason: 'One is dented' });
    await sees('1 restocked', card('Items'));

    // The first answer is lost. The second try must not refund again.
    await page.route('**/refunds', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await button('Refund').click();
    await fillIn({ 'What to refund': { label: 'An amount' }, 'Amount in EUR': '1.05', Reason: 'It was late' });
    await confirm();
    await sees('The gateway did not answer.', dialog());
    await expectFailedRequests(/ERR_FAILED/);
    await screenshot(page, 'console-refund');
    await confirm();
    await sees('€13.55', card('Items'));
    assert.deepEqual(
      (await shop.read(order)).refunds.map(({ amount }) => amount),
      [1250, 105],
    );
    for (const text of ['local-admin: Ship', 'Two are ready', 'Post A1', 'One is dented', 'Refund succeeded'])
      await sees(text, card('Timeline'));
    await inspect('order');
  });

  it('shows a refund before it is made, and restocks when the parcel is back', async () => {
    const order = await paidOrder('dom', 2);
    await shop.ship(order);
    await open(order);
    await button('Refund').click();
    await fillIn({ 'What to refund': { label: 'Some units' }, 'Units of kettle': '1', Reason: 'Returned' });
    await sees('€12.50', dialog().getByRole('status'));
    await confirm();
    await sees('Refund succeeded', card('Timeline'));
    await act(button('Restock'), { 'Units of kettle': '1', Reason: 'It arrived' });
    await sees('1 restocked', card('Items'));
  });

  it('creates a sale, shows its waitlist as it moves, strikes an entry and ends it', async () => {
    await shop.stock('shoe', 1);
    await visit('sales');
    await button('New sale').click();
    await dialog().getByLabel('Sale', { exact: true }).fill('drop');
    await fillIn({
      Title: MARKUP,
      SKUs: 'shoe',
      'Sale starts': '2099-01-01T08:00',
      'Draw and waitlist': true,
      'Time to take an offer': '5m',
    });
    await inspect('new-sale');
    await confirm();
    await sees('Commitment');
    for (const as of ['ann', 'ben'])
      await shop.send({ as, route: 'PUT /v1/sales/drop/entry', body: { sku: 'shoe', quantity: 1 } });
    const count = (title, hasText) => card('SKUs').locator(`[data-title=${title}]`, { hasText }).waitFor();
    await count('Waiting', '2');
    await act(button('Edit'), { 'Sale starts': '2020-01-01T08:00' });
    await count('Offered', '1');
    await sees('Seed');
    await inspect('sale');
    await act(button(/^Strike/, card('Entries')), { Reason: 'A reseller' });
    await count('Waiting', '0');
    await act(button('End now'));
    await sees('Ended', card('SKUs'));
    await count('Offered', '0');
  });

  it('finds a payment whose callback was lost, by keyboard alone', async () => {
    const order = await shop.place('eve', { kettle: 1 });
    const { id, pay_url } = await shop.startPaying(order);
    await stack.sql(`UPDATE payment.attempt SET due_at = now() + interval '1 hour' WHERE id = '${id}'`);
    await shop.payAtSandbox({ pay_url }, { callbacks: 0 });

    async function tabTo(target) {
      await target.waitFor();
      for (let presses = 0; !(await target.evaluate((it) => it === document.activeElement)); presses++) {
        assert(presses < 10, `ten presses of Tab do not reach ${target}`);
        await page.keyboard.press('Tab');
      }
    }
    await visit('orders');
    await tabTo(page.getByLabel('Order id'));
    await page.keyboard.type(`${order.id}\n`);
    await seesStatus('Paying');
    await tabTo(button('Ask provider again'));
    await page.keyboard.press('Enter');
    await page.keyboard.press('Enter');
    assert.equal(await dialog().locator('input:invalid').count(), 1, 'it went on without a reason');
    await page.keyboard.type('The buyer has a receipt\n');
    await seesStatus('Paid');
    await sees('The buyer has a receipt', card('Timeline'));
  });

  it('force-closes an order, and its units return', async () => {
    const { available } = await readSku('kettle');
    const order = await shop.place('fay', { kettle: 4 });
    await shop.startPaying(order);
    await open(order);
    await shop.sandboxHas({ down: true });
    await act(button('Force-close'), { Reason: 'The provider is down' });
    await seesStatus('Cancelled');
    await sees('Released', card('Items'));
    await sees('local-admin: Close', card('Timeline'));
    await shop.sandboxHas({});
    assert.equal((await readSku('kettle')).available, available);
  });

  describe('when things need attention', () => {
    let replayed, discarded, approved, denied;
    const row = (title, order) => card(title).getByRole('row').filter({ hasText: order.id });

    before(async () => {
      [approved, denied] = await Promise.all([paidOrder('hal'), paidOrder('ida')]);
      for (const order of [approved, denied]) {
        const reason = order === denied ? MARKUP : 'It leaks';
        await shop.buyerDoes(order, 'refund-requests', { reason }, 200);
      }
      const { pay_url } = await shop.startPaying(await shop.place('gus', { kettle: 1 }));
      await shop.payAtSandbox({ pay_url }, { amount: 700 });

      [replayed, discarded] = [await shop.place('gus', { kettle: 1 }), await shop.place('gus', { kettle: 1 })];
      await stack.sql("ALTER TABLE inventory.hold ADD CONSTRAINT mistake CHECK (state <> 'released') NOT VALID");
      for (const order of [replayed, discarded]) await shop.buyerDoes(order, 'cancel', undefined, 200);
      await eventually('both releases are dead letters', async () => {
        return (await shop.staff('GET /dead-letters?service=inventory')).data.length === 2;
      });
      await assert.rejects(stack.command('reconcile'), { code: 1 });
      await stack.sql('ALTER TABLE inventory.hold DROP CONSTRAINT mistake');
    });

    it('lists them, and counts them on every page', async () => {
      await visit('attention');
      await page.reload();
      await sees('7', page.getByRole('navigation'));
      await sees(MARKUP, row('Refund requests', denied));
      await inspect('attention');
    });

    it('approves and denies requests for refunds', async () => {
      await act(button(/^Refund/, row('Refund requests', approved)), { Reason: 'Sorry' });
      await row('Refund requests', approved).waitFor({ state: 'detached' });
      await button(/^Deny/, row('Refund requests', denied)).click();
      await dialog().getByText('The buyer can read it').waitFor();
      await fillIn({ Reason: 'It works' });
      await confirm();
      await sees('No open requests');
      await shop.reaches(approved, 'refunded');
      assert.equal((await shop.read(denied)).status, 'paid');
    });

    it('resolves an exception and a finding', async () => {
      await act(button('Resolve: Wrong amount paid'), { 'What was done': 'Returned by hand' });
      await sees('No money is waiting');
      await act(button(/^Resolve/, row('Reconciliation findings', replayed)), { 'What was done': 'Will replay' });
      const { data } = await shop.staff('GET /exceptions?status=resolved');
      assert.deepEqual(data.map(({ resolution }) => resolution).sort(), ['Returned by hand', 'Will replay']);
    });

    it('replays one dead letter, discards another, and re-drives the order that this leaves stuck', async () => {
      await act(button(/^Replay/, row('Dead letters', replayed)), { Reason: 'Mended' });
      await row('Dead letters', replayed).waitFor({ state: 'detached' });
      await act(button(/^Discard/, row('Dead letters', discarded)), { Reason: 'By mistake' });
      await sees('No dead letters');

      await row('Reconciliation findings', discarded).getByRole('link').click();
      await sees('Inventory has not caught up');
      await screenshot(page, 'console-stuck');
      await act(button('Re-drive', page.locator('.notice')), { Reason: 'Its release was discarded' });
      await sees('Released', card('Items'));
      await page.getByText('Inventory has not caught up').waitFor({ state: 'detached' });
      await sees('Its release was discarded', card('Timeline'));
      await open(replayed);
      await sees('Released', card('Items'));
    });
  });

  it('speaks Chinese, also in the dark', async () => {
    await visit('live');
    await page.emulateMedia({ colorScheme: 'dark' });
    await button('简体中文').click();
    await sees('销售需要关注');
    assert.equal(await page.getAttribute('html', 'lang'), 'zh-CN');
    await inspect('chinese');
    await button('English').click();
  });

  it('offers only what a token may do, and signs out once it is revoked', async () => {
    await button('Sign out').click();
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);
    await page.goto(`${consoleUrl}#token=${await stack.staffToken('packer', ['read', 'fulfil'])}`);
    await sees('packer');
    assert.equal(page.url(), `${consoleUrl}#/live`);
    await open(await paidOrder('jo'));
    assert.deepEqual([await button('Ship').isEnabled(), await button('Refund').isEnabled()], [true, false]);

    await stack.command('token', 'revoke', 'packer');
    await visit('orders');
    await sees('It may have been revoked');
    await page.close();
    await expectFailedRequests(/status of 401/);
  });
});
