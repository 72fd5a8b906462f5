// Keeps a part of the page filled from the API, through its loading, empty and error states.
import { readAddress, setParameter } from './address.js';
import { get, getPage, Problem } from './api.js';
import { h, patch } from './dom.js';
import { words } from './language.js';
import { button, empty, failure, loading, table } from './widgets.js';

/** @typedef {import('./dom.js').Content} Content */

const FIRST_PAUSE_MS = 200;
const PAGE_SIZE = 25;

/** Fired at the window once staff have changed something. */
export const CHANGED = 'changed';

/**
 * Runs `work` now, and again `everyMs` after each run while the tab is in view. A change by staff takes effect a
 * moment after its answer, so the runs that follow one come sooner. `work` should drop its result once `isStale`.
 * @param {(isStale: () => boolean) => Promise<void>} work
 * @param {{signal: AbortSignal, everyMs?: number}} options
 * @returns {() => void} Runs it at once.
 */
export function repeat(work, { signal, everyMs = 0 }) {
  let timer = 0;
  let runs = 0;
  /** @param {number} pauseMs */
  async function run(pauseMs) {
    clearTimeout(timer);
    const thisRun = ++runs;
    const isStale = () => signal.aborted || thisRun !== runs;
    if (!isStale()) await work(isStale);
    if (everyMs && !isStale() && !document.hidden) timer = setTimeout(run, pauseMs, Math.min(2 * pauseMs, everyMs));
  }
  addEventListener(CHANGED, () => run(FIRST_PAUSE_MS), { signal });
  document.addEventListener('visibilitychange', () => everyMs && !document.hidden && run(everyMs), { signal });
  run(everyMs);
  return () => run(everyMs);
}

/**
 * An element that shows what `load` brings. If a later load fails, the old content stays, dimmed, under the error.
 * @template Data
 * @param {{load: () => Promise<Data>, show: (data: Data) => Content, signal: AbortSignal, everyMs?: number}} options
 */
export function region({ load, show, ...timing }) {
  const state = h('div', { class: 'state' }, loading());
  const content = h('div', { class: 'content' });
  const refresh = repeat(async (isStale) => {
    try {
      const data = await load();
      if (isStale()) return;
      patch(content, show(data));
      patch(state);
    } catch (error) {
      if (!(error instanceof Problem)) reportError(error);
      if (!isStale()) patch(state, failure(error, button(words.retry, refresh)));
    }
  }, timing);
  return { element: h('div', { class: 'region' }, state, content), refresh };
}

/**
 * One of the API's lists, a page at a time. The URL keeps the place, under the name `parameter`.
 * @template Row
 * @param {{route: string, query?: import('./api.js').Query, columns: import('./widgets.js').Column<Row>[],
 *   ifEmpty: string, parameter?: string, signal: AbortSignal, everyMs?: number}} options
 */
export function pagedTable({ route, query, columns, ifEmpty, parameter = 'page', ...timing }) {
  /** The cursors that led to the wanted page. @type {string[]} */
  let wanted = readAddress().query.getAll(parameter);
  /** @type {(label: string, trail: string[] | false) => HTMLElement} */
  const turn = (label, trail) => button(label, () => trail && go(trail), { disabled: !trail });
  /** @param {string[]} trail */
  function go(trail) {
    wanted = trail;
    setParameter(parameter, trail);
    refresh();
  }
  const { element, refresh } = region({
    ...timing,
    load: async () => ({
      trail: wanted,
      ...(await getPage(route, { ...query, limit: PAGE_SIZE, cursor: wanted.at(-1) })),
    }),
    show: ({ trail, data, next_cursor }) => [
      data.length
        ? table(columns, data)
        : empty(next_cursor ? words.nothingSoFar : trail.length ? words.noMore : ifEmpty),
      (trail.length > 0 || next_cursor) &&
        h(
          'div',
          { class: 'pager' },
          h('span', { role: 'status' }, words.page(trail.length + 1)),
          turn(words.newer, trail.length > 0 && trail.slice(0, -1)),
          turn(words.older, next_cursor !== null && [...trail, next_cursor]),
        ),
    ],
  });
  return element;
}

/**
 * A list that the API gives whole.
 * @template Row
 * @param {{route: string, columns: import('./widgets.js').Column<Row>[], ifEmpty: string, signal: AbortSignal,
 *   everyMs?: number}} options
 */
export const wholeTable = ({ route, columns, ifEmpty, ...timing }) =>
  region({
    ...timing,
    load: () => get(route),
    show: ({ data }) => (data.length ? table(columns, data) : empty(ifEmpty)),
  }).element;
