// Alipay's daily bill as it is delivered: a ZIP whose names and texts are in GBK.
import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { chinaTime, sum, yuan } from './double.js';

const COLUMNS =
  '支付宝交易号,商户订单号,业务类型,商品名称,创建时间,完成时间,门店编号,门店名称,操作员,终端号,对方账户,订单金额（元）,商家实收（元）,' +
  '支付宝红包（元）,集分宝（元）,支付宝优惠（元）,商家优惠（元）,券核销金额（元）,券名称,商家红包消费金额（元）,卡消费金额（元）,' +
  '退款批次号/请求号,服务费（元）,分润（元）,备注';

function littleEndian(size, ...numbers) {
  const bytes = Buffer.alloc(size * numbers.length);
  for (const [i, number] of numbers.entries()) bytes.writeUIntLE(number, i * size, size);
  return bytes;
}
const shorts = (...numbers) => littleEndian(2, ...numbers);
const longs = (...numbers) => littleEndian(4, ...numbers);

/** Written here because ZIP libraries put names in UTF-8. A gzip stream has both the deflated bytes and their CRC. */
function zip(files) {
  const [entries, directory] = [[], []];
  for (const [title, text] of Object.entries(files)) {
    const [name, content] = [iconv.encode(title, 'gbk'), iconv.encode(text, 'gbk')];
    const gzip = gzipSync(content);
    const [deflated, crc] = [gzip.subarray(10, -8), gzip.subarray(-8, -4)];
    const facts = [shorts(20, 0, 8, 0, 0x21), crc, longs(deflated.length, content.length), shorts(name.length, 0)];
    directory.push(longs(0x02014b50), shorts(20), ...facts, shorts(0, 0, 0), longs(0, sum(entries, 'length')), name);
    entries.push(longs(0x04034b50), ...facts, name, deflated);
  }
  const count = Object.keys(files).length;
  const end = [longs(0x06054b50), shorts(0, 0, count, count), longs(sum(directory, 'length'), sum(entries, 'length'))];
  return Buffer.concat([...entries, ...directory, ...end, shorts(0)]);
}

function row({ trade, refundId, amount, at }) {
  const money = yuan(refundId ? -amount : amount);
  return (
    `${trade.trade_no}\t,${trade.out_trade_no}\t,${refundId ? '退款' : '交易'}\t,${trade.subject},${chinaTime(at)},` +
    `${chinaTime(at)},\t,\t,\t,\t,*明(138****00)\t,${money},${money},0.00,0.00,0.00,0.00,0.00,,0.00\t,0.00,` +
    `${refundId ?? ''}\t,0.00,0.00,`
  );
}

export function alipayBill(sellerId, date, movements) {
  const inWords = (day) => day.replace(/(\d+)-(\d+)-(\d+)/, '$1年$2月$3日');
  const next = new Date(Date.parse(date) + 24 * 3600_000).toISOString().slice(0, 10);
  const [payments, refunds] = [movements.filter((it) => !it.refundId), movements.filter((it) => it.refundId)];
  const head = [
    `#账号：[${sellerId}0156]`,
    `#起始日期：[${inWords(date)} 00:00:00]   终止日期：[${inWords(next)} 00:00:00]`,
  ];
  const details = [
    '#支付宝业务明细查询',
    ...head,
    '#-----------------------------------------业务明细列表----------------------------------------',
    COLUMNS,
    ...movements.map(row),
    '#-----------------------------------------业务明细列表结束------------------------------------',
    `#交易合计：${payments.length}笔，商家实收共${yuan(sum(payments))}元，商家优惠共0.00元`,
    `#退款合计：${refunds.length}笔，商家实收退款共${yuan(-sum(refunds))}元，商家优惠退款共0.00元`,
    `#导出时间：[${inWords(next)} 05:10:00]`,
  ];
  const summary = [
    '#支付宝业务汇总查询',
    ...head,
    '门店编号,交易订单总笔数,退款订单总笔数',
    `合计,${payments.length},${refunds.length}`,
  ];
  const name = `${sellerId}0156_${date.replaceAll('-', '')}_业务明细`;
  return zip({ [`${name}(汇总).csv`]: `${summary.join('\r\n')}\r\n`, [`${name}.csv`]: `${details.join('\r\n')}\r\n` });
}
