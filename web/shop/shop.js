// Signs the visitor in, and puts the page's parts together. Each part draws itself from its own state.
import { describeShop, quoteBasket, randomName, signInAs, startSale } from './back-end.js';
import { Basket } from './basket.js';
import { Checkout } from './checkout.js';
import { CrowdPanel } from './crowd-panel.js';
import { byId, ignoreDoubleTaps, setText } from './dom.js';
import { Drop } from './drop.js';
import { explain, switchLanguage, text, translatePage } from './language.js';
import { Orderly } from './orderly.js';
import { Shelf } from './shelf.js';

const VISITOR = 'shop.visitor';
const DRAW_EVERY_MS = 200;

// As with a log-in, all tabs share the name.
const name = localStorage.getItem(VISITOR) ?? randomName();
localStorage.setItem(VISITOR, name);

let isRetrying = false;
const getToken = signInAs(name);
const orderly = new Orderly({
  baseUrl: location.origin,
  getToken,
  onRetrying(isSo) {
    isRetrying = isSo;
    drawFrame();
  },
});

function drawFrame() {
  setText(byId('buyer'), text().signedInAs(name));
  setText(byId('trouble'), isRetrying ? text().retrying : '');
}

async function open() {
  const shop = await describeShop();
  const checkout = new Checkout(orderly);
  const basket = new Basket(checkout, async (contents) => quoteBasket(await getToken(), contents));
  const drop = new Drop(orderly, shop, checkout, async (hasWaitlist) => startSale(await getToken(), hasWaitlist));
  const shelf = new Shelf(orderly, drop, checkout, basket);
  const crowd = new CrowdPanel(shop, drop);
  await Promise.all([drop.open(), shelf.open()]);

  const draw = () => {
    for (const part of [drop, shelf, basket, checkout, crowd]) part.draw();
  };
  draw();
  setInterval(draw, DRAW_EVERY_MS);
  byId('loading').hidden = true;
  byId('shop').hidden = false;
  checkout.open();
}

byId('language').addEventListener('click', () => {
  switchLanguage();
  drawFrame();
});
ignoreDoubleTaps(byId('shop'));
translatePage();
drawFrame();
open().catch((error) => setText(byId('loading'), `${explain(error)} ${text().reload}`));
