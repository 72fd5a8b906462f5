// Fields that choose some of an order's units.
import { words } from '../lib/language.js';

/** @import {Field, Values} from '../lib/forms.js' */
/** @import {Units} from '../lib/types.js' */

const text = words.orderActions;

/** @type {(left: Units[], chosen: Units[]) => Field[]} */
export const unitFields = (left, chosen) =>
  left.map(({ sku, quantity }, index) => ({
    name: `units-${index}`,
    label: text.unitsOf(sku, quantity),
    value: String(Math.min(quantity, chosen.find((units) => units.sku === sku)?.quantity ?? 0)),
    input: { type: 'number', min: 0, max: quantity, required: true },
    isHalf: true,
  }));

/** @param {Units[]} left @param {Values} values @param {boolean} [mayBeNone] */
export function readUnits(left, values, mayBeNone) {
  const lines = left.map(({ sku }, index) => ({ sku, quantity: Number(values[`units-${index}`]) }));
  if (!mayBeNone && lines.every(({ quantity }) => !quantity)) throw new Error(text.noUnits);
  return lines.filter(({ quantity }) => quantity);
}
