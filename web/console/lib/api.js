// Calls the admin API.
import { nameOf, words } from './language.js';
import { storedToken } from './session.js';

/** @typedef {Record<string, string | number | null | undefined>} Query */

const BASE = '../admin/v1/';
const TIMEOUT_MS = 15_000;
const MAX_EMPTY_PAGES = 10;

/** Fired at the window when the gateway no longer takes the session's token. */
export const TOKEN_REFUSED = 'token-refused';

/** A call that failed. `message` is in the console's language, and `detail` in the gateway's own words. */
export class Problem extends Error {
  /** @param {{code: string, detail?: string, field?: string, amount?: number}} problem */
  constructor({ code, detail = '', field = '', amount }) {
    super(nameOf(words.problems, code));
    this.code = code;
    this.field = field;
    this.amount = amount;
    this.detail = code === 'unauthenticated' ? '' : detail; // it would say the same again
  }
}

/** A refusal that the console words itself. @type {(field: string, message: string) => Error} */
export const faultIn = (field, message) => Object.assign(new Error(message), { field });

/** @type {WeakMap<object, string>} */
const etags = new WeakMap();

/** Headers for a change that is refused if a colleague was first. @param {object} read What a call has returned. */
export const ifUnchanged = (read) => ({ 'If-Match': String(etags.get(read)) });
export const IF_NEW = { 'If-None-Match': '*' };

/** A template tag that percent-encodes what is put in. @param {TemplateStringsArray} parts @param {string[]} values */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/**
 * @param {string} method @param {string} route
 * @param {{query?: Query, body?: object, headers?: Record<string, string>, key?: string, token?: string | null, timeoutMs?: number}} options
 * @returns {Promise<any>}
 */
export async function call(method, route, options) {
  const { query = {}, body, key, token = storedToken(), timeoutMs = TIMEOUT_MS } = options;
  const given = Object.entries(query).flatMap(([name, value]) => (value ? path`${name}=${String(value)}` : []));
  const headers = new Headers({ ...options.headers, Authorization: `Bearer ${token}` });
  if (body) headers.set('Content-Type', 'application/json');
  if (key) headers.set('Idempotency-Key', key);
  const request = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(timeoutMs) };
  const reply = await fetch(BASE + route + (given.length ? `?${given.join('&')}` : ''), {
    ...request,
    cache: 'no-store',
  })
    .then(async (response) => ({ isOk: response.ok, etag: response.headers.get('ETag'), json: await response.json() }))
    .catch(() => null);
  if (reply?.etag) etags.set(reply.json, reply.etag);
  if (reply?.isOk) return reply.json;
  const problem = new Problem(reply?.json?.code ? reply.json : { code: 'no_answer' });
  if (problem.code === 'unauthenticated' && token === storedToken()) dispatchEvent(new Event(TOKEN_REFUSED));
  throw problem;
}

/** @param {string} route @param {Query} [query] */
export const get = (route, query) => call('GET', route, { query });

/** @param {string} route @param {object} body @param {string} [key] */
export const post = (route, body, key) => call('POST', route, { body, key });

/**
 * A search reads only so many orders for one page, which can then be empty and yet not the last.
 * @param {string} route @param {Query} query
 * @returns {Promise<import('./types.js').Page<any>>}
 */
export async function getPage(route, query) {
  let page = await get(route, query);
  for (let empty = 1; empty < MAX_EMPTY_PAGES && !page.data.length && page.next_cursor; empty++)
    page = await get(route, { ...query, cursor: page.next_cursor });
  return page;
}

/** Up to `maxPages` of a list, as one page. @type {(route: string, query: Query, maxPages: number) => Promise<any>} */
export async function getAll(route, query, maxPages) {
  let whole = await get(route, query);
  for (let pages = 1; pages < maxPages && whole.next_cursor; pages++) {
    const page = await get(route, { ...query, cursor: whole.next_cursor });
    whole = { ...page, data: whole.data.concat(page.data) };
  }
  return whole;
}

/** crypto.randomUUID is missing from pages that came over plain HTTP. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');
