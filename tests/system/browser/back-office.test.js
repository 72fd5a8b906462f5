// The console's jobs beside selling: in English at a desk and in Chinese on a phone, with every button double-clicked.
import assert from 'node:assert/strict';
import { after, afterEach, before, describe, it } from 'node:test';
import { en } from '../../../web/console/words/en.js';
import { zh } from '../../../web/console/words/zh.js';
import { checkedCall } from '../../support/document.js';
import { Receiver } from '../../support/receiver.js';
import { Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';
import { assertAccessible, assertFitsWidth, DESKTOP, openPage, PHONE, screenshot, startBrowser } from './chromium.js';

const BETWEEN_CLICKS_MS = 150;
const stack = new Stack();
const shop = new Shop(stack, checkedCall);
let browser;

describe('the back office', () => {
  before(() => Promise.all([startBrowser().then((it) => (browser = it)), stack.start({ ORDERLY_BUYER_RATE: '0' })]));
  after(async () => {
    await browser?.close();
    await stack.stop();
  });
  describe('in English at a desk', () => jobs(en, DESKTOP));
  describe('in Chinese on a phone', () => jobs(zh, PHONE));
});

function jobs(words, viewport) {
  const sku = `mug-${words.tag}`;
  const buyer = `ada-${words.tag}`;
  let page, errors, order;

  const visit = (address) => page.goto(`${stack.status.admin_url}/console/#/${address}`);
  const button = (name) => page.locator('main').getByRole('button', { name, exact: true }).first();
  const sees = (text, within = page) => within.getByText(text).first().waitFor();
  const dialog = () => page.getByRole('dialog').last();
  const confirm = () => doubleClick(dialog().locator('button.primary'));

  async function doubleClick(target) {
    await target.hover();
    for (const clickCount of [1, 2]) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      if (clickCount === 1) await page.waitForTimeout(BETWEEN_CLICKS_MS);
    }
  }

  async function fillIn(values, within = dialog()) {
    for (const [label, value] of Object.entries(values)) await within.getByLabel(label, { exact: true }).fill(value);
  }

  async function act(trigger, values, { done }) {
    await doubleClick(button(trigger));
    await fillIn(values);
    await confirm();
    await sees(done, page.locator('#toast'));
  }

  async function copy(label) {
    const secret = await dialog().getByLabel(label).inputValue();
    await confirm();
    await dialog().waitFor({ state: 'detached' });
    return secret;
  }

  async function inspect(name) {
    await page.locator('.loading').first().waitFor({ state: 'detached' });
    await assertAccessible(page);
    await assertFitsWidth(page);
    await screenshot(page, `${name}-${words.tag}`);
  }

  async function expectRefusal(status) {
    await eventually('the refusal is logged', () => errors.length);
    for (const error of errors.splice(0)) assert.match(error, new RegExp(`status of ${status}`));
  }

  before(async () => {
    ({ page, errors } = await openPage(browser, { viewport, locale: words.tag, timezoneId: 'Asia/Shanghai' }));
    await page.goto(`${stack.status.admin_url}/console/#token=${stack.status.admin_token}`);
    await sees(words.nav.reports);
  });
  afterEach(() => assert.deepEqual(errors.splice(0), []));
  after(() => page.context().close());

  it('previews a product export, names its faults, and imports it', async () => {
    const text = words.import;
    async function preview(price) {
      const rows = [
        'Handle,Title,Variant SKU,Variant Price,Variant Inventory Qty',
        `mug,Mug 杯,${sku},${price},70`,
        'mug,,,,',
      ];
      const file = { name: 'products.csv', mimeType: 'text/csv', buffer: Buffer.from(rows.join('\r\n')) };
      await page.getByLabel(text.file).setInputFiles(file);
      await doubleClick(button(text.preview));
    }
    await visit('stock');
    await doubleClick(button(text.title));
    await page.getByLabel(text.currency).fill('EUR');
    await preview('much');
    await sees(text.hasFaults);
    await sees(/Row 2/);
    await preview('12.50');
    await sees(text.summary(1, 0, 0, 1));
    await inspect('import');
    await shop.staff(`GET /skus/${sku}`, undefined, 404);
    await act(text.apply.label, {}, text.apply);
    const { price, available } = await shop.staff(`GET /skus/${sku}`);
    assert.deepEqual([price, available], [1250, 70]);
  });

  it('creates a webhook, shows a refusal beside its field, and tests, replays, rotates, pauses and deletes it', async (t) => {
    const text = words.webhooks;
    const receiver = await new Receiver().start();
    t.after(() => receiver.stop());
    await visit('webhooks');
    await doubleClick(button(text.create.short));
    await fillIn({ [text.url]: 'not a URL' });
    await confirm();
    await sees(words.problems.invalid_request, dialog().locator('.field', { has: page.locator('[name=url]') }));
    await expectRefusal(422);
    await inspect('refusal');
    await fillIn({ [text.url]: receiver.url });
    await confirm();
    receiver.secret = await copy(text.secret);
    assert.equal((await shop.staff('GET /webhooks')).data.length, 1);
    await page.getByRole('link', { name: receiver.url }).click();
    await act(text.test.label, {}, text.test);
    await sees(text.deliveryStates.delivered, page.getByRole('table'));
    await doubleClick(page.getByRole('button', { name: text.resend.label }));
    await confirm();
    await eventually('it comes again', () => receiver.events.length === 2);
    await act(text.rotate.label, {}, text.rotate);
    assert.notEqual(await copy(text.secret), receiver.secret);
    await act(text.pause.label, {}, text.pause);
    await sees(text.states.paused);
    await inspect('webhook');
    await act(text.remove.label, {}, text.remove);
    await sees(text.none);
    for (const error of errors.splice(0)) assert.match(error, /status of 404/); // of a refresh that was on its way
  });

  it('corrects an address and a tracking number, and finds the order by it', async () => {
    const text = words.corrections;
    const shipping_address = { name: 'Ada', line1: 'Mill Lane 1', city: 'Leeds', country: 'GB' };
    order = await shop.pay(await shop.place(buyer, { [sku]: 2 }, { shipping_address }));
    await visit(`orders/${order.id}`);
    await act(text.address.short, { [text.parts.city]: 'York', [words.reason]: 'Moved' }, text.address);
    assert.equal((await shop.read(order)).shipping_address.city, 'York');
    await shop.ship(order);
    const number = { [words.orderActions.trackingNumber]: `B-${words.tag}` };
    await act(`${text.parcel.short}: A1`, { ...number, [words.reason]: 'Mistyped' }, text.parcel);
    await sees(`Post B-${words.tag}`);
    await inspect('corrected');
    await eventually(
      'it is indexed',
      async () => (await shop.staff(`GET /orders?tracking_number=B-${words.tag}`)).data.length,
    );
    for (const filter of [number, { [words.orders.reference]: order.payments[0].id }]) {
      await visit('orders');
      await fillIn(filter, page);
      await doubleClick(button(words.search));
      await sees(words.orders.clear);
      await sees(order.id);
      assert.equal(await page.locator('tbody tr').count(), 1);
    }
  });

  it('saves a count, and shows the sales', async () => {
    await visit(`stock/${sku}`);
    await act(words.stock.count.short, { [words.stock.onHand]: '60', [words.reason]: 'Yearly' }, words.stock.count);
    await eventually('it is counted', async () => (await shop.staff(`GET /skus/${sku}`)).available === 60);
    await visit('reports');
    await sees('€25.00', page.getByRole('row', { name: sku }));
    assert.equal(await page.locator('.plot').count(), 2);
    await inspect('reports');
  });

  it('comes back to its place in a list, also after a reload', async () => {
    await Promise.all(Array.from({ length: 30 }, () => shop.place(`many-${words.tag}`, { [sku]: 1 })));
    await visit(`orders?buyer=many-${words.tag}`);
    await button(words.older).click();
    await sees(words.page(2));
    await inspect('orders');
    await page.locator('tbody a').first().click();
    await page.locator('a.back').click();
    await sees(words.page(2));
    await page.reload();
    await sees(words.page(2));
  });

  it('tells the second of two who resolve one exception, and lists it as resolved', async () => {
    const text = words.attention;
    await shop.staff(`PUT /skus/${sku}/stock`, { on_hand: 1 });
    await visit('attention');
    await doubleClick(button(`${text.resolve.label}: ${text.kinds.stock_shortfall}`));
    const [{ id }] = (await shop.staff('GET /exceptions?status=open')).data;
    shop.tokens.colleague = await stack.staffToken(`colleague-${words.tag}`, ['operate']);
    const body = { resolution: `Found them ${words.tag}` };
    await shop.send({ as: 'colleague', route: `POST /admin/v1/exceptions/${id}/resolve`, body });
    await fillIn({ [text.resolution]: 'Too late' });
    await confirm();
    await sees(text.resolvedAlready);
    await expectRefusal(409);
    await visit('attention?status=resolved');
    await sees(`Found them ${words.tag}`);
    await inspect('resolved');
  });

  it('erases a buyer, makes and revokes a token that expires, and shows it all in the audit log', async () => {
    const text = words.staff;
    await visit(`orders/${order.id}`);
    await act(words.corrections.erase.label, { [words.reason]: 'At her request' }, words.corrections.erase);
    assert.equal((await shop.read(order)).shipping_address, null);
    await visit('staff');
    const name = `temp-${words.tag}`.toLowerCase();
    await act(text.create.short, { [text.name]: name, [text.expires]: '2099-01-01T08:00' }, text.create);
    shop.tokens.temp = await copy(words.signIn.token);
    const reading = { as: 'temp', route: 'GET /admin/v1/skus' };
    await shop.send(reading);
    const listed = (await shop.staff('GET /tokens')).data.find((token) => token.name === name);
    assert.equal(Date.parse(listed.expires_at), Date.UTC(2099, 0, 1));
    await act(`${text.revoke.label}: ${name}`, { [words.reason]: 'Has left' }, text.revoke);
    await shop.refusal(reading, 401, 'unauthenticated');
    for (const reason of ['At her request', 'Has left']) await sees(reason);
    await inspect('staff');
  });
}
