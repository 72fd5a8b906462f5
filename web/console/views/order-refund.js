// The refund dialog. The order service works out the amount, and refuses to send another than the one shown.
import { faultIn, path, post } from '../lib/api.js';
import { h } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { reasonField } from '../lib/forms.js';
import { words } from '../lib/language.js';
import { facts } from '../lib/widgets.js';
import { fromDecimal, toDecimal } from '../rules/money.js';
import { unitsToRefund } from '../rules/orders.js';
import { readUnits, unitFields } from './order-units.js';

/** @import {Field, Values} from '../lib/forms.js' */
/** @import {Order, RefundPreview} from '../lib/types.js' */

const text = words.orderActions;

/** @type {(order: Order) => Field[]} */
function fieldsFor(order) {
  const currency = String(order.currency);
  const left = unitsToRefund(order);
  const asked = order.refund_request?.lines ?? [];
  const isOwedPart = order.refund_owed > 0 && order.refund_owed < order.refundable;
  const choices = {
    all: text.allThatIsLeft(format.money(order.refundable, currency)),
    ...(left.length && { units: text.someUnits }),
    amount: text.anAmount,
  };
  /** @type {(wanted: string) => (values: Values) => boolean} */
  const when = (wanted) => (values) => values.extent === wanted;
  const isPartlyShipped = order.lines.some(({ unsent, shipped, returned }) => unsent && shipped > returned);
  /** @type {(Field | false)[]} */
  const fields = [
    {
      name: 'extent',
      label: text.extent,
      choices,
      value: isOwedPart ? 'amount' : asked.length || !order.refundable ? 'units' : 'all',
    },
    ...unitFields(left, asked).map((field) => ({ ...field, when: when('units') })),
    isPartlyShipped && { name: 'origin', label: text.origin, choices: text.origins, when: when('units') },
    order.shipping_fee > 0 && {
      name: 'shipping',
      label: text.withShipping,
      input: { type: 'checkbox' },
      when: when('units'),
    },
    {
      name: 'amount',
      label: text.amountIn(currency),
      value: isOwedPart ? toDecimal(order.refund_owed, currency) : null,
      input: { required: true, inputmode: 'decimal' },
      when: when('amount'),
    },
    {
      name: 'restock',
      label: text.withRestock,
      hint: text.restockHint,
      input: { type: 'checkbox' },
      when: ({ extent }) => extent !== 'amount',
    },
    reasonField(text.buyerReadsIt),
  ];
  return fields.filter((field) => field !== false);
}

/** @param {Order} order @param {Values} values */
function readExtent(order, values) {
  const currency = String(order.currency);
  if (values.extent === 'units') {
    const returned = values.origin ? values.origin === 'shipped' : undefined;
    const shipping = 'shipping' in values;
    const lines = readUnits(unitsToRefund(order), values, shipping).map((units) => ({ ...units, returned }));
    return { lines: lines.length ? lines : undefined, shipping };
  }
  if (values.extent === 'all') return {};
  const amount = fromDecimal(values.amount, currency);
  if (!amount) throw faultIn('amount', words.badAmount(toDecimal(1250, currency)));
  if (amount > order.refundable) throw faultIn('amount', text.atMost(format.money(order.refundable, currency)));
  return { amount };
}

/** @param {RefundPreview} preview @param {string | null} currency */
function showPreview({ amount, goods, shipping_fee, tax, included_tax, adjustment }, currency) {
  /** @param {number} part */
  const ifAny = (part) => part !== 0 && `${part < 0 ? '−' : ''}${format.money(Math.abs(part), currency)}`;
  return facts([
    [text.goods, goods !== amount && ifAny(goods)],
    [words.orders.shippingFee, ifAny(shipping_fee)],
    [words.orders.tax, ifAny(tax)],
    [text.adjustment, adjustment !== amount && ifAny(adjustment)],
    [text.toRefund, h('b', {}, format.money(amount, currency))],
    [words.orders.includedTax, ifAny(included_tax)],
  ]);
}

/** @type {(order: Order) => import('./order-actions.js').Form} */
export function refundForm(order) {
  /** The amounts that were shown, by what they were for. */
  const shown = new Map([['{}', order.refundable]]);
  return {
    fields: fieldsFor(order),
    async preview(values) {
      const extent = readExtent(order, values);
      const preview = await post(path`orders/${order.id}/refunds/preview`, extent);
      shown.set(JSON.stringify(extent), preview.amount);
      return showPreview(preview, order.currency);
    },
    body(values) {
      const extent = readExtent(order, values);
      const expected_amount = shown.get(JSON.stringify(extent));
      return { ...extent, expected_amount, restock: 'restock' in values, reason: values.reason };
    },
  };
}
