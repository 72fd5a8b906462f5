// What staff can do to an order. Each asks for a reason, which the gateway puts in the audit log.
import { faultIn, Problem, path, post } from '../lib/api.js';
import * as format from '../lib/format.js';
import { ask, REQUIRED_TEXT, reasonField } from '../lib/forms.js';
import { words } from '../lib/language.js';
import { button } from '../lib/widgets.js';
import { isDisputed, unitsToRestock, unitsToShip, waysOutOf } from '../rules/orders.js';
import { refundForm } from './order-refund.js';
import { readUnits, unitFields } from './order-units.js';

/**
 * @typedef {import('../lib/types.js').Order} Order
 * @typedef {import('../lib/forms.js').Field} Field
 * @typedef {import('../lib/forms.js').Values} Values
 * @typedef {import('../rules/orders.js').Action} Action
 * @typedef {{fields: Field[], body: (values: Values) => object,
 *   preview?: (values: Values) => Promise<import('../lib/dom.js').Content>}} Form
 */

const text = words.orderActions;

/** @type {(order: Order) => Form} */
function shipForm(order) {
  const left = unitsToShip(order);
  const canBeSplit = left.length > 1 || left[0]?.quantity > 1;
  const input = { ...REQUIRED_TEXT, maxlength: 255 };
  return {
    fields: [
      { name: 'carrier', label: text.carrier, input, isHalf: true },
      { name: 'tracking_number', label: text.trackingNumber, input, isHalf: true },
      ...(canBeSplit ? unitFields(left, left) : []),
      ...(isDisputed(order)
        ? [{ name: 'force', label: text.despiteDispute, input: { type: 'checkbox', required: true } }]
        : []),
      reasonField(),
    ],
    body: ({ carrier, tracking_number, reason, ...values }) => ({
      carrier,
      tracking_number,
      reason,
      force: 'force' in values,
      lines: canBeSplit ? readUnits(left, values) : undefined,
    }),
  };
}

/** @type {(order: Order) => Form} */
function restockForm(order) {
  const left = unitsToRestock(order);
  return {
    fields: [...unitFields(left, left), reasonField()],
    body: (values) => ({ lines: readUnits(left, values), reason: values.reason }),
  };
}

/** @type {(order: Order) => Form} */
const bookForm = ({ total, currency }) => ({
  fields: [
    {
      name: 'reference',
      label: text.reference,
      hint: text.bookedAmount(format.money(total, currency)),
      input: { ...REQUIRED_TEXT, maxlength: 255 },
    },
    reasonField(),
  ],
  body: ({ reference, reason }) => ({ provider: 'by-hand', amount: total, reference, reason }),
});

/** @type {() => Form} */
const extendForm = () => ({
  fields: [
    { name: 'expires_at', label: words.orders.payBy, input: { type: 'datetime-local', required: true } },
    reasonField(),
  ],
  body: ({ expires_at, reason }) => ({ expires_at: new Date(expires_at).toISOString(), reason }),
});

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
  restock: { route: 'restocks', scope: 'refund', form: restockForm },
  deny: { route: 'refund-requests/deny', scope: 'refund', form: denyForm },
  book: { route: 'payments', scope: 'refund', form: bookForm },
  extend: { route: 'extend', scope: 'operate', form: extendForm },
  recheck: { route: 'recheck', scope: 'operate', form: reasonForm },
  redrive: { route: 'redrive', scope: 'operate', form: reasonForm },
  close: { route: 'cancel', scope: 'operate', form: closeForm },
};

/** @param {unknown} error @param {string | null} currency */
function inCurrency(error, currency) {
  const isTooMuch = error instanceof Problem && error.code === 'refund_exceeds_payment' && error.amount !== undefined;
  return isTooMuch ? faultIn('amount', text.atMost(format.money(Number(error.amount), currency))) : error;
}

/** @param {Action} action @param {Order} order @param {{isPrimary?: boolean, about?: string}} options */
export function actionButton(action, order, { isPrimary, about } = {}) {
  const { route, scope, form } = ACTIONS[action];
  function open() {
    const { fields, body, preview } = form(order);
    ask({
      text: text[action],
      subject: `${words.order} ${order.id} · ${order.buyer}`,
      fields,
      preview,
      isDangerous: action === 'close',
      act: (values, key) =>
        post(path`orders/${order.id}/` + route, body(values), key).catch((error) => {
          throw inCurrency(error, order.currency);
        }),
    });
  }
  return button(text[action].label, open, {
    scope,
    about,
    look: isPrimary ? 'primary' : action === 'close' ? 'danger' : undefined,
  });
}

/** @param {import('../lib/types.js').Refund} refund @param {Order} order */
export const refundButtons = (refund, order) =>
  waysOutOf(refund).map((way) =>
    button(
      text[way].label,
      () =>
        ask({
          text: text[way],
          subject: `${refund.id} · ${format.money(refund.amount, order.currency)}`,
          fields: [reasonField()],
          isDangerous: way === 'abandon',
          act: ({ reason }) => post(path`orders/${order.id}/refunds/${refund.id}/${way}`, { reason }),
        }),
      { scope: 'refund', about: refund.id },
    ),
  );
