// Signs the visitor in, and puts the page's parts together. Each part draws itself from its own state.
import { describeShop, quoteBasket, randomName, signInAs, startSale } from './back-end.js';
import { Basket } from './basket.js';
import { Checkout } from './checkout.js';
import { CrowdPanel } from './crowd-panel.js';
import { byId, setText } from './dom.js';
import { explain, switchLanguage, text, translatePage } from './language.js';
import { Orderly } from './orderly.js';
import { Shelf } from './shelf.js';

const VISITOR = 'shop.visitor';
const DRAW_EVERY_MS = 200;

// Like the idempotency key, the name belongs to this tab and outlives a reload.
const name = sessionStorage.getItem(VISITOR) ?? randomName();
sessionStorage.setItem(VISITOR, name);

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
  const shelf = new Shelf(orderly, shop, checkout, basket, async () => startSale(await getToken()));
  const crowd = new CrowdPanel(shop, shelf);
  await shelf.open();

  const draw = () => {
    for (const part of [shelf, basket, checkout, crowd]) part.draw();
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
translatePage();
drawFrame();
open().catch((error) => setText(byId('loading'), `${explain(error)} ${text().reload}`));
