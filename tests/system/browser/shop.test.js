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
  const shop = new Shop(stack, checkedCall);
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
    tab = await openPage(browser, options);
    await prepare?.(tab.page);
    await tab.page.goto(shopUrl);
    await tab.page.locator('#shop').waitFor();
    return tab.page;
  }

  const button = (name) => tab.page.getByRole('button', { name, exact: true });
  const shows = (id, hasText) => tab.page.locator(`#${id}`, { hasText }).waitFor();
  const readSale = () => shop.staff('GET /skus/lantern');

  /** Chromium logs every failed request, even one that the page expects and handles. */
  function assertNoErrors(expected = /^$/) {
    assert.deepEqual(
      tab.errors.filter((error) => !expected.test(error)),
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

  async function putOnSale(units, terms) {
    const { reserved, sold, title, price, currency } = await readSale();
    await shop.stock('lantern', reserved + sold + units, {
      title,
      price,
      currency,
      sale_starts_at: null,
      ...terms,
    });
  }

  it("counts down by the server's clock, and is bought from and paid by keyboard", async () => {
    const anHourAhead = () => {
      const { now } = Date;
      Date.now = () => now() + 3_600_000;
    };
    const page = await visit({}, (page) => page.addInitScript(anHourAhead));
    await shows('sale-countdown', /^0:0\d$/);
    assert.equal(await button('Buy now').isDisabled(), true);
    await assertLooksRight('shop-countdown');
    await putOnSale(150, { sale_starts_at: new Date(Date.now() + 500).toISOString() });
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
    assert.deepEqual([order.status, order.total, others], ['paid', 2400, []]);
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
    await button('Buy Numbered teapot').click();
    await shows('notice', 'as many of these as one buyer may');
    await button('Buy Sencha, 100 g').click();
    await shows('order-facts', '¥1,500');
    await shows('other-orders', 'Numbered teapot');
    await eventually('the first long poll is aborted', () => first.failure());
    assertNoErrors(/^Failed to load resource: .* 409 .*\/v1\/orders\)$/);
  });

  it('shows a QR code that leads to the payment, in Chinese, with markup as text', async () => {
    await putOnSale(150, { title: MARKUP });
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

  it('sends a crowd that sells the sale out, shows it in the console, and starts afresh', async () => {
    await putOnSale(30, { title: 'Paper lantern' });
    const before = await readSale();
    const page = await visit();
    await page.getByLabel('Buyers').fill('45');
    await button('Send the crowd').click();
    await shows('crowd-state', 'The crowd has left');
    await assertLooksRight('shop-crowd');

    const counts = (await page.locator('#tally dd').allTextContents()).map(Number);
    const [arrived, paid, cancelled, walkedAway, refused, unanswered] = counts;
    assert.deepEqual([arrived, paid + cancelled + walkedAway + refused, unanswered], [45, 45, 0]);
    assert.ok(paid > 0 && cancelled > 0 && refused > 0, String(counts));
    await eventually('the stock agrees with the tally', async () => {
      const { sold, reserved } = await readSale();
      return sold === before.sold + paid && reserved === before.reserved + walkedAway;
    });

    const [live] = await Promise.all([page.context().waitForEvent('page'), page.locator('#console').click()]);
    await live.getByLabel('Staff token').fill(stack.status.admin_token);
    await live.keyboard.press('Enter');
    await live.getByRole('img', { name: /^Orders over time, peaking at [1-9]/ }).waitFor();
    await live.locator('.legend').getByText('Sold out').waitFor();
    await live.close();

    await button('Send the crowd').click();
    await shows('crowd-state', 'waiting for the sale to start');
    assert.equal((await readSale()).available, 150);
    await button('Stop the crowd').click();
    await shows('crowd-state', 'The crowd has left');
    assert.equal(await page.locator('#tally dd').first().textContent(), '0');
    assertNoErrors(/^Failed to load resource: .* 409 .*\/v1\/orders\)$/);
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
    assert.deepEqual([sale.available, sale.sold], [150, undefined]);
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
      sale_sku: 'lantern',
      sale_units: 150,
      console_url: `${stack.status.admin_url}/console/`,
    });
  });
});
