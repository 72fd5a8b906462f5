import { decimalsOf, toDecimal } from '../rules/money.js';
import { locale } from './language.js';

export const NOTHING = '—';

/** @type {Intl.DateTimeFormatOptions} */
const CLOCK = { hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' };
const clocks = new Intl.DateTimeFormat(locale, CLOCK);
const dates = new Intl.DateTimeFormat(locale, { year: 'numeric', month: 'short', day: 'numeric', ...CLOCK });

/** @param {string | number} time */
export const clock = (time) => clocks.format(new Date(time));
/** @param {string} time */
export const dateTime = (time) => dates.format(new Date(time));

export const number = new Intl.NumberFormat(locale, { maximumFractionDigits: 1 }).format;
export const signed = new Intl.NumberFormat(locale, { signDisplay: 'exceptZero' }).format;
export const compact = new Intl.NumberFormat(locale, { notation: 'compact', maximumFractionDigits: 1 }).format;
export const percent = new Intl.NumberFormat(locale, { style: 'percent', maximumFractionDigits: 1 }).format;

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${number(ms)} ms`;
  if (ms < 120_000) return `${number(ms < 10_000 ? ms / 1000 : Math.round(ms / 1000))} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${number(Math.round(ms / 3_600_000))} h`;
}

/** @param {number} amount In minor units. @param {string | null} currency */
export function money(amount, currency) {
  if (!currency || !/^[A-Z]{3}$/.test(currency)) return NOTHING;
  const style = new Intl.NumberFormat(locale, {
    style: 'currency',
    currency,
    minimumFractionDigits: decimalsOf(currency),
  });
  return style.format(/** @type {`${number}`} */ ((amount < 0 ? '-' : '') + toDecimal(Math.abs(amount), currency)));
}

/** @param {import('./types.js').Units[]} lines */
export const units = (lines) => lines.map(({ sku, quantity }) => `${quantity} × ${sku}`).join(', ');

/** The value of a datetime-local input. @param {string | null} time */
export function toLocalInput(time) {
  if (!time) return '';
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** @param {string | null} value */
export const fromLocalInput = (value) => (value ? new Date(value).toJSON() : null);
