// Alipay's classic gateway. Its SDK verifies what Orderly signs, and confirms what this signs.
import assert from 'node:assert/strict';
import { randomUUID, sign } from 'node:crypto';
import { AlipaySdk } from 'alipay-sdk';
import { alipayBill } from './alipay_bill.js';
import { chinaTime, Double, sum, yuan } from './double.js';
import { bare, certify, keysOf, newKeys, open, serverIdentity } from './keys.js';

const APP_ID = '2021000000000001';
const SELLER_ID = '2088000000000001';
const OPERATIONS = {
  'alipay.trade.page.pay': 'visit',
  'alipay.trade.wap.pay': 'visit',
  'alipay.trade.app.pay': 'visit',
  'alipay.trade.precreate': 'create',
  'alipay.trade.query': 'query',
  'alipay.trade.close': 'close',
  'alipay.trade.refund': 'refund',
  'alipay.trade.fastpay.refund.query': 'query refund',
  'alipay.data.dataservice.bill.downloadurl.query': 'bill',
};

const PRODUCTS = {
  'alipay.trade.page.pay': 'FAST_INSTANT_TRADE_PAY',
  'alipay.trade.wap.pay': 'QUICK_WAP_WAY',
  'alipay.trade.app.pay': 'QUICK_MSECURITY_PAY',
  'alipay.trade.precreate': 'QR_CODE_OFFLINE',
};

const success = (fields) => ({ code: '10000', msg: 'Success', ...fields });
export const refusal = (sub_code, code = '40004') => ({ code, msg: 'Business Failed', sub_code, sub_msg: '失败 "}/' });
const parseTime = (text) => Date.parse(`${text.replace(' ', 'T')}+08:00`);
const signWith = (keys, text) => sign('sha256', Buffer.from(text), keys.privateKey).toString('base64');

function fen(text) {
  assert.match(text, /^\d+\.\d\d$/);
  return Number(text.replace('.', ''));
}

const textToSign = (fields) =>
  Object.keys(fields)
    .sort()
    .map((name) => `${name}=${fields[name]}`)
    .join('&');

function newCertificates() {
  const root = { keys: keysOf('authority') };
  root.certificate = certify(root.keys, '/C=CN/O=蚂蚁 Test/OU=Certification Authority/CN=Root R1');
  const second = certify(root.keys, '/C=CN/O=Other/CN=Root R2', { serial: '0a' });
  const notRsa = certify(newKeys('ec', { namedCurve: 'P-256' }), '/C=CN/CN=Root E1');
  return {
    appCertContent: certify(keysOf('merchant'), `/CN=${SELLER_ID}`, { issuer: root }),
    alipayPublicCertContent: certify(keysOf('provider'), '/CN=Alipay', { issuer: root }) + root.certificate,
    alipayRootCertContent: [notRsa, root.certificate, second].join('\n'),
  };
}

export class AlipayDouble extends Double {
  name = 'alipay';
  methods = ['page', 'qr', 'mobile_web', 'app'];
  keys = keysOf('provider');
  /** Links and codes that were handed out. A trade exists only once the buyer uses one. */
  offers = new Map();
  trades = new Map();
  movements = [];
  /** Whether a second refund of a trade within three seconds is refused. */
  spacesRefunds = false;
  #downloads = new Map();
  #verifier;

  constructor({ action = 'redirect', usesCertificates = false } = {}) {
    super();
    this.action = action;
    this.certificates = usesCertificates ? newCertificates() : undefined;
    const sdk = (options) =>
      new AlipaySdk({
        appId: APP_ID,
        privateKey: keysOf('merchant').privateKey,
        keyType: 'PKCS8',
        gateway: 'http://127.0.0.1/gateway.do',
        endpoint: 'http://127.0.0.1',
        ...options,
      });
    this.merchant = sdk(this.certificates ?? { alipayPublicKey: this.keys.publicKey });
    this.#verifier = sdk({ alipayPublicKey: keysOf('merchant').publicKey });
  }

  get settings() {
    return {
      ORDERLY_ALIPAY_APP_ID: APP_ID,
      ORDERLY_ALIPAY_SELLER_ID: SELLER_ID,
      ORDERLY_ALIPAY_PRIVATE_KEY: bare(keysOf('merchant').privateKey),
      ORDERLY_ALIPAY_PUBLIC_KEY: this.certificates?.alipayPublicCertContent ?? bare(this.keys.publicKey),
      ORDERLY_ALIPAY_APP_CERT: this.certificates?.appCertContent ?? '',
      ORDERLY_ALIPAY_ROOT_CERT: this.certificates?.alipayRootCertContent ?? '',
      ORDERLY_ALIPAY_ACTION: this.action,
      ORDERLY_ALIPAY_API_URL: `${this.url}/gateway.do`,
      ORDERLY_PROVIDER_CA_FILE: serverIdentity().caFile,
    };
  }

  isAcknowledgement = ({ status, body }) => status === 200 && body === 'success';

  route({ url, body }) {
    if (url.pathname === '/bill') return { operation: 'download', id: 'bill', perform: () => this.#download(url) };
    assert.equal(url.pathname, '/gateway.do');
    assert.equal(url.searchParams.get('charset'), 'utf-8', 'the gateway reads charset only from the query');
    const { sign: signature, ...fields } = Object.fromEntries([...url.searchParams, ...new URLSearchParams(body)]);
    const operation = OPERATIONS[fields.method] ?? assert.fail(`no method ${fields.method}`);
    const content = JSON.parse(fields.biz_content);
    // A script may give another answer, or change how the real one is sent.
    const perform = ({ answer, ...options } = {}) => {
      if (fields.app_id !== APP_ID || !this.#verifier.rsaCheck(textToSign(fields), signature))
        return this.#reply('error', refusal('isv.invalid-signature', '40002'), { keys: null });
      assert.deepEqual([fields.sign_type, fields.version], ['RSA2', '1.0']);
      assert.ok(Math.abs(parseTime(fields.timestamp) - Date.now()) < 600_000, 'timestamp must be in UTC+8');
      assert.ok(!Object.values(fields).includes(''), 'no parameter may be empty');
      const { appCertSn, alipayRootCertSn } = this.merchant.config;
      assert.deepEqual([fields.app_cert_sn, fields.alipay_root_cert_sn], [appCertSn, alipayRootCertSn]);
      return this.#reply(fields.method, answer ?? this.#work(operation, content, fields), options);
    };
    return { operation, id: content.out_request_no ?? content.out_trade_no ?? 'bill', perform };
  }

  /** With escapes and spaces that no JSON library would write again. */
  #reply(method, answer, { keys = this.keys, change = {} } = {}) {
    const name = `${method.replaceAll('.', '_')}_response`;
    const member = JSON.stringify({ ...answer, ...change })
      .replaceAll('/', '\\/')
      .replace(',', ', ');
    const signature = keys && signWith(keys, member);
    const certificate = this.certificates ? `,"alipay_cert_sn":"${this.merchant.config.alipayCertSn}"` : '';
    const body = `{"${name}":${member}${keys ? `${certificate},"sign":"${signature}"` : ''}}`;
    if (keys === keysOf('provider')) this.merchant.checkResponseSign(body, name, signature);
    return { status: 200, headers: { 'Content-Type': 'text/html;charset=utf-8' }, body };
  }

  #work(operation, content, fields) {
    if (operation === 'bill') return this.#offerBill(content);
    if (operation === 'create' || operation === 'visit') return this.#offer(content, fields);
    const trade = this.trades.get(content.out_trade_no);
    if (!trade) return refusal('ACQ.TRADE_NOT_EXIST');
    const { out_trade_no, trade_no, total_amount, trade_status } = trade;
    if (operation === 'query') return success({ out_trade_no, trade_no, total_amount, trade_status });
    if (operation === 'refund') return this.#refund(trade, content);
    if (operation === 'query refund') return this.#queryRefund(trade, content);
    if (trade_status !== 'WAIT_BUYER_PAY') return refusal('ACQ.TRADE_STATUS_ERROR');
    trade.trade_status = 'TRADE_CLOSED';
    return success({ out_trade_no, trade_no });
  }

  #offer(content, { method, notify_url }) {
    const { out_trade_no, subject, time_expire } = content;
    assert.match(out_trade_no, /^\w{1,64}$/);
    assert.match(subject, /^[^/=&,"]+$/);
    assert.ok(parseTime(time_expire) - Date.now() >= 60_000 && !content.timeout_express);
    assert.equal(content.product_code, PRODUCTS[method]);
    const offer = { ...content, notify_url };
    assert.deepEqual(offer, this.offers.get(out_trade_no) ?? offer, 'a repeat must not differ');
    this.offers.set(out_trade_no, offer);
    return success({ out_trade_no, qr_code: `${this.url}/qr/${out_trade_no}` });
  }

  #refundsOf(trade) {
    return this.movements.filter((it) => it.trade === trade && it.refundId);
  }

  #refund(trade, { out_request_no, refund_amount }) {
    assert.ok(out_request_no);
    const [earlier, amount] = [this.#refundsOf(trade), fen(refund_amount)];
    const same = earlier.find(({ refundId }) => refundId === out_request_no);
    if (same && same.amount !== amount) return refusal('ACQ.DISCORDANT_REPEAT_REQUEST');
    if (!same) {
      if (trade.trade_status === 'TRADE_FINISHED') return refusal('ACQ.TRADE_HAS_FINISHED');
      if (sum(earlier) + amount > fen(trade.total_amount)) return refusal('ACQ.REASON_TRADE_REFUND_FEE_ERR');
      if (this.spacesRefunds && earlier.some(({ at }) => Date.now() - at < 3000)) return refusal('ACQ.SYSTEM_ERROR');
      this.movements.push({ trade, refundId: out_request_no, amount, at: Date.now() });
    }
    const refund_fee = yuan(sum(this.#refundsOf(trade)));
    if (refund_fee === trade.total_amount) trade.trade_status = 'TRADE_CLOSED';
    return success({
      out_trade_no: trade.out_trade_no,
      trade_no: trade.trade_no,
      refund_fee,
      fund_change: same ? 'N' : 'Y',
    });
  }

  #queryRefund(trade, { out_trade_no, out_request_no }) {
    const refund = this.#refundsOf(trade).find(({ refundId }) => refundId === out_request_no);
    return success(
      refund && { out_trade_no, out_request_no, refund_amount: yuan(refund.amount), refund_status: 'REFUND_SUCCESS' },
    );
  }

  #offerBill({ bill_type, bill_date }) {
    assert.equal(bill_type, 'trade');
    const movements = this.movements.filter(({ at }) => chinaTime(at).startsWith(bill_date));
    if (movements.length === 0) return success({ bill_file_code: 'EMPTY_DATA_WITH_BILL_FILE' });
    const token = randomUUID();
    this.#downloads.set(token, alipayBill(SELLER_ID, bill_date, movements));
    return success({ bill_download_url: `${this.url}/bill?token=${token}&type=zip` });
  }

  /** A link works once, in place of for 30 seconds. */
  #download(url) {
    const body = this.#downloads.get(url.searchParams.get('token'));
    return this.#downloads.delete(url.searchParams.get('token')) ? { status: 200, body } : { status: 404 };
  }

  notice(trade, { keys = this.keys, signsEmpty = false, ...changes } = {}) {
    const { out_trade_no, trade_no, total_amount, trade_status, subject, notify_url } = trade;
    const fields = {
      ...{ app_id: APP_ID, seller_id: SELLER_ID, notify_id: randomUUID(), notify_time: chinaTime(Date.now()) },
      ...{ out_trade_no, trade_no, total_amount, trade_status, subject, charset: 'utf-8' },
      fund_bill_list: `[{"amount":"${total_amount}","fundChannel":"ALIPAYACCOUNT"}]`,
      ...changes,
    };
    const signed = Object.fromEntries(Object.entries(fields).filter(([, value]) => value || signsEmpty));
    const signature = signWith(keys, textToSign(signed));
    if (keys === keysOf('provider'))
      assert.ok(this.merchant.checkNotifySignV2({ ...signed, sign: signature, sign_type: 'RSA2' }));
    return { url: notify_url, body: new URLSearchParams({ ...fields, sign: signature, sign_type: 'RSA2' }).toString() };
  }

  /** The buyer logs in or scans, which makes the trade. */
  async visit({ id, action, pay_url, parameters }) {
    if (this.trades.has(id)) return;
    if (action !== 'qr') await open(pay_url ?? `${this.url}/gateway.do?${parameters.order_string}`);
    else assert.equal(pay_url, `${this.url}/qr/${id}`);
    const trade_no = `2026030122001400${String(this.trades.size + 1).padStart(12, '0')}`;
    const offer = this.offers.get(id) ?? assert.fail('the link was refused');
    this.trades.set(id, { ...offer, trade_no, trade_status: 'WAIT_BUYER_PAY' });
  }

  async pay(payment, { callbacks = 1, ...changes } = {}) {
    await this.visit(payment);
    const trade = this.trades.get(payment.id);
    if (trade.trade_status !== 'WAIT_BUYER_PAY') return false;
    trade.trade_status = 'TRADE_SUCCESS';
    this.movements.push({ trade, amount: fen(trade.total_amount), at: Date.now() });
    await this.notify(this.notice(trade, changes), callbacks);
    return true;
  }

  refundInDashboard(payment, amount) {
    const [trade, out_biz_no] = [this.trades.get(payment.id), `D${this.movements.length}-${payment.id}`];
    const { refund_fee } = this.#refund(trade, { out_request_no: out_biz_no, refund_amount: yuan(amount) });
    return this.notify(this.notice(trade, { out_biz_no, refund_fee }));
  }

  /** The signature is over the bytes in GBK, in which 茶 is B2 E8. */
  noticeInGbk(payment) {
    const {
      sign: _,
      sign_type,
      ...fields
    } = Object.fromEntries(new URLSearchParams(this.claimOfPayment(payment, { charset: 'GBK', subject: 'TEA' }).body));
    const signature = sign(
      'sha256',
      Buffer.from(textToSign(fields).replace('TEA', '\xb2\xe8'), 'latin1'),
      this.keys.privateKey,
    ).toString('base64');
    return {
      body: `${new URLSearchParams({ ...fields, sign_type }).toString().replace('TEA', '%B2%E8')}&${new URLSearchParams({ sign: signature })}`,
    };
  }

  totals(order) {
    const isOfOrder = ({ out_trade_no }) => out_trade_no.includes(order.id);
    const movements = this.movements.filter(({ trade }) => isOfOrder(trade));
    return {
      payable: [...this.trades.values()].filter((it) => isOfOrder(it) && it.trade_status === 'WAIT_BUYER_PAY').length,
      charged: sum(movements.filter((it) => !it.refundId)),
      refunded: sum(movements.filter((it) => it.refundId)),
    };
  }

  claimOfPayment({ id, amount }, { isForged, isForAnotherMerchant, ...changes } = {}) {
    if (isForged) changes.keys = keysOf('merchant');
    if (isForAnotherMerchant) changes.seller_id = '2088000000000002';
    return this.notice({ ...this.trades.get(id), trade_status: 'TRADE_SUCCESS', total_amount: yuan(amount) }, changes);
  }
}
