// WeChat Pay's daily bill as it is delivered: UTF-8 with a BOM and CRLF, and a backtick before each cell.
import assert from 'node:assert/strict';
import wechatpay from 'wechatpay-axios-plugin';
import { chinaTime, sum, yuan } from './double.js';

const COLUMNS =
  '交易时间,公众账号ID,商户号,特约商户号,设备号,微信订单号,商户订单号,用户标识,交易类型,交易状态,付款银行,货币种类,应结订单金额,代金券金额,' +
  '微信退款单号,商户退款单号,退款金额,充值券退款金额,退款类型,退款状态,商品名称,商户数据包,手续费,费率,订单金额,申请退款金额,费率备注';
const SUMMARY_COLUMNS = '总交易单数,应结订单总金额,退款总金额,充值券退款总金额,手续费总金额,订单总金额,申请退款总金额';

const line = (...cells) => cells.map((cell) => `\`${cell}`).join(',');

function row({ trade, refund, amount, at }) {
  const [paid, returned] = refund ? ['0.00', yuan(amount)] : [yuan(amount), '0.00'];
  return line(
    ...[chinaTime(at), trade.appid, trade.mchid, 0, '', trade.transaction_id, trade.out_trade_no, 'oBuyer1', 'NATIVE'],
    ...[
      refund ? 'REFUND' : 'SUCCESS',
      'OTHERS',
      'CNY',
      paid,
      '0.00',
      refund?.refund_id ?? 0,
      refund?.out_refund_no ?? 0,
    ],
    ...[returned, '0.00', refund ? 'ORIGINAL' : '', refund ? 'PROCESSING' : '', trade.description, '', '0.00000'],
    ...['0.60%', paid, returned, ''],
  );
}

export function wechatBill(movements) {
  const paid = yuan(sum(movements.filter((it) => !it.refund)));
  const returned = yuan(sum(movements.filter((it) => it.refund)));
  const summary = line(movements.length, paid, returned, '0.00', '0.00', paid, returned);
  const bill = Buffer.from(`\ufeff${[COLUMNS, ...movements.map(row), SUMMARY_COLUMNS, summary].join('\r\n')}\r\n`);
  const read = wechatpay.Formatter.castCsvBill(bill);
  assert.deepEqual([read.rows.length, read.summary.订单总金额], [movements.length, paid]);
  return bill;
}
