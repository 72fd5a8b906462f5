// The changes that staff can make to a SKU.
import { call, faultIn, get, IF_NEW, ifUnchanged, Problem, path, post } from '../lib/api.js';
import * as format from '../lib/format.js';
import { ask, REQUIRED_TEXT, reasonField } from '../lib/forms.js';
import { words } from '../lib/language.js';
import { readTerms, termFields } from '../lib/terms.js';
import { button } from '../lib/widgets.js';
import { fromDecimal, toDecimal } from '../rules/money.js';
import { SKU_RULES } from './sku-rules.js';

/** @typedef {import('../lib/types.js').Sku} Sku */

const text = words.stock;

/** @type {(sku?: Sku) => import('../lib/forms.js').Field[]} */
function skuFields(sku) {
  const rules = termFields(SKU_RULES, sku);
  const fields = [
    { name: 'title', label: text.title, value: sku?.title, input: { ...REQUIRED_TEXT, maxlength: 200 }, isHalf: false },
    {
      name: 'price',
      label: text.price,
      value: sku && toDecimal(sku.price, sku.currency),
      input: { required: true, inputmode: 'decimal' },
    },
    {
      name: 'currency',
      label: text.currency,
      value: sku?.currency,
      input: { required: true, pattern: '[A-Za-z]{3}', placeholder: 'USD' },
    },
    ...rules.filter(({ isHalf }) => isHalf),
    { name: 'seller', label: words.seller, value: sku?.seller, input: { maxlength: 255 }, isHalf: false },
    ...rules.filter(({ isHalf }) => !isHalf),
  ];
  return fields.map((field) => ({ isHalf: true, ...field }));
}

/** @param {import('../lib/forms.js').Values} values */
function readSku(values) {
  const currency = values.currency.toUpperCase();
  const price = fromDecimal(values.price, currency);
  if (price === null) throw faultIn('price', words.badAmount(toDecimal(1250, currency)));
  return { title: values.title, price, currency, seller: values.seller || null, ...readTerms(SKU_RULES, values) };
}

/**
 * PUT replaces all terms, so they are read afresh. A colleague's change of another term stays, and one of the same term
 * is not overwritten unseen.
 * @param {Sku} seen @param {Partial<Sku>} changes
 */
async function change(seen, changes) {
  const route = path`skus/${seen.sku}`;
  const present = await get(route);
  const names = /** @type {(keyof Sku)[]} */ (Object.keys(changes));
  if (names.some((name) => present[name] !== seen[name] && present[name] !== changes[name]))
    throw new Problem({ code: 'version_changed' });
  return call('PUT', route, { body: { ...present, ...changes }, headers: ifUnchanged(present) });
}

/** @param {Sku} sku */
const subjectOf = ({ sku, title }) => `${title} · ${sku}`;

/** @param {Sku} sku */
function edit(sku) {
  /** @param {[string, unknown]} term */
  const isEdited = ([name, value]) => value !== sku[/** @type {keyof Sku} */ (name)];
  ask({
    text: text.edit,
    subject: subjectOf(sku),
    fields: skuFields(sku),
    act: (values) => change(sku, Object.fromEntries(Object.entries(readSku(values)).filter(isEdited))),
  });
}

/** @param {Sku} sku */
function adjust(sku) {
  const delta = { name: 'delta', label: text.delta, hint: text.deltaHint(format.number(sku.available)) };
  ask({
    text: text.adjust,
    subject: subjectOf(sku),
    fields: [{ ...delta, input: { type: 'number', required: true } }, reasonField(text.ledgerHint)],
    act: ({ delta, reason }, key) => post(path`skus/${sku.sku}/stock`, { delta: Number(delta), reason }, key),
  });
}

/** @param {Sku} sku */
export function countButton(sku) {
  const open = () =>
    ask({
      text: text.count,
      subject: subjectOf(sku),
      fields: [
        { name: 'on_hand', label: text.onHand, isHalf: true, input: { type: 'number', min: 0, required: true } },
        {
          name: 'counted_at',
          label: text.countedAt,
          hint: text.countedHint,
          isHalf: true,
          input: { type: 'datetime-local' },
        },
        reasonField(text.ledgerHint),
      ],
      act: ({ on_hand, counted_at, reason }, key) =>
        call('PUT', path`skus/${sku.sku}/stock`, {
          key,
          body: { on_hand: Number(on_hand), counted_at: format.fromLocalInput(counted_at) ?? undefined, reason },
        }),
    });
  return button(text.count.short, open, { scope: 'catalog' });
}

export function createSku() {
  ask({
    text: text.create,
    subject: '',
    fields: [
      {
        name: 'sku',
        label: text.sku,
        input: { required: true, pattern: '(?!\\.\\.?$)[^,]*[^,\\s][^,]*', maxlength: 64 },
      },
      ...skuFields(),
    ],
    async act(values) {
      const body = readSku(values);
      await call('PUT', path`skus/${values.sku}`, { body, headers: IF_NEW }).catch((problem) => {
        throw problem.code === 'version_changed' ? faultIn('sku', text.exists) : problem;
      });
      location.hash = path`#/stock/${values.sku}`;
    },
  });
}

/** @param {Sku} sku */
export function skuButtons(sku) {
  const options = { scope: /** @type {const} */ ('catalog'), about: sku.sku };
  const toggle = sku.paused ? text.resume : text.pause;
  const askToToggle = () =>
    ask({ text: toggle, subject: subjectOf(sku), fields: [], act: () => change(sku, { paused: !sku.paused }) });
  return [
    button(text.adjust.short, () => adjust(sku), options),
    button(text.edit.short, () => edit(sku), options),
    button(toggle.short, askToToggle, options),
  ];
}
