// What staff can do to an order. Each asks for a reason, which the gateway puts in the audit log.
import { path, post } from '../lib/api.js';
import * as format from '../lib/format.js';
import { ask, REQUIRED_TEXT, reasonField } from '../lib/forms.js';
import { words } from '../lib/language.js';
import { button } from '../lib/widgets.js';
import { fromDecimal, toDecimal } from '../rules/money.js';
import { amountToRefund, unitsToRefund, unitsToShip } from '../rules/orders.js';

/**
 * @typedef {import('../lib/types.js').Order} Order
 * @typedef {import('../lib/types.js').Units} Units
 * @typedef {import('../lib/forms.js').Field} Field
 * @typedef {import('../lib/forms.js').Values} Values
 * @typedef {import('../rules/orders.js').Action} Action
 * @typedef {{fields: Field[], body: (values: Values) => object}} Form
 */

const text = words.orderActions;

/** @type {(left: Units[], isFilledIn: boolean) => Field[]} */
const unitFields = (left, isFilledIn) =>
  left.map(({ sku, quantity }, index) => ({
    name: `units-${index}`,
    label: text.unitsOf(sku, quantity),
    value: String(isFilledIn ? quantity : 0),
    input: { type: 'number', min: 0, max: quantity, required: true },
    isHalf: true,
  }));

/** @param {Units[]} left @param {Values} values */
function readUnits(left, values) {
  const lines = left.map(({ sku }, index) => ({ sku, quantity: Number(values[`units-${index}`]) }));
  if (lines.every(({ quantity }) => !quantity)) throw new Error(text.noUnits);
  return lines.filter(({ quantity }) => quantity);
}

/** @type {(order: Order) => Form} */
function shipForm(order) {
  const left = unitsToShip(order);
  const canBeSplit = left.length > 1 || left[0]?.quantity > 1;
  const input = { ...REQUIRED_TEXT, maxlength: 255 };
  return {
    fields: [
      { name: 'carrier', label: text.carrier, input, isHalf: true },
      { name: 'tracking_number', label: text.trackingNumber, input, isHalf: true },
      ...(canBeSplit ? unitFields(left, true) : []),
      reasonField(),
    ],
    body: ({ carrier, tracking_number, reason, ...values }) => ({
      carrier,
      tracking_number,
      reason,
      lines: canBeSplit ? readUnits(left, values) : undefined,
    }),
  };
}

/** @type {(order: Order) => Form} */
function refundForm(order) {
  const currency = String(order.currency);
  const left = unitsToRefund(order);
  const most = amountToRefund(order);
  const choices = {
    all: text.allThatIsLeft(format.money(most, currency)),
    ...(left.length && { units: text.someUnits }),
    amount: text.anAmount,
  };
  /** @type {(wanted: string) => (values: Values) => boolean} */
  const when = (wanted) => (values) => values.extent === wanted;

  /** @param {string} typed */
  function readAmount(typed) {
    const amount = fromDecimal(typed, currency);
    if (!amount) throw new Error(words.badAmount(toDecimal(1250, currency)));
    if (amount > most) throw new Error(text.atMost(format.money(most, currency)));
    return amount;
  }

  return {
    fields: [
      { name: 'extent', label: text.extent, choices },
      ...unitFields(left, false).map((field) => ({ ...field, when: when('units') })),
      {
        name: 'amount',
        label: text.amountIn(currency),
        input: { required: true, inputmode: 'decimal' },
        when: when('amount'),
      },
      { name: 'restock', label: text.restock, input: { type: 'checkbox' }, when: ({ extent }) => extent !== 'amount' },
      reasonField(text.buyerReadsIt),
    ],
    body: (values) => ({
      reason: values.reason,
      restock: 'restock' in values,
      amount: values.extent === 'amount' ? readAmount(values.amount) : undefined,
      lines: values.extent === 'units' ? readUnits(left, values) : undefined,
    }),
  };
}

/** @type {() => Form} */
const reasonForm = () => ({ fields: [reasonField()], body: ({ reason }) => ({ reason }) });

/** @type {() => Form} */
const denyForm = () => ({ ...reasonForm(), fields: [reasonField(text.buyerReadsIt)] });

/** @type {() => Form} */
const closeForm = () => ({ fields: [reasonField(text.buyerReadsIt)], body: ({ reason }) => ({ reason, force: true }) });

/** @type {Record<Action, {route: string, scope: import('../lib/types.js').Scope, form: (order: Order) => Form}>} */
export const ACTIONS = {
  ship: { route: 'ship', scope: 'fulfil', form: shipForm },
  refund: { route: 'refunds', scope: 'refund', form: refundForm },
  deny: { route: 'refund-requests/deny', scope: 'refund', form: denyForm },
  recheck: { route: 'recheck', scope: 'operate', form: reasonForm },
  redrive: { route: 'redrive', scope: 'operate', form: reasonForm },
  close: { route: 'cancel', scope: 'operate', form: closeForm },
};

/** @param {Action} action @param {Order} order @param {{isPrimary?: boolean, about?: string}} options */
export function actionButton(action, order, { isPrimary, about } = {}) {
  const { route, scope, form } = ACTIONS[action];
  function open() {
    const { fields, body } = form(order);
    ask({
      text: text[action],
      subject: `${words.order} ${order.id} · ${order.buyer}`,
      fields,
      isDangerous: action === 'close',
      act: (values, key) => post(path`orders/${order.id}/` + route, body(values), key),
    });
  }
  return button(text[action].label, open, {
    scope,
    about,
    look: isPrimary ? 'primary' : action === 'close' ? 'danger' : undefined,
  });
}
