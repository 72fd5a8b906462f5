// Everything that waits for a person.
import { path, post } from '../lib/api.js';
import { h } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { ask, reasonField } from '../lib/forms.js';
import { nameOf, words } from '../lib/language.js';
import { pagedTable, region } from '../lib/loading.js';
import { QUEUES, readDeadLetters } from '../lib/queues.js';
import { may } from '../lib/session.js';
import {
  aside,
  button,
  card,
  empty,
  heading,
  jsonDetails,
  notice,
  orderLink,
  original,
  table,
  time,
} from '../lib/widgets.js';
import { actionButton } from './order-actions.js';

/**
 * @typedef {import('../lib/types.js').Exception} Exception
 * @typedef {import('../lib/types.js').DeadLetter} DeadLetter
 */
/**
 * @template Row
 * @typedef {import('../lib/widgets.js').Column<Row>} Column
 */

const text = words.attention;

/** @param {Exception} exception */
function resolveButton({ id, kind, order_id }) {
  const name = nameOf(text.kinds, kind);
  const open = () =>
    ask({
      text: text.resolve,
      subject: order_id ? `${name} · ${words.order} ${order_id}` : name,
      fields: [{ ...reasonField(), label: text.resolution }],
      act: ({ reason }) =>
        post(path`exceptions/${id}/resolve`, { resolution: reason }).catch((problem) => {
          throw problem.code === 'illegal_transition' ? new Error(text.resolvedAlready) : problem;
        }),
    });
  return button(text.resolve.label, open, { scope: 'operate', about: name });
}

/** @param {Exception} exception */
function describe({ kind, detail, provider, reference, order_id }) {
  const advice = Object.hasOwn(text.advice, kind) && h('div', { class: 'advice' }, nameOf(text.advice, kind));
  const source = [provider, reference !== order_id && reference].filter(Boolean).join(' · ');
  return [h('strong', {}, nameOf(text.kinds, kind)), aside(source), advice, original(detail)];
}

/** @type {Column<Exception>[]} */
const EXCEPTION_COLUMNS = [
  { title: text.what, kind: 'wide', cell: describe },
  { title: words.order, cell: ({ order_id }) => orderLink(order_id) },
  { title: words.amount, kind: 'number', cell: ({ amount, currency }) => format.money(amount, currency) },
  { title: text.since, cell: ({ created_at }) => time(created_at) },
  { title: words.actions, kind: 'actions', cell: resolveButton },
];

/** @type {Column<Exception>[]} */
const RESOLVED_COLUMNS = [
  {
    title: text.what,
    kind: 'wide',
    cell: ({ kind, detail }) => [h('strong', {}, nameOf(text.kinds, kind)), original(detail)],
  },
  ...EXCEPTION_COLUMNS.slice(1, 3),
  { title: text.resolution, kind: 'wide', cell: ({ resolution, resolved_by }) => [resolution, aside(resolved_by)] },
  { title: words.when, cell: ({ resolved_at }) => resolved_at && time(resolved_at) },
];

/** @param {AbortSignal} signal */
const resolvedView = (signal) => [
  h('a', { class: 'back', href: '#/attention' }, words.nav.attention),
  heading(text.resolved.title),
  h(
    'section',
    { class: 'card' },
    pagedTable({
      route: 'exceptions',
      query: { status: 'resolved' },
      columns: RESOLVED_COLUMNS,
      ifEmpty: text.resolved.none,
      signal,
    }),
  ),
];

/** @type {Column<import('../lib/types.js').Order>[]} */
const REQUEST_COLUMNS = [
  {
    title: words.reason,
    kind: 'wide',
    cell: (order) => [
      h('strong', {}, order.refund_request?.reason ?? text.noReason),
      aside(`${order.buyer} · ${format.units(order.lines)}`),
    ],
  },
  { title: words.order, cell: ({ id }) => orderLink(id) },
  { title: words.amount, kind: 'number', cell: (order) => format.money(order.refundable, order.currency) },
  { title: text.since, cell: ({ refund_request }) => refund_request && time(refund_request.requested_at) },
  {
    title: words.actions,
    kind: 'actions',
    cell: (order) => [
      actionButton('refund', order, { about: order.id }),
      actionButton('deny', order, { about: order.id }),
    ],
  },
];

/** @param {'replay' | 'discard'} action @param {DeadLetter} letter */
function deadLetterButton(action, { id, kind }) {
  const isDangerous = action === 'discard';
  const open = () =>
    ask({
      text: text[action],
      subject: `${kind} · ${id}`,
      fields: [reasonField()],
      isDangerous,
      act: ({ reason }) => post(path`dead-letters/${id}/${action}`, { reason }),
    });
  return button(text[action].label, open, { about: id, look: isDangerous ? 'danger' : undefined });
}

/** @type {Column<DeadLetter>[]} */
const DEAD_LETTER_COLUMNS = [
  {
    title: text.what,
    kind: 'wide',
    cell: ({ id, kind, reason, payload }) => [
      h('strong', {}, `${kind} · ${id}`),
      aside(reason),
      jsonDetails(text.payload, payload),
    ],
  },
  { title: words.order, cell: ({ order_id }) => orderLink(order_id) },
  { title: text.since, cell: ({ created_at }) => time(created_at) },
  {
    title: words.actions,
    kind: 'actions',
    cell: (letter) => [letter.replayable && deadLetterButton('replay', letter), deadLetterButton('discard', letter)],
  },
];

/** @param {Awaited<ReturnType<typeof readDeadLetters>>} deadLetters */
const showDeadLetters = ({ data, hasMore, silent }) => [
  h('div', { class: 'state' }, silent.length > 0 && notice('bad', text.silent(silent.join(', ')))),
  data.length ? table(DEAD_LETTER_COLUMNS, data) : !silent.length && empty(text.deadLetters.none),
  hasMore && empty(text.moreDeadLetters),
];

/** @type {import('../main.js').View} */
export function attentionView({ query, signal }) {
  if (query.get('status') === 'resolved') return resolvedView(signal);
  const timing = { signal, everyMs: 5000 };
  /** @type {(name: import('../lib/queues.js').QueueName, content: HTMLElement) => HTMLElement} */
  const section = (name, content) => card(text[name].title, aside(text[name].about), content);
  /** @type {<Row>(name: keyof QUEUES, columns: Column<Row>[]) => HTMLElement} */
  const queue = (name, columns) =>
    section(name, pagedTable({ ...QUEUES[name], columns, ifEmpty: text[name].none, parameter: name, ...timing }));
  const deadLetters = may('operate')
    ? region({ load: readDeadLetters, show: showDeadLetters, ...timing }).element
    : empty(words.needsScope('operate'));
  return [
    heading(words.nav.attention, h('a', { href: '#/attention?status=resolved' }, text.resolved.title)),
    h(
      'div',
      { class: 'stack queues' },
      section('deadLetters', deadLetters),
      queue('payments', EXCEPTION_COLUMNS),
      queue('refunds', REQUEST_COLUMNS),
      queue('findings', EXCEPTION_COLUMNS),
    ),
  ];
}
