// A shop's endpoint for webhooks, on loopback. It verifies each call with the Standard Webhooks library.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

export class Receiver {
  /** Those of the calls that it accepted, in order of arrival. */
  events = [];
  calls = [];
  unverified = [];
  secret;
  /** Gives a status, or a status and headers. It may take its time. */
  answer = () => 204;
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));

  async #serve(request, response) {
    const call = { headers: request.headers, body: await text(request) };
    const [status, headers] = [await this.answer(call)].flat();
    this.calls.push(call);
    try {
      const payload = new Webhook(this.secret).verify(call.body, call.headers);
      if (status < 300) this.events.push(...[payload].flat());
    } catch {
      this.unverified.push(call);
    }
    response.writeHead(status, headers).end();
  }

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.#server.address().port}/hook`;
    return this;
  }

  async subscribe(shop, terms) {
    const webhook = await shop.staff('POST /webhooks', { url: this.url, ...terms }, 201);
    this.secret = webhook.secret;
    this.route = `/webhooks/${webhook.id}`;
    return this;
  }

  /** Without repeats. */
  typesOf({ id }) {
    return [...new Map(this.events.filter(({ order_id }) => order_id === id).map((it) => [it.id, it.type])).values()];
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
