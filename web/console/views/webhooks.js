// The shop's webhooks, and the deliveries of each.
import { leaveFor } from '../lib/address.js';
import { call, get, path, post } from '../lib/api.js';
import { h } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { ask, field, form, reveal, search } from '../lib/forms.js';
import { words } from '../lib/language.js';
import { pagedTable, region, wholeTable } from '../lib/loading.js';
import { may } from '../lib/session.js';
import { KINDS, readTerms, termFacts, termFields } from '../lib/terms.js';
import { aside, backTo, badge, button, card, empty, facts, heading, notice, time } from '../lib/widgets.js';

/** @import {Delivery, Webhook} from '../lib/types.js' */
/** @import {Column} from '../lib/widgets.js' */

const text = words.webhooks;
const TIMING = { everyMs: 2000 };

/** @type {import('../lib/terms.js').Term[]} */
const TERMS = [
  { name: 'url', kind: KINDS.text, label: text.url, isRequired: true },
  { name: 'types', kind: KINDS.list, label: text.types, hint: text.typesHint },
  { name: 'batch', kind: KINDS.switch, label: text.batch },
];

/** @param {Webhook} [webhook] */
const termsOf = (webhook) => termFields(TERMS, webhook).map((each) => ({ ...each, isHalf: false }));

/** @param {import('../lib/forms.js').Values} values */
function readWebhook(values) {
  const terms = readTerms(TERMS, values);
  return { ...terms, types: terms.types ?? [] };
}

/** @param {Webhook} webhook */
const stateBadge = ({ paused, failures }) => badge(text.states, paused ? 'paused' : failures ? 'failing' : 'active');

/** @type {Column<Webhook>[]} */
const COLUMNS = [
  {
    title: text.url,
    kind: 'wide',
    cell: ({ id, url, types }) => [
      h('a', { href: path`#/webhooks/${id}` }, url),
      aside(types.join(', ') || text.allTypes),
    ],
  },
  { title: words.status, cell: stateBadge },
  { title: text.lastDelivered, cell: ({ last_delivered_at: at }) => (at ? time(at) : format.NOTHING) },
  { title: text.waitingSince, cell: ({ oldest_pending_at: at }) => (at ? time(at) : format.NOTHING) },
];

const create = () =>
  ask({
    text: text.create,
    subject: '',
    fields: termsOf(),
    act: async (values) => reveal(text.secret, (await post('webhooks', readWebhook(values))).secret),
  });

/** @type {import('../main.js').View} */
export const webhooksView = ({ signal }) => [
  heading(words.nav.webhooks, button(text.create.short, create, { scope: 'operate', look: 'primary' })),
  h(
    'section',
    { class: 'card' },
    may('operate')
      ? wholeTable({ route: 'webhooks', columns: COLUMNS, ifEmpty: text.none, signal, ...TIMING })
      : empty(words.needsScope('operate')),
  ),
];

/** @param {string} route @param {object} which */
async function replay(route, which) {
  let cursor;
  do cursor = (await post(`${route}/replay`, { ...which, cursor })).next_cursor;
  while (cursor);
}

/** @param {Webhook} webhook */
function buttons(webhook) {
  const route = path`webhooks/${webhook.id}`;
  /** @type {(name: 'edit' | 'pause' | 'resume' | 'test' | 'rotate' | 'replay' | 'remove',
   *   act: (values: import('../lib/forms.js').Values) => Promise<unknown>,
   *   fields?: import('../lib/forms.js').Field[]) => HTMLElement} */
  function action(name, act, fields = []) {
    const isDangerous = name === 'remove';
    const open = () => ask({ text: text[name], subject: webhook.url, fields, act, isDangerous });
    return button(text[name].label, open, { look: isDangerous ? 'danger' : undefined });
  }
  const since = { name: 'since', label: text.since, hint: text.sinceHint, input: { type: 'datetime-local' } };
  return [
    action('test', () => post(`${route}/test`, {})),
    action('replay', (values) => replay(route, { since: format.fromLocalInput(values.since) ?? undefined }), [since]),
    action('edit', (values) => call('PATCH', route, { body: readWebhook(values) }), termsOf(webhook)),
    action(webhook.paused ? 'resume' : 'pause', () => call('PATCH', route, { body: { paused: !webhook.paused } })),
    action('rotate', async () => reveal(text.secret, (await post(`${route}/rotate`, {})).secret)),
    action('remove', () => call('DELETE', route, {}).then(() => leaveFor('webhooks'))),
  ];
}

/** @param {Webhook} webhook */
const show = (webhook) => [
  heading([h('span', {}, `${text.one} ${webhook.id}`), stateBadge(webhook)], buttons(webhook)),
  h('div', {}, webhook.has_failed_deliveries && notice('warning', text.someFailed)),
  card(
    words.orders.details,
    facts([
      ...termFacts(TERMS, { ...webhook, types: webhook.types.length ? webhook.types : [text.allTypes] }),
      [text.waitingSince, webhook.oldest_pending_at && time(webhook.oldest_pending_at)],
    ]),
  ),
];

/** @type {(route: string) => Column<Delivery>[]} */
const deliveryColumns = (route) => [
  {
    title: text.event,
    kind: 'wide',
    cell: ({ event_type, event_id, events }) => [
      event_type + (events > 1 ? words.orders.moreLines(events - 1) : ''),
      aside(event_id),
    ],
  },
  { title: words.status, cell: ({ status, last_result }) => [badge(text.deliveryStates, status), aside(last_result)] },
  { title: text.attempts, kind: 'number', cell: ({ attempts }) => format.number(attempts) },
  { title: words.when, cell: ({ created_at }) => time(created_at) },
  { title: text.nextAttempt, cell: ({ next_attempt_at: at }) => (at ? time(at) : format.NOTHING) },
  {
    title: words.actions,
    kind: 'actions',
    cell: ({ id, event_id }) =>
      button(
        text.resend.label,
        () => ask({ text: text.resend, subject: event_id, fields: [], act: () => replay(route, { delivery: id }) }),
        { about: event_id },
      ),
  },
];

/** @type {import('../main.js').View} */
export function webhookView({ id, query, signal }) {
  const route = path`webhooks/${id}`;
  const status = query.get('status');
  const filter = form(
    { class: 'filters single', role: 'search' },
    (values) => search(route, values),
    field({
      name: 'status',
      label: words.status,
      value: status,
      choices: { '': words.sales.anyStatus, ...text.deliveryStates },
    }),
    h('div', { class: 'tools' }, h('button', {}, words.search)),
  );
  const timing = { signal, ...TIMING };
  const list = { route: `${route}/deliveries`, query: { status }, columns: deliveryColumns(route) };
  return [
    backTo('webhooks'),
    region({ load: () => get(route), show, ...timing }).element,
    card(text.deliveries, filter, pagedTable({ ...list, ifEmpty: text.noDeliveries, ...timing })),
  ];
}
