// WeChat Pay's API v3. All signing, verifying and encrypting is done by wechatpay-axios-plugin.
import assert from 'node:assert/strict';
import { createHash, randomUUID } from 'node:crypto';
import wechatpay from 'wechatpay-axios-plugin';
import { chinaTime, Double, sum, unixNow } from './double.js';
import { keysOf, serverIdentity } from './keys.js';
import { wechatBill } from './wechat_bill.js';

const { Aes, Formatter, Rsa } = wechatpay;
const APP_ID = 'wx0000000000000001';
const MERCHANT_ID = '1900000001';
const SERIAL = '3775B6A45ACD588826D15E583A95F5DD12345678';

export const failure = (status, code) => [status, { code, message: '失败' }];

export class WechatDouble extends Double {
  name = 'wechat';
  action = 'qr';
  methods = ['qr', 'mobile_web', 'in_app', 'app'];
  /** Platform certificates, in PEM. */
  certificates = [];
  signer = { serial: 'PUB_KEY_ID_0119000000012026', keys: keysOf('provider') };
  apiKey = Formatter.nonce(32);
  trades = new Map();
  refunds = new Map();
  movements = [];
  #nonces = new Set();

  get settings() {
    return {
      ORDERLY_WECHAT_APP_ID: APP_ID,
      ORDERLY_WECHAT_MERCHANT_ID: MERCHANT_ID,
      ORDERLY_WECHAT_PRIVATE_KEY: keysOf('merchant').privateKey,
      ORDERLY_WECHAT_CERT_SERIAL: SERIAL,
      ORDERLY_WECHAT_API_V3_KEY: this.apiKey,
      ORDERLY_WECHAT_PUBLIC_KEY: this.signer.keys.publicKey,
      ORDERLY_WECHAT_PUBLIC_KEY_ID: this.signer.serial,
      ORDERLY_WECHAT_API_URL: this.url,
      ORDERLY_PROVIDER_CA_FILE: serverIdentity().caFile,
    };
  }

  isAcknowledgement = ({ status }) => status === 200 || status === 204;

  route(request) {
    const [operation, id, work] = this.#find(request);
    // A script may give another answer, or change how the real one is signed.
    const perform = ({ answer, ...options } = {}) => {
      if (!this.#isFromMerchant(request)) return { status: 401, body: JSON.stringify(failure(401, 'SIGN_ERROR')[1]) };
      const [status, content] = answer ?? work();
      if (Buffer.isBuffer(content)) return { status, body: content };
      const body = content ? JSON.stringify(content) : '';
      return { status, headers: this.#sign(body, options), body };
    };
    return { operation, id, perform };
  }

  #isFromMerchant({ method, target, headers, body }) {
    const given = Object.fromEntries([...headers.authorization.matchAll(/(\w+)="([^"]*)"/g)].map((it) => it.slice(1)));
    const { mchid, nonce_str, timestamp, serial_no, signature } = given;
    assert.match(headers.authorization, /^WECHATPAY2-SHA256-RSA2048 /);
    assert.deepEqual([headers.accept, headers['content-type']], ['application/json', 'application/json']);
    assert.ok(headers['user-agent'] && Math.abs(timestamp - unixNow()) < 300);
    assert.ok(nonce_str.length === 32 && !this.#nonces.has(nonce_str), 'each request needs a fresh nonce');
    this.#nonces.add(nonce_str);
    const message = Formatter.request(method, target, timestamp, nonce_str, body);
    return (
      mchid === MERCHANT_ID && serial_no === SERIAL && Rsa.verify(message, signature, keysOf('merchant').publicKey)
    );
  }

  #sign(body, { signer = this.signer, age = 0, isProbe = false, isUnsigned = false } = {}) {
    if (isUnsigned) return {};
    const [timestamp, nonce] = [String(unixNow() - age), Formatter.nonce()];
    const signature = Rsa.sign(Formatter.response(timestamp, nonce, body), signer.keys.privateKey);
    return {
      'Wechatpay-Serial': signer.serial,
      'Wechatpay-Timestamp': timestamp,
      'Wechatpay-Nonce': nonce,
      'Wechatpay-Signature': isProbe ? `WECHATPAY/SIGNTEST/${signature.slice(19)}` : signature,
    };
  }

  #find({ method, url, body }) {
    const content = body ? JSON.parse(body) : Object.fromEntries(url.searchParams);
    const id = url.pathname.match(/\/(?:out-trade-no|refunds)\/(\w+)/)?.[1];
    const routes = {
      ...Object.fromEntries(
        ['native', 'h5', 'jsapi', 'app'].map((way) => [
          `POST /v3/pay/transactions/${way}`,
          ['create', content.out_trade_no, () => this.#create(way, content)],
        ]),
      ),
      'GET /v3/certificates': ['certificates', '', () => this.#listCertificates()],
      'GET /v3/pay/transactions/out-trade-no/ID': ['query', id, () => this.#query(id, content)],
      'POST /v3/pay/transactions/out-trade-no/ID/close': ['close', id, () => this.#close(id, content)],
      'POST /v3/refund/domestic/refunds': ['refund', content.out_refund_no, () => this.#refund(content)],
      'GET /v3/refund/domestic/refunds/ID': ['query refund', id, () => this.#queryRefund(id)],
      'GET /v3/bill/tradebill': ['bill', 'bill', () => this.#offerBill(content)],
      'GET /v3/billdownload/file': ['download', 'bill', () => [200, this.#bill(content.token)]],
    };
    const route = `${method} ${id ? url.pathname.replace(id, 'ID') : url.pathname}`;
    return routes[route] ?? assert.fail(`no route ${route}`);
  }

  #listCertificates() {
    const [nonce, associated_data] = [Formatter.nonce(12), 'certificate'];
    const seal = (pem) => ({
      nonce,
      associated_data,
      ciphertext: Aes.AesGcm.encrypt(pem, this.apiKey, nonce, associated_data),
    });
    return [200, { data: this.certificates.map((pem) => ({ encrypt_certificate: seal(pem) })) }];
  }

  #create(way, content) {
    assert.equal(Boolean(content.payer?.openid), way === 'jsapi');
    assert.deepEqual(
      content.scene_info,
      way === 'h5' ? { payer_client_ip: '127.0.0.1', h5_info: { type: 'Wap' } } : undefined,
    );
    const { out_trade_no, appid, mchid, amount, description, time_expire, notify_url } = content;
    assert.deepEqual([appid, mchid, amount.currency], [APP_ID, MERCHANT_ID, 'CNY']);
    assert.match(out_trade_no, /^\w{6,32}$/);
    assert.match(time_expire, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+08:00$/);
    assert.ok(description && Buffer.byteLength(description) <= 127 && !notify_url.includes('?'));
    const trade = this.trades.get(out_trade_no) ?? { ...content, created: content, trade_state: 'NOTPAY' };
    assert.deepEqual(content, trade.created, 'a repeat must not differ');
    if (trade.trade_state !== 'NOTPAY') return failure(403, 'OUT_TRADE_NO_USED');
    trade.code_url = `weixin://wxpay/bizpayurl?pr=${Formatter.nonce(9)}`; // which kills the one before
    this.trades.set(out_trade_no, trade);
    trade.prepay_id = `wx${Formatter.nonce(20)}`;
    const h5_url = `${this.url}/checkmweb?prepay_id=${trade.prepay_id}`;
    return [200, { native: { code_url: trade.code_url }, h5: { h5_url } }[way] ?? { prepay_id: trade.prepay_id }];
  }

  #describe({ appid, mchid, out_trade_no, trade_state, transaction_id, amount }) {
    const paid = transaction_id && { transaction_id, amount: { ...amount, payer_total: amount.total - 1 } }; // a coupon
    return { appid, mchid, out_trade_no, trade_state, ...paid };
  }

  #query(id, { mchid }) {
    assert.equal(mchid, MERCHANT_ID);
    return this.trades.has(id) ? [200, this.#describe(this.trades.get(id))] : failure(404, 'ORDER_NOT_EXIST');
  }

  #close(id, { mchid }) {
    assert.equal(mchid, MERCHANT_ID);
    const trade = this.trades.get(id);
    if (!trade) return failure(404, 'ORDERNOTEXIST');
    if (trade.transaction_id) return failure(400, 'ORDER_PAID');
    trade.trade_state = 'CLOSED';
    return [204];
  }

  #refundsOf(id) {
    return [...this.refunds.values()].filter((it) => it.out_trade_no.includes(id) && it.status !== 'CLOSED');
  }

  #refund({ out_trade_no, out_refund_no, amount, notify_url }) {
    const trade = this.trades.get(out_trade_no);
    assert.deepEqual([amount.total, amount.currency], [trade.amount.total, 'CNY']);
    if (!this.refunds.has(out_refund_no)) {
      const earlier = sum(
        this.#refundsOf(out_trade_no).map((it) => it.amount),
        'refund',
      );
      if (earlier + amount.refund > amount.total) return failure(400, 'INVALID_REQUEST');
      const refund_id = `5000000000202603010${String(this.refunds.size + 1).padStart(10, '0')}`;
      const refund = {
        refund_id,
        transaction_id: trade.transaction_id,
        out_refund_no,
        out_trade_no,
        amount,
        notify_url,
        status: 'PROCESSING',
      };
      this.refunds.set(out_refund_no, refund);
      this.movements.push({ trade, refund, amount: amount.refund, at: Date.now() });
      trade.trade_state = 'REFUND';
    }
    return [200, this.refunds.get(out_refund_no)];
  }

  /** Nobody asks within a minute, by when it has been paid. */
  #queryRefund(id) {
    const refund = this.refunds.get(id);
    if (refund?.status === 'PROCESSING') refund.status = 'SUCCESS';
    return refund ? [200, refund] : failure(404, 'RESOURCE_NOT_EXISTS');
  }

  #bill(date) {
    const movements = this.movements.filter(({ at }) => chinaTime(at).startsWith(date));
    return movements.length > 0 && wechatBill(movements);
  }

  #offerBill({ bill_date, bill_type }) {
    assert.equal(bill_type, 'ALL');
    const bill = this.#bill(bill_date);
    if (!bill) return failure(400, 'NO_STATEMENT_EXIST');
    const download_url = `${this.url}/v3/billdownload/file?token=${bill_date}`;
    return [200, { hash_type: 'SHA1', hash_value: createHash('sha1').update(bill).digest('hex'), download_url }];
  }

  event(url, event_type, content, { apiKey = this.apiKey, associated_data = 'transaction', ...options } = {}) {
    const nonce = Formatter.nonce(12);
    const ciphertext = Aes.AesGcm.encrypt(JSON.stringify(content), apiKey, nonce, associated_data);
    const resource = { algorithm: 'AEAD_AES_256_GCM', ciphertext, nonce, associated_data };
    const body = JSON.stringify({ id: randomUUID(), create_time: new Date().toISOString(), event_type, resource });
    return { url, headers: this.#sign(body, options), body };
  }

  /** What WeChat reads of the means to pay. It verifies an invocation. */
  #openedBy({ method, pay_url, parameters: given }) {
    if (!given) return method === 'qr' ? pay_url : new URL(pay_url).searchParams.get('prepay_id');
    const [signed, signature] =
      method === 'app'
        ? [[given.appid, given.timestamp, given.noncestr, given.prepayid], given.sign]
        : [[given.appId, given.timeStamp, given.nonceStr, given.package], given.paySign];
    assert.ok(Rsa.verify(Formatter.joinedByLineFeed(...signed), signature, keysOf('merchant').publicKey));
    return signed[3].replace('prepay_id=', '');
  }

  refundInDashboard({ id }, refund) {
    const { amount, notify_url } = this.trades.get(id);
    this.#refund({ out_trade_no: id, out_refund_no: `D-${id}`, amount: { ...amount, refund }, notify_url });
    return this.endRefund(`D-${id}`, 'SUCCESS');
  }

  async visit() {}

  async pay(payment, { callbacks = 1, ...options } = {}) {
    const trade = [...this.trades.values()].find(({ code_url, prepay_id }) =>
      [code_url, prepay_id].includes(this.#openedBy(payment)),
    );
    if (trade?.trade_state !== 'NOTPAY') return false;
    trade.trade_state = 'SUCCESS';
    trade.transaction_id = `420000000020260301${String(this.movements.length + 1).padStart(10, '0')}`;
    this.movements.push({ trade, amount: trade.amount.total, at: Date.now() });
    await this.notify(this.event(trade.notify_url, 'TRANSACTION.SUCCESS', this.#describe(trade), options), callbacks);
    return true;
  }

  endRefund(id, refund_status) {
    const { notify_url, status: _, ...refund } = Object.assign(this.refunds.get(id), { status: refund_status });
    const content = { ...refund, mchid: MERCHANT_ID, refund_status };
    return this.notify(this.event(notify_url, `REFUND.${refund_status}`, content, { associated_data: 'refund' }));
  }

  totals(order) {
    const trades = [...this.trades.values()].filter(({ out_trade_no }) => out_trade_no.includes(order.id));
    return {
      payable: trades.filter(({ trade_state }) => trade_state === 'NOTPAY').length,
      charged: sum(
        trades.filter((it) => it.transaction_id).map((it) => it.amount),
        'total',
      ),
      refunded: sum(
        this.#refundsOf(order.id).map((it) => it.amount),
        'refund',
      ),
    };
  }

  claimOfPayment({ id, amount }, { isForged, isForAnotherMerchant, appid = APP_ID, ...options } = {}) {
    const trade = { ...this.trades.get(id), appid, trade_state: 'SUCCESS', transaction_id: `claimed_${id}` };
    trade.amount = { total: amount, currency: 'CNY' };
    if (isForged) options.signer = { ...this.signer, keys: keysOf('merchant') };
    if (isForAnotherMerchant) trade.mchid = '1900000002';
    return this.event(trade.notify_url, 'TRANSACTION.SUCCESS', this.#describe(trade), options);
  }
}
