import { en } from '../words/en.js';
import { zh } from '../words/zh.js';

const CHOICE = 'orderly.language';
const isChinese = (localStorage.getItem(CHOICE) ?? navigator.language).startsWith('zh');

export const words = isChinese ? zh : en;
export const otherWords = isChinese ? en : zh;

/** For dates and numbers. English keeps the browser's own region. */
export const locale = !isChinese && navigator.language.startsWith('en') ? navigator.language : words.tag;

export function switchLanguage() {
  localStorage.setItem(CHOICE, otherWords.tag);
  location.reload();
}

/**
 * The name of one of the API's codes. What the table lacks, such as a reason that staff typed, is shown as it is.
 * @type {(names: Record<string, string>, code: string) => string}
 */
export const nameOf = (names, code) => (Object.hasOwn(names, code) ? names[code] : code);
