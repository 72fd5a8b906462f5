// Who may use the console and the admin API, and what they have done.
import { call, path, post } from '../lib/api.js';
import { h } from '../lib/dom.js';
import * as format from '../lib/format.js';
import { ask, reasonField, reveal } from '../lib/forms.js';
import { nameOf, words } from '../lib/language.js';
import { pagedTable, wholeTable } from '../lib/loading.js';
import { may } from '../lib/session.js';
import { aside, badge, button, card, empty, heading, orderLink, time } from '../lib/widgets.js';

/** @import {AuditEntry, StaffToken} from '../lib/types.js' */
/** @import {Column} from '../lib/widgets.js' */

const text = words.staff;

function create() {
  const scopes = Object.entries(text.scopes);
  ask({
    text: text.create,
    subject: '',
    fields: [
      { name: 'name', label: text.name, hint: text.nameHint, isHalf: true, input: { required: true, maxlength: 64 } },
      { name: 'expires_at', label: text.expires, isHalf: true, input: { type: 'datetime-local' } },
      ...scopes.map(([name, label]) => ({ name, label, input: { type: 'checkbox', checked: name === 'read' } })),
    ],
    async act({ name, expires_at, ...ticked }) {
      const body = { name, scopes: Object.keys(ticked), expires_at: format.fromLocalInput(expires_at) ?? undefined };
      reveal(words.signIn.token, (await post('tokens', body)).token);
    },
  });
}

/** @param {StaffToken} token */
function stateOf({ revoked_at, expires_at }) {
  if (revoked_at) return 'revoked';
  return expires_at && Date.parse(expires_at) <= Date.now() ? 'expired' : 'active';
}

/** @param {string} name */
const revoke = (name) =>
  ask({
    text: text.revoke,
    subject: name,
    fields: [reasonField()],
    isDangerous: true,
    act: ({ reason }) => call('DELETE', path`tokens/${name}`, { body: { reason } }),
  });

/** @type {Column<StaffToken>[]} */
const TOKEN_COLUMNS = [
  {
    title: text.name,
    kind: 'wide',
    cell: ({ name, scopes }) => [name, aside(scopes.map((scope) => nameOf(text.scopes, scope)).join(' · '))],
  },
  { title: words.status, cell: (token) => badge(text.states, stateOf(token)) },
  { title: text.expires, cell: ({ expires_at }) => (expires_at ? time(expires_at) : text.never) },
  {
    title: words.actions,
    kind: 'actions',
    cell: ({ name, revoked_at }) =>
      !revoked_at && button(text.revoke.label, () => revoke(name), { about: name, look: 'danger' }),
  },
];

/** A command leaves its entry in the transaction that carries it out. @param {AuditEntry} entry */
function outcomeOf({ method, status }) {
  if (status === null || status >= 500) return method === 'COMMAND' ? 'succeeded' : 'unknown';
  return status < 400 ? 'succeeded' : 'refused';
}

/** @type {Column<AuditEntry>[]} */
const AUDIT_COLUMNS = [
  {
    title: words.attention.what,
    kind: 'wide',
    cell: (entry) => [`${entry.method} ${entry.path.replace('/admin/v1', '')}`, aside(entry.reason)],
  },
  { title: words.by, cell: ({ actor }) => actor },
  { title: words.status, cell: (entry) => badge(text.outcomes, outcomeOf(entry)) },
  { title: words.order, cell: ({ order_id }) => orderLink(order_id) },
  { title: words.when, cell: ({ at }) => time(at) },
];

/** @type {import('../main.js').View} */
export const staffView = ({ signal }) => [
  heading(words.nav.staff, button(text.create.short, create, { scope: 'operate', look: 'primary' })),
  ...(may('operate')
    ? [
        card(text.tokens, wholeTable({ route: 'tokens', columns: TOKEN_COLUMNS, ifEmpty: '', signal })),
        card(text.audit, pagedTable({ route: 'audit', columns: AUDIT_COLUMNS, ifEmpty: text.noAudit, signal })),
      ]
    : [h('section', { class: 'card' }, empty(words.needsScope('operate')))]),
];
