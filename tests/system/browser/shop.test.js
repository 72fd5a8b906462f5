// The sample shop in Chromium, on a stack with a second sandbox whose payments are QR codes.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { after, afterEach, before, describe, it } from 'node:test';
import jsQR from 'jsqr';
import { checkedCall } from '../../support/document.js';
import { call } from '../../support/http.js';
import { built, launch } from '../../support/program.js';
import { Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';
import { assertAccessible, assertFitsWidth, openPage, PHONE, screenshot, startBrowser } from './chromium.js';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';
const ORDERS = '**/v1/orders';

describe('the sample shop', () => {
  const stack = new Stack();
  const shop = new Shop(stack, (url, request) => (url.includes('/demo/') ? call : checkedCall)(url, request));
  let browser, qrSandbox, shopUrl, tab;

  before(async () => {
    await stack.prepare();
    const address = `127.0.0.1:${stack.sparePort()}`;
    const [url, key, secret] = [`http://${address}`, 'key-of-the-test', `whsec_${randomBytes(32).toString('base64')}`];
    const settings = {
      ORDERLY_PROVIDERS: 'wallet',
      ORDERLY_PROVIDER_WALLET_URL: url,
      ORDERLY_PROVIDER_WALLET_API_KEY: key,
      ORDERLY_PROVIDER_WALLET_WEBHOOK_SECRET: secret,
      ORDERLY_PROVIDER_WALLET_ACTION: 'qr',
    };
    await Promise.all([startBrowser().then((it) => (browser = it)), stack.start(settings, ['--demo'])]);
    qrSandbox = launch([built('orderly-sandbox')], {
      env: {
        ORDERLY_SANDBOX_LISTEN: address,
        ORDERLY_SANDBOX_URL: url,
        ORDERLY_SANDBOX_DIR: stack.folder,
        ORDERLY_SANDBOX_API_KEY: key,
        ORDERLY_SANDBOX_WEBHOOK_SECRET: secret,
        ORDERLY_SANDBOX_CALLBACK_URL: `${stack.status.callback_url}/callbacks/wallet`,
        ORDERLY_LOG_LEVEL: 'error',
      },
    });
    shopUrl = stack.status.gateways[0];
  });
  afterEach(() => tab?.page.context().close());
  after(async () => {
    await Promise.all([browser?.close(), qrSandbox?.stop()]);
    await stack.stop();
  });

  async function visit(options, prepare) {
    await tab?.page.context().close();
    tab = await openPage(browser, options);
    await prepare?.(tab.page);
    await tab.page.goto(shopUrl);
    await tab.page.locator('#shop').waitFor();
    return tab.page;
  }

  const button = (name) => tab.page.getByRole('button', { name, exact: true });
  const shows = (id, hasText) => tab.page.locator(`#${id}`, { hasText }).waitFor();
  const readSale = async () => shop.staff(`GET /sales/${(await shop.staff('GET /skus/runner-39')).sale}`);
  const changeSale = async (terms) => {
    const { sale, title, skus, limit_per_buyer, waitlist } = await readSale();
    return shop.staff(`PUT /sales/${sale}`, { title, skus, limit_per_buyer, waitlist, ...terms });
  };
  const newDrop = (waitlist) => shop.send({ as: 'ada', route: 'POST /demo/sales', body: { waitlist } });

  /** Chromium logs every failed request, even one that the page expects and handles. */
  function assertNoErrors(expected = /^$/) {
    const noEntry = /^Failed to load resource: .* 404 .*\/entry\)$/;
    assert.deepEqual(
      tab.errors.filter((error) => !expected.test(error) && !noEntry.test(error)),
      [],
    );
  }

  async function assertLooksRight(name) {
    await screenshot(tab.page, name);
    await assertFitsWidth(tab.page);
    await assertAccessible(tab.page);
  }

  async function ordersOfVisitor() {
    const [buyer] = (await tab.page.locator('#buyer').textContent()).match(/demo-\w+/);
    return (await shop.staff(`GET /orders?${new URLSearchParams({ buyer })}`)).data;
  }

  it("counts down by the server's clock, and is bought from and paid by keyboard", async () => {
    const anHourAhead = () => {
      const { now } = Date;
      Date.now = () => now() + 3_600_000;
    };
    await newDrop(false);
    const page = await visit({}, (page) => page.addInitScript(anHourAhead));
    await shows('sale-countdown', /^0:0\d$/);
    assert.equal(await button('Buy now').isDisabled(), true);
    await assertLooksRight('shop-countdown');
    await changeSale({ starts_at: new Date(Date.now() + 500).toISOString() });
    await shows('sale-state', 'On sale now');

    const tabTo = (name) =>
      eventually(`Tab reaches "${name}"`, async () => {
        await page.keyboard.press('Tab');
        return button(name).evaluate((it) => it === document.activeElement);
      });
    for (const name of ['Buy now', 'Pay with sandbox']) {
      await tabTo(name);
      await page.keyboard.press('Enter');
    }
    await tabTo('Pay');
    await assertLooksRight('sandbox');
    await page.keyboard.press('Enter');
    await shows('order-status', 'Paid');
    await assertLooksRight('shop-paid');

    const [order, ...others] = await ordersOfVisitor();
    assert.deepEqual([order.status, order.total, others], ['paid', 12900, []]);
    await shop.staffDo(order, 'prepare', undefined, 200);
    await shows('order-status', 'Being packed');
    assertNoErrors();
  });

  it('makes one order through a lost answer, a 503 and a reload, and obeys Retry-After', async () => {
    const page = await visit();
    const tries = [];
    const mishaps = [
      (route) => route.fetch().then(() => route.abort()),
      (route) => route.fulfill({ status: 503, headers: { 'Retry-After': '1' } }),
      (route) => route.fetch(), // never answered: the buyer reloads
    ];
    await page.route(ORDERS, (route) => {
      tries.push({ key: route.request().headers()['idempotency-key'], at: performance.now() });
      return (mishaps.shift() ?? (() => route.continue()))(route);
    });
    await button('Buy Copper kettle').dblclick();
    await shows('trouble', 'Trying again');
    await eventually('the third try is out', () => tries.length === 3);
    await page.reload();
    await eventually('the reloaded page tries too', () => tries.length === 4);
    await shows('order-status', 'Waiting for payment');

    assert.equal(new Set(tries.map(({ key }) => key)).size, 1);
    assert.ok(tries[2].at - tries[1].at >= 1000);
    assert.equal((await ordersOfVisitor()).length, 1);
    assertNoErrors(/^Failed to load resource: .*(ERR_FAILED|503).*\/v1\/orders\)$/);
  });

  it('waits in the queue, comes back from a declined payment, and cancels', async () => {
    const page = await visit({ viewport: PHONE });
    await page.route(ORDERS, (route) =>
      route.continue({ headers: { ...route.request().headers(), prefer: 'wait=0' } }),
    );
    await stack.whileFrozen('inventory', async () => {
      const poll = page.waitForRequest('**/v1/order-requests/*');
      await button('Buy Stoneware mug').click();
      await shows('notice', 'You are in the queue');
      await screenshot(page, 'shop-queue-phone');
      await poll;
    });
    await button('Pay with sandbox').click();
    await button('Decline').waitFor();
    await assertLooksRight('sandbox-phone');
    await button('Decline').click();
    await shows('order-advice', 'did not go through');
    const { y, height } = await page.locator('#order-advice').boundingBox();
    assert.ok(y >= 0 && y + height <= PHONE.height, 'the message is on the screen');
    await button('Cancel the order').click();
    await shows('order-status', 'Cancelled');
    assert.deepEqual(
      (await ordersOfVisitor()).map((order) => order.cancel_reason),
      ['buyer'],
    );
    assertNoErrors();
  });

  it('keeps a connection for the order on show only', async () => {
    const page = await visit();
    const longPoll = page.waitForRequest((request) => 'if-none-match' in request.headers());
    await button('Buy Numbered teapot').click();
    const first = await longPoll;
    await eventually('a later click is another order', async () => {
      await button('Buy Numbered teapot').click();
      return /as many of these as one buyer may/.test(await page.locator('#notice').textContent());
    });
    await button('Buy Sencha, 100 g').click();
    await shows('order-facts', '¥1,500');
    await shows('other-orders', 'Numbered teapot');
    await eventually('the first long poll is aborted', () => first.failure());
    assertNoErrors(/^Failed to load resource: .* 409 .*\/v1\/orders\)$/);
  });

  it('shows a QR code that leads to the payment, in Chinese, with markup as text', async () => {
    await newDrop(false);
    await changeSale({ title: MARKUP, starts_at: new Date() });
    await shop.staff('PUT /skus/runner-39', { title: MARKUP, price: 9900, currency: 'USD' });
    const page = await visit({ viewport: PHONE, locale: 'zh-CN', colorScheme: 'dark' });
    await page.getByLabel('订单备注').fill(MARKUP);
    await button('立即抢购').click();
    await button('使用 wallet 扫码支付').click();
    await shows('order-advice', '请扫描二维码');
    await page.reload();
    const pixels = await page.getByAltText('支付二维码').evaluate(async (image) => {
      await image.decode();
      const canvas = new OffscreenCanvas(200, 200).getContext('2d');
      canvas.drawImage(image, 0, 0, 200, 200);
      return String.fromCharCode(...canvas.getImageData(0, 0, 200, 200).data.filter((_, at) => at % 4 === 0));
    });
    await assertLooksRight('shop-qr-phone');
    assert.equal(await page.locator('#sale-title').textContent(), MARKUP);
    assert.deepEqual(await page.locator('#order-facts dd', { hasText: MARKUP }).allTextContents(), [
      `${MARKUP} × 1`,
      MARKUP,
    ]);

    const rgba = Uint8ClampedArray.from({ length: 4 * pixels.length }, (_, at) => pixels.charCodeAt(at >> 2));
    assert.equal(
      (await call(jsQR(rgba, 200, 200).data, { method: 'POST', body: { outcome: 'succeeded' } })).status,
      200,
    );
    await shows('order-status', '已支付');
    assert.equal(await page.locator('#qr').isVisible(), false);
    await button('English').click();
    await shows('order-status', 'Paid');
    assertNoErrors();
  });

  it('enters on a phone, follows its place through a lost answer and a reload, and takes its turn', async () => {
    await newDrop(true);
    const { sale } = await changeSale({ starts_at: new Date() });
    const earlier = await Promise.all(
      Array.from({ length: 10 }, (_, at) => shop.place(`early-${at}`, { 'runner-42': 1 })),
    );
    await shop.send({ as: 'ahead', route: `PUT /v1/sales/${sale}/entry`, body: { sku: 'runner-42', quantity: 1 } });
    const page = await visit({ viewport: PHONE, hasTouch: true });
    await page.getByLabel('42').tap();
    await page.route('**/entry', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await button('Join the waitlist').and(page.locator('[aria-disabled=false]')).tap();
    await shows('sale-entry', 'You are number 2');
    await page.reload();
    await shows('sale-entry', 'You are number 2');
    await assertLooksRight('shop-waiting-phone');
    for (const order of earlier.slice(0, 2)) await shop.buyerDoes(order, 'cancel');
    await shows('sale-entry', 'It is your turn');
    await button('Buy now').tap();
    await button('Pay with sandbox').tap();
    await button('Pay').tap();
    await shows('order-status', 'Paid');
    await shows('sale-entry', 'You have ordered your pair');
    assertNoErrors(/^Failed to load resource: .*ERR_FAILED.*\/entry\)$/);
  });

  it('makes one order of a double tap, and shows it in a new tab', async () => {
    const page = await visit({ viewport: PHONE, hasTouch: true });
    for (const [title, gapMs] of [
      ['Copper kettle', 60],
      ['Stoneware mug', 200],
    ]) {
      await button(`Buy ${title}`).tap({ trial: true });
      const { x, y } = await button(`Buy ${title}`).boundingBox();
      await page.touchscreen.tap(x + 20, y + 20);
      await page.waitForTimeout(gapMs); // a person's pace
      await page.touchscreen.tap(x + 20, y + 20);
      await shows('order-facts', title);
    }
    assert.deepEqual(
      (await ordersOfVisitor()).map(({ status }) => status),
      ['pending_payment', 'pending_payment'],
    );
    const other = await page.context().newPage();
    await other.goto(page.url());
    await other.locator('#order-facts', { hasText: 'Stoneware mug' }).waitFor();
  });

  it('orders a basket with a coupon, shipping and VAT', async () => {
    const page = await visit({ viewport: PHONE });
    await button('Add to basket: Copper kettle').click();
    await page.getByLabel('Coupon').fill('welcome');
    await shows('basket-totals', /Coupon-\$4\.90.*Total\$50\.05VAT included\$7\.99/);
    await assertLooksRight('shop-basket-phone');
    await button('Order the basket').click();
    await shows('order-facts', '$50.05');
    const [order] = await ordersOfVisitor();
    assert.deepEqual([order.discount, order.shipping_fee, order.included_tax], [490, 595, 799]);
  });

  it("races people against scripts, with and without the waitlist, and keeps staff's price", async () => {
    for (const status of ['pending_payment', 'paying'])
      for (const order of (await shop.staff(`GET /orders?status=${status}`)).data)
        await shop.staffDo(order, 'cancel', { reason: 'Its pairs would come back amid the race', force: true });
    const page = await visit();
    await page.getByLabel('Buyers').fill('150');
    const race = async (hasWaitlist) => {
      await page.getByLabel('With a waitlist').setChecked(hasWaitlist);
      await button('Send the crowd').dblclick();
      await shows('crowd-state', 'waiting for the sale to start');
      const verdict = page.locator('#crowd-state', { hasText: 'winners' });
      await verdict.waitFor({ timeout: 90_000 });
      const sentence = await verdict.textContent();
      assert.match(sentence, /60 winners for 60 pairs, exactly the stock/);
      return Number(sentence.match(/Scripts won (\d+)/)[1]);
    };
    const [without, withWaitlist] = [await race(false), await race(true)];
    assert.ok(withWaitlist < without, `scripts won ${without} without the waitlist, and ${withWaitlist} with it`);
    await assertLooksRight('shop-crowd');
    const { entries, stock } = await readSale();
    assert.deepEqual([entries.paid, stock[0].price], [60, 9900]);

    const [live] = await Promise.all([page.context().waitForEvent('page'), page.locator('#console').click()]);
    await live.getByLabel('Staff token').fill(stack.status.admin_token);
    await live.keyboard.press('Enter');
    await live.getByRole('img', { name: /^Orders over time, peaking at [1-9]/ }).waitFor();
    await live.close();
    assertNoErrors(/^Failed to load resource: .* 409 .*\/v1\/orders\)$/);
  });

  it('shows new products, more than a page of them, and when one goes on sale', async () => {
    await visit();
    await shop.stock('later', 1, { sale_starts_at: '2099-03-04T12:00:00Z' });
    await shows('products', 'On sale from Mar 4, 2099');
    for (let number = 0; number < 24; number++) await shop.stock(`many-${number}`, 1);
    await visit();
    await button('Show more').click();
    await button('Buy Copper kettle').waitFor();
  });

  it('has a strict policy, refuses bad input, and gives buyers nothing of the staff', async () => {
    const ask = (path, request) => fetch(shopUrl + path, request);
    const signIn = (name) => ask('/demo/sign-ins', { method: 'POST', body: JSON.stringify({ name }) });
    const policy = (await ask('/')).headers.get('Content-Security-Policy');
    assert.match(policy, /^default-src 'none';/);
    assert.doesNotMatch(policy, /unsafe|\*/);

    const { buyer, token } = await (await signIn('ada')).json();
    assert.equal(buyer, 'demo-ada');
    const headers = { Authorization: `Bearer ${token}` };
    const sale = await (await ask('/demo/sales', { method: 'POST', headers })).json();
    assert.deepEqual([sale.available, sale.sold], [10, undefined]);
    const refusals = await Promise.all([
      fetch(`${stack.status.admin_url}/admin/v1/orders`, { headers }),
      ask('/demo/sales', { method: 'POST' }),
      ask('/admin/v1/orders', { headers }),
      ask('/console/'),
      signIn(''),
      signIn('a'.repeat(65)),
      ask('/demo/qr-code'),
      ask(`/demo/qr-code?text=${'a'.repeat(2001)}`),
    ]);
    assert.deepEqual(
      refusals.map(({ status }) => status),
      [401, 401, 404, 404, 422, 422, 422, 422],
    );
    assert.deepEqual(await (await ask('/demo/shop')).json(), {
      sale_sku: 'runner-39',
      sale_units: 10,
      console_url: `${stack.status.admin_url}/console/`,
    });
  });
});
