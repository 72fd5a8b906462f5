// One order's story, merged from its history, payments, refunds, parcels and audit entries.
import { h } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { nameOf, words } from '../lib/language.js';
import { aside, time, toneOf } from '../lib/widgets.js';
import { ACTIONS } from './order-actions.js';

/**
 * @typedef {import('../lib/types.js').Order} Order
 * @typedef {{at: string, tone: import('../lib/widgets.js').Tone, title: string, details: (string | false | null)[]}} Entry
 */

const text = words.timeline;

/** @type {(change: import('../lib/types.js').Change) => Entry} */
const changeEntry = ({ at, to, reason, source, actor }) => ({
  at,
  tone: toneOf(to),
  title: nameOf(words.statuses, to),
  details: [nameOf({ ...words.refusals, ...text.reasons }, reason), actor ?? nameOf(text.sources, source)],
});

/** @type {(entry: import('../lib/types.js').AuditEntry) => Entry} */
function auditEntry({ at, actor, method, path, status, reason }) {
  const route = path.split('/').slice('/admin/v1/orders/id'.split('/').length).join('/');
  const action = /** @type {(keyof ACTIONS)[]} */ (Object.keys(ACTIONS)).find((name) => ACTIONS[name].route === route);
  const isRefused = status !== null && status >= 400;
  const name =
    action && action !== 'close' ? words.orderActions[action].label : nameOf(text.otherActions, route || method);
  return {
    at,
    tone: isRefused ? 'bad' : 'neutral',
    title: text.staffAction(actor, name),
    details: [reason, isRefused && words.staff.outcomes.refused],
  };
}

/** @type {(transfer: import('../lib/types.js').Transfer, names: Record<string, string>, details: Entry['details']) => Entry[]} */
function transferEntries({ created_at, ended_at, status }, names, details) {
  const began = { at: created_at, tone: toneOf(''), title: names.pending, details };
  return ended_at ? [began, { at: ended_at, tone: toneOf(status), title: nameOf(names, status), details }] : [began];
}

/** @type {(request: import('../lib/types.js').RefundRequest | null) => Entry[]} */
function requestEntries(request) {
  if (!request) return [];
  const { requested_at, denied_at, reason, lines, denial_reason } = request;
  const asked = {
    at: requested_at,
    tone: toneOf('pending'),
    title: text.asked,
    details: [reason, format.units(lines)],
  };
  return denied_at
    ? [asked, { at: denied_at, tone: toneOf(''), title: text.denied, details: [denial_reason] }]
    : [asked];
}

/** @type {(order: Order) => Entry[]} */
const ownEntries = ({ payments, refunds, shipments, restocks, currency, refund_request, denied_refund_request }) => [
  ...[denied_refund_request, refund_request].flatMap(requestEntries),
  ...restocks.map(({ created_at, lines }) => ({
    at: created_at,
    tone: toneOf(''),
    title: text.restock,
    details: [format.units(lines)],
  })),
  ...payments.flatMap((payment) =>
    transferEntries(payment, text.payment, [format.money(payment.amount, payment.currency), payment.provider]),
  ),
  ...refunds.flatMap((refund) =>
    transferEntries(refund, text.refund, [format.money(refund.amount, currency), format.units(refund.lines)]),
  ),
  ...shipments.map(({ shipped_at, carrier, tracking_number, lines }) => ({
    at: shipped_at,
    tone: toneOf('shipping'),
    title: text.parcel,
    details: [`${carrier} ${tracking_number}`, format.units(lines)],
  })),
];

/**
 * Newest first, as the two lists are.
 * @param {Order} order @param {import('../lib/types.js').Change[]} history @param {import('../lib/types.js').AuditEntry[]} audit
 */
export function timeline(order, history, audit) {
  const entries = [...history.map(changeEntry), ...ownEntries(order).reverse(), ...audit.map(auditEntry)];
  const items = entries
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at))
    .map(({ at, tone, title, details }) =>
      h(
        'li',
        { class: tone },
        h('div', {}, h('strong', {}, title), aside(details.filter(Boolean).join(' · '))),
        time(at),
      ),
    );
  return h('ol', { class: 'timeline' }, items);
}
