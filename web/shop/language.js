// The visitor's language, and numbers and refusals in it.
import { chinese } from './chinese.js';
import { english } from './english.js';
import { NoAnswer, Refusal } from './orderly.js';

const CHOICE = 'shop.language';

// Orderly counts in ISO 4217's minor units, and for some currencies Intl shows fewer digits than those.
const CURRENCIES_BY_DIGITS = Object.entries({
  0: 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF',
  3: 'BHD IQD JOD KWD LYD OMR TND',
  4: 'CLF UYW',
});

let current = (localStorage.getItem(CHOICE) ?? navigator.language).startsWith('zh') ? chinese : english;

const other = () => (current === english ? chinese : english);

export const text = () => current;

/**
 * @param {object} texts
 * @param {string} name
 * @returns {string | undefined}
 */
export const lookUp = (texts, name) => new Map(Object.entries(texts)).get(name);

export function translatePage() {
  document.documentElement.lang = current.tag;
  document.title = current.shop;
  for (const target of document.querySelectorAll('[data-text]'))
    target.textContent = lookUp(current, String(target.getAttribute('data-text'))) ?? '';
  Object.assign(document.getElementById('language') ?? {}, { lang: other().tag, textContent: other().name });
}

export function switchLanguage() {
  current = other();
  localStorage.setItem(CHOICE, current.tag);
  translatePage();
}

/**
 * @param {number} minorUnits
 * @param {string} currency
 */
export function formatMoney(minorUnits, currency) {
  const digits = Number(CURRENCIES_BY_DIGITS.find(([, codes]) => codes.includes(currency))?.[0] ?? 2);
  return (minorUnits / 10 ** digits).toLocaleString(current.tag, {
    style: 'currency',
    currency,
    minimumFractionDigits: digits,
  });
}

/**
 * As 1:05, or 26:01:05. It is rounded up, so that a countdown never shows 0:00 before its end.
 * @param {number} durationMs
 */
export function formatDuration(durationMs) {
  const seconds = Math.ceil(durationMs / 1000);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60].slice(seconds < 3600 ? 1 : 0);
  return parts.map((part, place) => String(part).padStart(place ? 2 : 1, '0')).join(':');
}

/**
 * Goes by a problem's `code`. Its `detail` is English, and meant for developers.
 * @param {unknown} error
 */
export function explain(error) {
  if (error instanceof NoAnswer) return current.noAnswer;
  if (!(error instanceof Refusal)) return current.wentWrong(String(error));
  const { code, detail, may_return } = error.problem;
  return lookUp(current.refusal, may_return ? 'sold_out_for_now' : code) ?? current.wentWrong(detail);
}
