// Signs in, draws the frame, and shows the view that the address names.
import { readAddress, rememberPlace } from './lib/address.js';
import { call, Problem, TOKEN_REFUSED } from './lib/api.js';
import { h, patch } from './lib/dom.js';
import { words } from './lib/language.js';
import { repeat } from './lib/loading.js';
import { countWaiting } from './lib/queues.js';
import { beginSession, endSession, storedToken } from './lib/session.js';
import { empty, heading, loading } from './lib/widgets.js';
import { attentionView } from './views/attention.js';
import { links, topBar } from './views/frame.js';
import { importView } from './views/import.js';
import { liveView } from './views/live.js';
import { orderView } from './views/order.js';
import { ordersView } from './views/orders.js';
import { reportsView } from './views/reports.js';
import { salesView, saleView } from './views/sales.js';
import { signInView } from './views/sign-in.js';
import { skuView } from './views/sku.js';
import { staffView } from './views/staff.js';
import { stockView } from './views/stock.js';
import { webhooksView, webhookView } from './views/webhooks.js';

/**
 * @typedef {{id: string, query: URLSearchParams, signal: AbortSignal}} Visit The signal tells that it is over.
 * @typedef {(visit: Visit) => import('./lib/dom.js').Child[]} View
 */

const COUNT_EVERY_MS = 10_000;

/** @type {Map<string, View>} */
const VIEWS = new Map([
  ['live', liveView],
  ['orders', ordersView],
  ['orders/', orderView],
  ['sales', salesView],
  ['sales/', saleView],
  ['stock', stockView],
  ['stock/', skuView],
  ['import', importView],
  ['attention', attentionView],
  ['reports', reportsView],
  ['webhooks', webhooksView],
  ['webhooks/', webhookView],
  ['staff', staffView],
]);

const app = /** @type {HTMLElement} */ (document.getElementById('app'));
let session = new AbortController();

/** @param {import('./lib/types.js').Deployment} deployment */
function showConsole(deployment) {
  const { signal } = session;
  const nav = h('nav', { 'aria-label': words.sections });
  const main = h('main', { tabindex: -1 });
  const skip = h('button', { class: 'skip', onclick: () => main.focus() }, words.skipToContent);
  let visit = new AbortController();

  function showView() {
    const { section, id, query } = readAddress();
    const view =
      VIEWS.get(id ? `${section}/` : section) ?? (() => [heading(words.noSuchPage), empty(words.useTheLinks)]);
    rememberPlace();
    visit.abort();
    visit = new AbortController();
    document.querySelector('dialog')?.close();
    document.title = [id, words.nav[/** @type {'live'} */ (section)], 'Orderly'].filter(Boolean).join(' · ');
    patch(nav, links(section));
    main.replaceChildren(h('div', { class: 'view' }, view({ id, query, signal: visit.signal })));
  }

  function onNavigation() {
    showView();
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }

  app.replaceChildren(topBar(skip, nav, { deployment, signOut: () => showSignIn() }), main);
  showView();
  addEventListener('hashchange', onNavigation, { signal });
  addEventListener(TOKEN_REFUSED, () => showSignIn(new Problem({ code: 'unauthenticated' })), { signal });
  signal.addEventListener('abort', () => visit.abort());
  repeat(() => countWaiting().then(() => patch(nav, links(readAddress().section))), {
    signal,
    everyMs: COUNT_EVERY_MS,
  });
}

/** @param {string} token */
async function signIn(token) {
  if (!/^[!-~]+$/.test(token)) throw new Problem({ code: 'unauthenticated' }); // no header could carry it
  const deployment = await call('GET', 'deployment', { token });
  beginSession(token, deployment);
  showConsole(deployment);
}

/** @param {unknown} [error] @param {string} [token] To try again with. */
function showSignIn(error, token) {
  session.abort();
  session = new AbortController();
  endSession();
  document.querySelector('dialog')?.close();
  document.title = `${words.signIn.title} · Orderly`;
  app.replaceChildren(topBar(), signInView({ signIn, error, token }));
  app.querySelector('input')?.focus();
}

/** A link can carry a token as #token=…, which browsers do not send to any server. */
const tokenInAddress = () => new URLSearchParams(location.hash.slice(1)).get('token');

function takeTokenFromAddress() {
  const token = tokenInAddress();
  if (token) history.replaceState(null, '', '#/live');
  return token;
}

let wasOnControl = false;

/** The second click of a double click would land on whatever the first one has brought up. @param {MouseEvent} event */
function dropRepeatedClick(event) {
  if (event.detail < 2)
    wasOnControl = Boolean(/** @type {Element} */ (event.target).closest('a, button:not(.pager *)'));
  if (event.detail < 2 || !wasOnControl) return;
  event.preventDefault();
  event.stopPropagation();
}

document.documentElement.lang = words.tag;
addEventListener('mousedown', dropRepeatedClick, { capture: true });
addEventListener('click', dropRepeatedClick, { capture: true });
addEventListener('hashchange', () => tokenInAddress() && location.reload()); // pasted into a tab that is open
const token = takeTokenFromAddress() ?? storedToken();
if (token) {
  app.replaceChildren(h('main', {}, loading()));
  signIn(token).catch((error) => showSignIn(error, error.code === 'unauthenticated' ? '' : token));
} else {
  showSignIn();
}
