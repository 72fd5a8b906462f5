// The services reach Postgres and the broker only through these proxies.
import { once } from 'node:events';
import net from 'node:net';

class Relay {
  #links = new Set();

  async listen(port, serverPort) {
    this.port = port;
    this.server = net.createServer({ noDelay: true }, (client) => {
      const server = net.connect({ host: '127.0.0.1', port: serverPort, noDelay: true });
      const cut = () => {
        this.#links.delete(link);
        client.destroy();
        server.destroy();
      };
      const link = { client, server, cut };
      this.#links.add(link);
      client.on('data', (data) => this.fromClient(link, data));
      server.on('data', (data) => this.fromServer(link, data));
      client.on('error', cut).on('close', () => server.end());
      server.on('error', cut).on('close', () => {
        this.#links.delete(link);
        client.end();
      });
    });
    await once(this.server.listen(port, '127.0.0.1'), 'listening');
    return this;
  }

  fromServer(link, data) {
    link.client.write(data);
  }

  /** Returns how many connections were cut. */
  cut(isChosen = () => true) {
    const chosen = [...this.#links].filter(isChosen);
    for (const link of chosen) link.cut();
    return chosen.length;
  }

  close() {
    this.server.close();
    this.cut();
  }
}

const COMMIT_REQUEST = Buffer.from('\0commit\0\0'); // a Bind of the prepared statement
const COMMIT_REPLY = Buffer.from('C\0\0\0\x0bCOMMIT\0');
const WRITE_REPLY = /INSERT 0 [1-9]|UPDATE [1-9]/;

/** While set, `cutsBeforeCommit` and `cutsAfterCommit` are asked about each commit; the latter only if it wrote. */
export class PostgresProxy extends Relay {
  fromClient(link, data) {
    if (this.cutsBeforeCommit && data.includes(COMMIT_REQUEST) && this.cutsBeforeCommit()) link.cut();
    else link.server.write(data);
  }

  fromServer(link, data) {
    if (this.cutsAfterCommit) {
      link.hasWritten ||= WRITE_REPLY.test(data.toString('latin1'));
      if (data.includes(COMMIT_REPLY)) {
        if (link.hasWritten && this.cutsAfterCommit()) return link.cut();
        link.hasWritten = false;
      }
    }
    link.client.write(data);
  }
}

const QUEUE_PUBLISH = /^PUB \S+\.queue\.(\S+) /;
const CRLF = Buffer.from('\r\n');

/** While `meddle(queue, envelope, publish)` is set, it takes every envelope bound for a queue. */
export class BrokerProxy extends Relay {
  fromClient(link, data) {
    let rest = link.rest?.length ? Buffer.concat([link.rest, data]) : data;
    link.server.cork();
    for (let lineEnd = rest.indexOf(CRLF); lineEnd >= 0; lineEnd = rest.indexOf(CRLF)) {
      const line = rest.toString('latin1', 0, lineEnd);
      const sizeAt = line.lastIndexOf(' ') + 1;
      const end = lineEnd + 2 + (/^H?PUB /.test(line) ? Number(line.slice(sizeAt)) + 2 : 0);
      if (rest.length < end) break;
      const queue = this.meddle && QUEUE_PUBLISH.exec(line)?.[1];
      if (queue) {
        const publish = (envelope) =>
          link.server.write(
            Buffer.concat([Buffer.from(line.slice(0, sizeAt) + envelope.length), CRLF, envelope, CRLF]),
          );
        this.meddle(queue, rest.subarray(lineEnd + 2, end - 2), publish);
      } else {
        link.server.write(rest.subarray(0, end));
      }
      rest = rest.subarray(end);
    }
    link.server.uncork();
    link.rest = rest;
  }
}
