// The small parts that the views are made of.
import { placeIn } from './address.js';
import { Problem, path } from './api.js';
import { h, svg } from './dom.js';
import * as format from './format.js';
import { nameOf, words } from './language.js';
import { may } from './session.js';

/**
 * @typedef {import('./dom.js').Content} Content
 * @typedef {'good' | 'warning' | 'bad' | 'info' | 'neutral'} Tone
 */
/**
 * @template Row
 * @typedef {{title: string, cell: (row: Row) => Content, kind?: 'number' | 'wide' | 'actions'}} Column
 */

const TOAST_MS = 6000;

/** @type {Record<string, Tone>} */
const TONES = {
  paid: 'good',
  shipped: 'good',
  completed: 'good',
  succeeded: 'good',
  sold: 'good',
  on_sale: 'good',
  delivered: 'good',
  active: 'good',
  created: 'good',
  changed: 'info',
  failing: 'bad',
  refused: 'bad',
  shipping: 'info',
  paying: 'info',
  upcoming: 'info',
  waitlist: 'info',
  offered: 'info',
  ordered: 'good',
  reserving: 'warning',
  pending_payment: 'warning',
  pending: 'warning',
  refunding: 'warning',
  held: 'warning',
  paused: 'warning',
  rejected: 'bad',
  failed: 'bad',
  bounced: 'bad',
};

/** @param {string} status */
export const toneOf = (status) => TONES[status] ?? 'neutral';

/** @type {(names: Record<string, string>, status: string) => HTMLElement} */
export const badge = (names, status) => h('span', { class: `badge ${toneOf(status)}` }, nameOf(names, status));

/** @param {Content[]} content */
export const aside = (...content) => h('div', { class: 'aside' }, ...content);

/** @param {string} at */
export const time = (at) => h('time', { datetime: at, title: at }, format.dateTime(at));

/** @param {string | null} id */
export const orderLink = (id) => (id ? h('a', { class: 'id', href: path`#/orders/${id}` }, id) : format.NOTHING);

/** @param {keyof words['nav']} section */
export const backTo = (section) => h('a', { class: 'back', href: placeIn(section) }, words.nav[section]);

/** @type {(title: Content, ...tools: Content[]) => HTMLElement} */
export const heading = (title, ...tools) =>
  h('div', { class: 'heading' }, h('h1', {}, title), h('div', { class: 'tools' }, ...tools));

/** @type {(title: Content, ...content: Content[]) => HTMLElement} */
export const card = (title, ...content) => h('section', { class: 'card' }, h('h2', {}, title), ...content);

/**
 * It is disabled if the token lacks `scope`. `about` tells apart the same button on different rows.
 * @param {string} label @param {() => unknown} onclick
 * @param {{scope?: import('./types.js').Scope, look?: 'primary' | 'danger', about?: string, disabled?: boolean}} options
 */
export function button(label, onclick, { scope, look, about, disabled } = {}) {
  const title = scope && !may(scope) && words.needsScope(scope);
  const named = { 'aria-label': about && `${label}: ${about}`, title };
  return h('button', { type: 'button', class: look, disabled: disabled || Boolean(title), onclick, ...named }, label);
}

/**
 * @template Row
 * @param {Column<Row>[]} columns @param {Row[]} rows
 */
export function table(columns, rows) {
  /** @param {Row} row */
  const cells = (row) =>
    columns.map(({ title, cell, kind }) => h('td', { class: kind, 'data-title': title }, h('div', {}, cell(row))));
  const titles = columns.map(({ title, kind }) => h('th', { scope: 'col', class: kind }, h('span', {}, title)));
  const body = rows.map((row) => h('tr', {}, cells(row)));
  return h('table', {}, h('thead', {}, h('tr', {}, titles)), h('tbody', {}, body));
}

/** Rows without a value are left out. @param {[string, Content][]} rows */
export function facts(rows) {
  const shown = rows
    .filter(([, value]) => value)
    .map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value)));
  return h('dl', { class: 'facts' }, shown);
}

/** @type {(label: string, value: object) => HTMLElement} */
export const jsonDetails = (label, value) =>
  h('details', {}, h('summary', {}, label), h('pre', {}, JSON.stringify(value, null, 2)));

/** The server's own words, which are English and count in minor units. @param {string | null} text */
export const original = (text) =>
  text && h('details', {}, h('summary', {}, words.original), h('div', { lang: 'en', class: 'aside' }, text));

/** @param {Tone} tone */
export function icon(tone) {
  const marks = { good: 'M7.5 12.5l3 3 6-7', bad: 'M9 9l6 6M15 9l-6 6', warning: 'M12 7v6M12 17v0' };
  const d = { ...marks, info: 'M12 7v0M12 11v6', neutral: 'M8 12h8' }[tone];
  const shapes = [svg('circle', { cx: 12, cy: 12, r: 11 }), svg('path', { d })];
  return svg('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': 'true' }, shapes);
}

/** @type {(tone: Tone, message: Content, ...tools: Content[]) => HTMLElement} */
export const notice = (tone, message, ...tools) =>
  h(
    'div',
    { class: `notice ${tone}`, role: tone === 'bad' ? 'alert' : 'status' },
    icon(tone),
    h('div', { class: 'message' }, message),
    h('div', { class: 'tools' }, ...tools),
  );

/** @type {(error: unknown, ...tools: Content[]) => HTMLElement} */
export function failure(error, ...tools) {
  const detail = error instanceof Problem && original(error.detail);
  return notice('bad', [h('strong', {}, error instanceof Error ? error.message : String(error)), detail], ...tools);
}

/** @param {string} message */
export const empty = (message) => h('p', { class: 'empty' }, message);

export const loading = () => h('p', { class: 'empty loading', role: 'status' }, words.loading);

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  const place = document.getElementById('toast');
  place?.replaceChildren(h('p', {}, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => place?.replaceChildren(), TOAST_MS);
}
