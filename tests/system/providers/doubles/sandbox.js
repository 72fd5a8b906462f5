// Drives the real `orderly-sandbox` of a stack as the doubles are driven.
import { randomBytes, randomUUID } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { Double, sum } from './double.js';

export class SandboxDriver extends Double {
  name = 'sandbox';
  action = 'redirect';
  methods = ['page', 'mobile_web', 'qr'];
  settings = {};
  secret = '';

  async start() {
    return this;
  }

  isAcknowledgement = ({ status }) => status === 204;

  async setFaults(faults) {
    await fetch(`${this.url}/faults`, { method: 'PUT', body: JSON.stringify(faults) });
  }

  async visit() {}

  async refundInDashboard({ id }, amount) {
    await fetch(`${this.url}/charges/${id}/refund`, { method: 'POST', body: JSON.stringify({ amount }) });
  }

  async pay(payment, { callbacks = 1 } = {}) {
    const body = JSON.stringify({ outcome: 'succeeded', callbacks });
    return (await fetch(payment.pay_url, { method: 'POST', body })).ok;
  }

  async #list(what, order) {
    return (await (await fetch(`${this.url}/${what}?order_id=${order.id}`)).json()).data;
  }

  async totals(order) {
    const charges = await this.#list('charges', order);
    const payments = await this.#list('payments', order);
    const payable = payments.filter(({ status }) => status === 'pending').length;
    return { payable, charged: sum(charges), refunded: sum(charges, 'refunded') };
  }

  claimOfPayment({ id, amount }, { isForged, age = 0 } = {}) {
    const charges = [{ reference: `claimed_${id}`, amount, currency: 'CNY' }];
    const body = JSON.stringify({ type: 'payment.updated', data: { id, status: 'succeeded', charges } });
    const [event, at] = [randomUUID(), new Date(Date.now() - age * 1000)];
    const signer = new Webhook(isForged ? `whsec_${randomBytes(32).toString('base64')}` : this.secret);
    const headers = {
      'webhook-id': event,
      'webhook-timestamp': String(Math.floor(at / 1000)),
      'webhook-signature': signer.sign(event, at, body),
    };
    return { headers, body };
  }
}
