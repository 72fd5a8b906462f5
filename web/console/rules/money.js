// Amounts are whole numbers of ISO 4217's minor unit. Browsers count some currencies otherwise, so they are not asked.

const UNUSUAL_DECIMALS = {
  0: 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF',
  3: 'BHD IQD JOD KWD LYD OMR TND',
  4: 'CLF UYW',
};

/** @param {string} currency */
export const decimalsOf = (currency) =>
  Number(Object.entries(UNUSUAL_DECIMALS).find(([, codes]) => codes.split(' ').includes(currency))?.[0] ?? 2);

/** As in 12.50. @param {number} amount @param {string} currency */
export function toDecimal(amount, currency) {
  const decimals = decimalsOf(currency);
  const digits = String(amount).padStart(decimals + 1, '0');
  return decimals ? `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}` : digits;
}

/** Null unless it is exact. A comma could be read in two ways. @param {string} text @param {string} currency */
export function fromDecimal(text, currency) {
  const decimals = decimalsOf(currency);
  const [, whole, fraction = ''] = /^(\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  if (!whole || /[^0]/.test(fraction.slice(decimals))) return null;
  const amount = Number(whole + fraction.slice(0, decimals).padEnd(decimals, '0'));
  return Number.isSafeInteger(amount) ? amount : null;
}
