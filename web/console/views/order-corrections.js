// Corrections of an order's address and parcels, and the erasure of its buyer.
import { call, ifUnchanged, path, post } from '../lib/api.js';
import { ask, REQUIRED_TEXT, reasonField } from '../lib/forms.js';
import { nameOf, words } from '../lib/language.js';
import { button } from '../lib/widgets.js';
import { ADDRESS_PARTS } from '../rules/csv.js';

/** @import {Order, Shipment} from '../lib/types.js' */

const text = words.corrections;

/** @type {(order: Order, body: object) => Promise<unknown>} */
const correct = (order, body) => call('PATCH', path`orders/${order.id}`, { body, headers: ifUnchanged(order) });

/** @param {Order} order */
function correctAddress(order) {
  const stored = (/** @type {string} */ part) => order.shipping_address?.[part] ?? '';
  ask({
    text: text.address,
    subject: `${words.order} ${order.id} · ${order.buyer}`,
    fields: [
      ...ADDRESS_PARTS.map((part) => ({
        name: `shipping_address.${part}`,
        label: nameOf(text.parts, part),
        value: stored(part),
        isHalf: true,
      })),
      reasonField(),
    ],
    act(values) {
      const parts = ADDRESS_PARTS.map((part) => [part, values[`shipping_address.${part}`]]);
      const changed = parts.filter(([part, value]) => value !== stored(part));
      if (!changed.length) throw new Error(text.nothingChanged);
      const shipping_address = Object.fromEntries(changed.map(([part, value]) => [part, value || null]));
      return correct(order, { shipping_address, reason: values.reason });
    },
  });
}

/** @param {Order} order @param {Shipment} parcel */
export function parcelButton(order, { id, carrier, tracking_number }) {
  const common = { input: { ...REQUIRED_TEXT, maxlength: 255 }, isHalf: true };
  const open = () =>
    ask({
      text: text.parcel,
      subject: `${words.order} ${order.id} · ${order.buyer}`,
      fields: [
        { name: 'carrier', label: words.orderActions.carrier, value: carrier, ...common },
        { name: 'tracking_number', label: words.orderActions.trackingNumber, value: tracking_number, ...common },
        reasonField(),
      ],
      act: (values) => correct(order, { shipment_id: id, ...values }),
    });
  return button(text.parcel.short, open, { scope: 'fulfil', about: tracking_number });
}

/** @param {string} buyer */
export function eraseButton(buyer) {
  const open = () =>
    ask({
      text: text.erase,
      subject: buyer,
      fields: [reasonField()],
      isDangerous: true,
      act: ({ reason }) => post(path`buyers/${buyer}/erase`, { reason }),
    });
  return button(text.erase.label, open, { scope: 'operate', look: 'danger' });
}

/** @param {Order} order */
export const addressButton = (order) => button(text.address.short, () => correctAddress(order), { scope: 'fulfil' });
