// web/client/orderly.js against a real stack, with the default rate limit and room for one waiting request.
import assert from 'node:assert/strict';
import { webcrypto } from 'node:crypto';
import { after, before, describe, it } from 'node:test';
import { NoAnswer, Orderly, Refusal } from '../../../web/client/orderly.js';
import { checkedCall, checkedFetch } from '../../support/document.js';
import { Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';

globalThis.crypto ??= webcrypto; // Node 18 lacks the global

const ORIGIN = 'https://shop.example';
const one = (sku) => ({ lines: [{ sku, quantity: 1 }] });

describe('the browser example', () => {
  const stack = new Stack();
  const shop = new Shop(stack, checkedCall);
  const undocumented = [];

  before(async () => {
    await stack.start({ ORDERLY_ALLOWED_ORIGINS: ORIGIN, ORDERLY_MAX_WAITING: '1' });
    await shop.stock('kettle', 1000);
  });
  after(() => stack.stop());

  /** A browser tab. Its storage outlives each `load` of the page, and `network` may lose or change what passes. */
  function openTab(buyer) {
    const items = new Map();
    const storage = {
      getItem: (k) => items.get(k),
      setItem: (k, v) => items.set(k, v),
      removeItem: (k) => items.delete(k),
    };
    const calls = [];
    async function send(url, init) {
      const call = { sentAt: performance.now(), headers: init.headers };
      calls.push(call);
      call.response = await checkedFetch(url, init).catch((error) => {
        undocumented.push(error); // the module would take it for a lost answer
        throw error;
      });
      return call.response;
    }
    return {
      calls,
      saw: (status) => calls.some(({ response }) => response?.status === status),
      orders: async () => (await shop.staff(`GET /orders?buyer=${buyer}`)).data,
      load: ({ network = (pass) => pass(), ...options } = {}) =>
        new Orderly({
          baseUrl: stack.status.gateways[0],
          getToken: () => stack.buyerToken(buyer),
          fetch: (url, init) => network((headers) => send(url, { ...init, headers: { ...init.headers, ...headers } })),
          storage,
          ...options,
        }),
    };
  }

  const loseAnswer = (pass) => pass().then(() => Promise.reject(new TypeError('Failed to fetch')));

  it('makes one order of a double click, and another of a later click', async () => {
    const tab = openTab('ada');
    const page = tab.load();
    const [first, second] = await Promise.all([page.placeOrder(one('kettle')), page.placeOrder(one('kettle'))]);
    assert.equal(first.id, second.id);
    assert.equal(page.unfinishedRequest(), null);
    assert.equal((await page.placeOrder(one('kettle'))).id, first.id, 'the second click came after the answer');
    await eventually(
      'a later click is an order of its own',
      async () => (await page.placeOrder(one('kettle'))).id !== first.id,
    );
    assert.equal((await tab.orders()).length, 2);
  });

  it('tells of no refusal while a try whose answer was lost may still become an order', async () => {
    await shop.stock('last-one', 1);
    const rival = await openTab('ivy').load().placeOrder(one('last-one'));
    const tab = openTab('jo');
    let delayed;
    const mishaps = [
      (pass) => {
        delayed = pass;
        throw new TypeError('Failed to fetch');
      },
    ];
    const placing = tab.load({ network: (pass) => mishaps.shift()?.(pass) ?? pass() }).placeOrder(one('last-one'));
    await eventually('the repeat is refused', () => tab.saw(409));
    await openTab('ivy').load().cancelOrder(rival.id);
    await eventually('the first try arrives, and gets the unit', async () => (await delayed()).status === 201);
    assert.deepEqual([await placing], await tab.orders());

    const unlucky = openTab('kim');
    const losses = [loseAnswer];
    const page = unlucky.load({ network: (pass) => losses.shift()?.(pass) ?? pass(), placeDeadlineMs: 500 });
    await assert.rejects(page.placeOrder(one('last-one')), Refusal);
  });

  it("makes one order when answers are lost or replaced by a proxy's", async () => {
    const tab = openTab('bob');
    const mishaps = [loseAnswer, (pass) => pass().then(() => new Response('<h1>Bad Gateway</h1>', { status: 502 }))];
    const order = await tab.load({ network: (pass) => mishaps.shift()?.(pass) ?? pass() }).placeOrder(one('kettle'));
    assert.deepEqual([mishaps, await tab.orders()], [[], [order]]);
  });

  it('finds the same order after a reload', async () => {
    const tab = openTab('cleo');
    await assert.rejects(tab.load({ network: loseAnswer, patienceMs: 0 }).placeOrder(one('kettle')), NoAnswer);
    const reloaded = tab.load();
    const order = await reloaded.placeOrder(reloaded.unfinishedRequest());
    assert.deepEqual(await tab.orders(), [order]);
    assert.equal(reloaded.unfinishedRequest(), null);
  });

  it('asks again for a token that did not come, but not for one that was refused', async () => {
    const tab = openTab('hana');
    const failures = [new NoAnswer(), new RangeError('signed out')];
    const page = tab.load({ getToken: () => Promise.reject(failures.shift()) });
    await assert.rejects(page.listOrders(), RangeError);
    assert.deepEqual(tab.calls, []);
  });

  it('follows a 202 to an order or a refusal, and does not resume a refusal', async () => {
    const network = (pass) => pass({ Prefer: 'respond-async' });
    const page = openTab('dev').load({ network });
    const estimates = [];
    const { placing } = await stack.whileFrozen('inventory', async () => {
      const placing = page.placeOrder(one('kettle'), (expectedAt) => estimates.push(expectedAt));
      await eventually('a poll is answered with 202 too', () => estimates.length >= 2);
      return { placing };
    });
    assert.equal((await placing).status, 'pending_payment');
    assert.ok(estimates[0].getTime() > 0);
    await assert.rejects(
      page.placeOrder(one('teapot')),
      (it) => it instanceof Refusal && it.problem.code === 'unknown_sku',
    );
    assert.equal(page.unfinishedRequest(), null);
  });

  it('waits as long as a 429 asks, then repeats the key', async () => {
    const tab = openTab('eve');
    const page = tab.load({ doubleClickMs: 0 });
    await eventually('the buyer is over the rate', async () => (await page.placeOrder(one('kettle'))) && tab.saw(429));
    const [limited, repeat] = tab.calls.slice(tab.calls.findIndex(({ response }) => response.status === 429));
    assert.ok(repeat.sentAt - limited.sentAt >= 1000 * limited.response.headers.get('Retry-After'));
    assert.equal(repeat.headers['Idempotency-Key'], limited.headers['Idempotency-Key']);
  });

  it('returns from the provider unpaid, pays again, and waits through a 304 and a 503', async () => {
    const tab = openTab('finn');
    const { id } = await tab.load().placeOrder(one('kettle'));
    const returnUrl = `${ORIGIN}/thanks?order=${id}`;
    const declined = await tab.load().startPayment(id, 'sandbox', returnUrl);
    const body = new URLSearchParams({ outcome: 'failed' });
    const back = await fetch(declined.pay_url, { method: 'POST', body, redirect: 'manual' });
    assert.equal(back.headers.get('Location'), returnUrl);
    assert.equal((await tab.load().waitForPayment(id)).status, 'pending_payment');

    const { pay_url } = await tab.load().startPayment(id, 'sandbox', returnUrl);
    const network = (pass) => pass({ Prefer: 'wait=1' });
    const waits = [tab.load({ network }).waitForPayment(id), tab.load({ network }).waitForPayment(id)];
    await eventually('one wait has run out, and one has found no room', () => tab.saw(304) && tab.saw(503));
    await shop.payAtSandbox({ pay_url });
    for (const order of await Promise.all(waits)) assert.equal(order.status, 'paid');
  });

  it('is allowed by CORS to send and read the headers that it uses', async () => {
    const tab = openTab('gus');
    const page = tab.load();
    const { id } = await page.placeOrder(one('kettle'));
    const sent = [...Object.keys(tab.calls[0].headers), 'If-None-Match', 'Prefer'];
    const ask = (method, Origin) =>
      fetch(`${stack.status.gateways[0]}/v1/orders/${id}`, { method, headers: { Origin } });

    const allowed = (await ask('OPTIONS', ORIGIN)).headers.get('Access-Control-Allow-Headers').split(', ');
    for (const name of sent) assert.ok(allowed.includes(name), name);
    const exposed = (await ask('GET', ORIGIN)).headers.get('Access-Control-Expose-Headers').split(', ');
    for (const name of ['ETag', 'Location', 'Retry-After']) assert.ok(exposed.includes(name), name);
    assert.equal((await ask('OPTIONS', 'https://other.example')).headers.get('Access-Control-Allow-Origin'), null);
  });

  it('has met only documented responses', () => assert.deepEqual(undocumented, []));
});
