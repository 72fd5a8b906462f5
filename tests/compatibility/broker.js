// Just enough of NATS's protocol to copy JetStream's streams out and in, and to hold a queue up.
import { once } from 'node:events';
import { connect } from 'node:net';

const INBOX = '_INBOX.release';
const HELD = 'held-';

export class Broker {
  #socket;
  #received = '';
  #waiting = new Map();
  #requests = 0;

  async open(port) {
    this.#socket = connect(port, '127.0.0.1').setNoDelay().setEncoding('latin1');
    await once(this.#socket, 'connect');
    this.#socket.on('data', (text) => this.#receive(text));
    this.#socket.write(`CONNECT {"verbose":false}\r\nSUB ${INBOX}.* 1\r\n`);
    return this;
  }

  close() {
    this.#socket.destroy();
  }

  #receive(text) {
    this.#received += text;
    for (let end = this.#received.indexOf('\r\n'); end >= 0; end = this.#received.indexOf('\r\n')) {
      const [verb, subject, ...rest] = this.#received.slice(0, end).split(' ');
      const next = end + 2 + (verb === 'MSG' ? Number(rest.at(-1)) + 2 : 0);
      if (this.#received.length < next) return;
      if (verb === 'MSG') this.#waiting.get(subject)(JSON.parse(this.#received.slice(end + 2, next)));
      if (verb === 'PING') this.#socket.write('PONG\r\n');
      this.#received = this.#received.slice(next);
    }
  }

  async #request(subject, payload) {
    const inbox = `${INBOX}.${this.#requests++}`;
    this.#socket.write(`PUB ${subject} ${inbox} ${payload.length}\r\n${payload}\r\n`, 'latin1');
    const reply = await new Promise((resolve) => this.#waiting.set(inbox, resolve));
    if (reply.error) throw new Error(`${subject}: ${reply.error.description}`);
    return reply;
  }

  #ask(what, body) {
    return this.#request(`$JS.API.${what}`, body ? JSON.stringify(body) : '');
  }

  /** A stream's configuration, its consumers', and its distinct messages in base64. */
  async read(name) {
    const { config, state } = await this.#ask(`STREAM.INFO.${name}`);
    const { consumers } = await this.#ask(`CONSUMER.LIST.${name}`);
    const messages = new Set();
    for (let seq = state.first_seq; state.messages > 0 && seq <= state.last_seq; seq++)
      messages.add((await this.#ask(`STREAM.MSG.GET.${name}`, { seq })).message.data);
    return { config, consumers: consumers.map((it) => it.config), messages: [...messages] };
  }

  /** From now on the queue's messages go to a stream that no service reads. Calls between services still pass. */
  async hold(name) {
    const { config } = await this.#ask(`STREAM.INFO.${name}`);
    await this.#ask(`STREAM.UPDATE.${name}`, { ...config, subjects: [HELD + name] });
    await this.#ask(`STREAM.CREATE.${HELD}${name}`, { name: HELD + name, subjects: config.subjects });
  }

  /** What `read` would give if the services had been away since `hold`. */
  async readHeld(name) {
    const [{ config, consumers }, held] = [await this.read(name), await this.read(HELD + name)];
    return { config: { ...config, subjects: held.config.subjects }, consumers, messages: held.messages };
  }

  /** Makes a stream as `read` gave it, but for its messages. */
  async make({ config, consumers }) {
    await this.#ask(`STREAM.CREATE.${config.name}`, config);
    for (const consumer of consumers) {
      const request = { stream_name: config.name, config: consumer };
      await this.#ask(`CONSUMER.DURABLE.CREATE.${config.name}.${consumer.durable_name}`, request);
    }
  }

  /** Ends a hold. What was sent meanwhile is lost, and comes again from its outbox. */
  async release({ config }) {
    await this.#ask(`STREAM.DELETE.${HELD}${config.name}`);
    await this.#ask(`STREAM.UPDATE.${config.name}`, config);
  }

  async publish({ config, messages }) {
    for (const message of messages) await this.#request(config.subjects[0], atob(message));
  }
}
