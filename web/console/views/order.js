// One order, with what seems to be wrong and the means to repair it.
import { call, get, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { nameOf, words } from '../lib/language.js';
import { region } from '../lib/loading.js';
import {
  aside,
  backTo,
  badge,
  card,
  empty,
  facts,
  heading,
  jsonDetails,
  notice,
  orderLink,
  table,
  time,
} from '../lib/widgets.js';
import { ADDRESS_PARTS } from '../rules/csv.js';
import { actionsFor, diagnose, moneyHeld, waysOutOf } from '../rules/orders.js';
import { actionButton, refundButtons } from './order-actions.js';
import { addressButton, eraseButton, parcelButton } from './order-corrections.js';
import { timeline } from './order-timeline.js';

/**
 * @typedef {import('../lib/types.js').Order} Order
 * @typedef {import('../lib/types.js').Hold} Hold
 */

const SIDE_TIMEOUT_MS = 2000;
const GOODS = /** @type {const} */ (['unsent', 'shipped', 'cancelled', 'returned', 'restocked']);

const text = words.orders;

/** The order must show even when inventory is down, since that is when it gets stuck. @param {string} id */
async function load(id) {
  const route = path`orders/${id}`;
  const [order, history, audit, hold, exceptions] = await Promise.all([
    get(route),
    get(`${route}/history`, { limit: 100 }),
    get(`${route}/audit`, { limit: 100 }),
    call('GET', `${route}/hold`, { timeoutMs: SIDE_TIMEOUT_MS }).catch(() => null),
    call('GET', path`exceptions?status=open&order_id=${id}`, { timeoutMs: SIDE_TIMEOUT_MS }).catch(() => null),
  ]);
  return { order, history, audit, hold, exceptions: exceptions?.data ?? [] };
}

/** @param {Order} order @param {Hold | null} hold */
function advice(order, hold) {
  const diagnosis = diagnose(order, hold, Date.now());
  if (!diagnosis) return null;
  const { ailment, remedies } = diagnosis;
  const [finding, suggestion] = text.ailments[ailment];
  const message = [
    h('strong', {}, finding),
    ailment === 'refundAsked' && h('div', {}, format.units(order.refund_request?.lines ?? [])),
    h('div', {}, (ailment === 'refundAsked' && order.refund_request?.reason) || suggestion),
  ];
  return notice(
    'warning',
    message,
    remedies.map((action, index) => actionButton(action, order, { isPrimary: index === 0 })),
  );
}

/** @param {Order} order @param {Hold | null} hold */
function linesCard(order, hold) {
  /** @param {number} amount */
  const money = (amount) => format.money(amount, order.currency);
  /** @param {import('../lib/types.js').Line} line */
  function holdOf({ sku }) {
    const held = hold?.lines.find((line) => line.sku === sku);
    if (!held) return aside(hold ? text.noHold : text.holdUnknown);
    return badge(text.holdStates, held.state);
  }
  /** @param {import('../lib/types.js').Line} line */
  const goodsOf = (line) => [
    format.number(line.quantity),
    ...GOODS.map((count) => order.paid_at && line[count] > 0 && aside(text.goods[count](format.number(line[count])))),
  ];
  /** @param {import('../lib/types.js').Line} line */
  const totalOf = ({ total, discount, tax, included_tax }) => [
    money(total),
    discount > 0 && aside(`${text.discount} −${money(discount)}`),
    tax > 0 && aside(`${text.tax} ${money(tax)}`),
    included_tax > 0 && aside(`${text.includedTax} ${money(included_tax)}`),
  ];
  const lines = table(
    [
      {
        title: text.item,
        kind: 'wide',
        cell: ({ sku, title, seller }) => [
          h('a', { href: path`#/stock/${sku}` }, title ?? sku),
          aside(seller ? `${sku} · ${seller}` : sku),
        ],
      },
      { title: text.hold, cell: holdOf },
      { title: text.quantity, kind: 'number', cell: goodsOf },
      { title: words.stock.price, kind: 'number', cell: ({ unit_price }) => money(unit_price) },
      { title: text.total, kind: 'number', cell: totalOf },
    ],
    order.lines,
  );
  const totals = facts([
    [text.subtotal, order.subtotal !== order.total && money(order.subtotal)],
    [text.discount, order.discount > 0 && `−${money(order.discount)}`],
    [text.shippingFee, order.shipping_fee > 0 && money(order.shipping_fee)],
    [text.tax, order.tax > 0 && money(order.tax)],
    [text.total, h('b', {}, money(order.total))],
    [text.includedTax, order.included_tax > 0 && money(order.included_tax)],
    [text.refunded, order.refunded_total > 0 && money(order.refunded_total)],
  ]);
  return card(text.items, lines, h('div', { class: 'totals' }, totals));
}

/** @param {import('../lib/types.js').Exception} exception */
const exceptionNotice = ({ kind, amount, currency }) =>
  notice('warning', [
    h(
      'a',
      { href: '#/attention' },
      nameOf(words.attention.kinds, kind),
      currency && ` · ${format.money(amount, currency)}`,
    ),
    kind in words.attention.advice && h('div', {}, nameOf(words.attention.advice, kind)),
  ]);

/** @param {Order} order */
function moneyCards(order) {
  const { payments, refunds, disputes } = order;
  /** @type {import('../lib/widgets.js').Column<{status: string, amount: number, currency?: string, reference?: string | null}>[]} */
  const common = [
    {
      title: words.status,
      cell: ({ status, reference }) =>
        badge(text.transferStates, reference && status === 'failed' ? 'unusable' : status),
    },
    {
      title: words.amount,
      kind: 'number',
      cell: ({ amount, currency }) => format.money(amount, currency ?? order.currency),
    },
  ];
  /** @param {import('../lib/types.js').Payment} payment */
  const provider = ({ provider, id, reference }) => [provider, aside(reference ? `${id} · ${reference}` : id)];
  /** @param {import('../lib/types.js').Refund} refund */
  const reason = (refund) => [
    refund.automatic || refund.outside ? nameOf(text.automaticRefunds, refund.reason) : refund.reason,
    aside(
      [
        refund.id,
        refund.restock && text.withRestock,
        refund.abandoned && text.abandoned,
        refund.confirmed && text.confirmed,
      ]
        .filter(Boolean)
        .join(' · '),
    ),
    waysOutOf(refund).length > 0 && h('div', { class: 'tools' }, refundButtons(refund, order)),
  ];
  /** @param {import('../lib/types.js').Dispute} dispute */
  const claim = ({ id, reason }) => [reason, aside(id)];
  const held = moneyHeld(order).map(([currency, amount]) => format.money(Math.max(amount, 0), currency));
  return [
    card(
      text.payments,
      payments.length
        ? table([{ title: text.provider, kind: 'wide', cell: provider }, ...common], payments)
        : empty(text.noPayments),
      held.length > 0 && h('div', { class: 'totals' }, facts([[text.held, h('b', {}, held.join(' + '))]])),
    ),
    refunds.length > 0 &&
      card(text.refunds, table([{ title: words.reason, kind: 'wide', cell: reason }, ...common], refunds)),
    disputes.length > 0 &&
      card(text.disputes, table([{ title: words.reason, kind: 'wide', cell: claim }, ...common], disputes)),
  ];
}

/** @param {Order} order */
const parcelsCard = (order) =>
  order.shipments.length > 0 &&
  card(
    text.parcels,
    table(
      [
        {
          title: words.orderActions.trackingNumber,
          kind: 'wide',
          cell: ({ carrier, tracking_number, lines }) => [`${carrier} ${tracking_number}`, aside(format.units(lines))],
        },
        { title: words.actions, kind: 'actions', cell: (parcel) => parcelButton(order, parcel) },
      ],
      order.shipments,
    ),
  );

/** @param {Order} order */
function detailsCard(order) {
  /** @param {import('../lib/types.js').Address} parts */
  const address = (parts) => ADDRESS_PARTS.flatMap((part) => parts?.[part] || []).join('\n');
  const isPayable = order.status === 'pending_payment' || order.status === 'paying';
  return card(
    text.details,
    facts([
      [words.buyer, h('a', { href: path`#/orders?buyer=${order.buyer}` }, order.buyer)],
      [text.placed, time(order.created_at)],
      [text.payBy, isPayable && order.expires_at && time(order.expires_at)],
      [text.externalRef, order.external_ref],
      [text.replaces, order.replaces && orderLink(order.replaces)],
      [text.replacedBy, order.replaced_by.length > 0 && order.replaced_by.map((id) => h('div', {}, orderLink(id)))],
      [text.email, order.email],
      [text.address, address(order.shipping_address)],
      [text.billingAddress, address(order.billing_address)],
      [text.note, order.note],
      [text.metadata, Object.keys(order.metadata).length > 0 && jsonDetails(words.show, order.metadata)],
    ]),
    h('div', { class: 'tools inset' }, addressButton(order), eraseButton(order.buyer)),
  );
}

/** @param {Awaited<ReturnType<typeof load>>} loaded */
function show({ order, history, audit, hold, exceptions }) {
  const isCut = history.next_cursor || audit.next_cursor;
  return [
    heading(
      [h('span', {}, `${words.order} `, h('span', { class: 'id' }, order.id)), badge(words.statuses, order.status)],
      actionsFor(order).map((action) => actionButton(action, order)),
    ),
    h('div', { class: 'stack' }, advice(order, hold), exceptions.map(exceptionNotice)),
    h(
      'div',
      { class: 'columns' },
      h('div', { class: 'stack' }, linesCard(order, hold), moneyCards(order), parcelsCard(order), detailsCard(order)),
      card(text.timeline, timeline(order, history.data, audit.data), isCut && empty(text.timelineIsCut)),
    ),
  ];
}

/** @type {import('../main.js').View} */
export const orderView = ({ id, signal }) => [
  backTo('orders'),
  region({ load: () => load(id), show, signal, everyMs: 2000 }).element,
];
