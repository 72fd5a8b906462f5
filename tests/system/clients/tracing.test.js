// The collector here decodes with OpenTelemetry's own protobuf definitions.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { after, before, describe, it } from 'node:test';
import otlp from '@opentelemetry/otlp-transformer/build/src/generated/root.js';
import { checkedCall } from '../../support/document.js';
import { keyed, Shop } from '../../support/shop.js';
import { Stack } from '../../support/stack.js';
import { eventually } from '../../support/wait.js';

const { ExportTraceServiceRequest } = otlp.opentelemetry.proto.collector.trace.v1;
const hex = (size) => randomBytes(size).toString('hex');
const asObject = (attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, value.stringValue ?? Number(value.intValue)]));

const DECODERS = {
  'application/json': (body) => JSON.parse(body),
  'application/x-protobuf': (body) => {
    const plain = ExportTraceServiceRequest.toObject(ExportTraceServiceRequest.decode(body), {
      longs: String,
      bytes: String,
    });
    const idsInHex = (key, value) => (key.endsWith('Id') ? Buffer.from(value, 'base64').toString('hex') : value);
    return JSON.parse(JSON.stringify(plain), idsInHex);
  },
};

for (const [protocol, type] of [
  ['http/protobuf', 'application/x-protobuf'],
  ['http/json', 'application/json'],
]) {
  describe(`tracing over ${protocol}`, () => {
    const stack = new Stack();
    const shop = new Shop(stack, checkedCall);
    const spans = [];
    let isHanging = false;
    const collector = createServer(async (request, response) => {
      if (isHanging) return;
      const { url, headers } = request;
      assert.deepEqual([url, headers['content-type'], headers['api-key']], ['/v1/traces', type, 'a b']);
      for (const { resource, scopeSpans } of DECODERS[type](await buffer(request)).resourceSpans)
        for (const span of scopeSpans.flatMap((scope) => scope.spans))
          spans.push({ ...span, ...asObject(resource.attributes), ...asObject(span.attributes) });
      response.end();
    });

    before(async () => {
      await once(collector.listen(0, '127.0.0.1'), 'listening');
      await stack.start({
        ORDERLY_BUYER_RATE: '0',
        OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
        OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
        OTEL_EXPORTER_OTLP_HEADERS: 'api-key=a%20b',
        OTEL_RESOURCE_ATTRIBUTES: 'deployment.environment.name=test',
        OTEL_TRACES_SAMPLER: 'parentbased_always_off',
        OTEL_BSP_SCHEDULE_DELAY: '50',
      });
      await shop.stock('kettle', 100);
    });
    after(async () => {
      await stack.stop();
      collector.closeAllConnections();
      collector.close();
    });

    /** Gives the body, and the parts of the traceparent that came back. */
    async function post(path, body, traceparent) {
      const request = keyed({ as: 'ada', route: `POST ${path}`, body });
      const answer = await shop.call({
        ...request,
        headers: { ...request.headers, ...(traceparent && { traceparent }) },
      });
      assert.equal(answer.status, 201);
      const [, trace, span, flags] = answer.headers.traceparent.match(/^00-(\w{32})-(\w{16})-(\w\w)$/);
      return { ...answer.body, trace, span, flags };
    }
    const place = (traceparent) => post('/v1/orders', { lines: [{ sku: 'kettle', quantity: 1 }] }, traceparent);

    const spanOf = (trace, name) =>
      eventually(`the span ${name} has come`, () => spans.find((it) => it.traceId === trace && it.name === name));

    /** The services and names of the spans from the caller's down to that one. */
    async function pathTo(span, callersSpan) {
      const step = `${span['service.name']} ${span.name}`;
      if (span.parentSpanId === callersSpan) return [step];
      const parent = await eventually('its parent has come', () => spans.find((it) => it.spanId === span.parentSpanId));
      return [...(await pathTo(parent, callersSpan)), step];
    }

    it("continues a caller's sampled trace through every message", async () => {
      const [trace, parent] = [hex(16), hex(8)];
      const order = await place(`00-${trace}-${parent}-01`);
      assert.deepEqual([order.trace, order.flags], [trace, '01']);
      assert.deepEqual(await pathTo(await spanOf(trace, 'process SetTimer'), parent), [
        'orderly-gateway POST /v1/orders',
        'orderly-order process PlaceOrder',
        'orderly-inventory process HoldStock',
        'orderly-order process StockHeld',
        'orderly-timeout process SetTimer',
      ]);
      const first = await spanOf(trace, 'POST /v1/orders');
      assert.deepEqual(
        [
          first.spanId,
          first['orderly.order_id'],
          first['http.response.status_code'],
          first['deployment.environment.name'],
        ],
        [order.span, order.id, 201, 'test'],
      );
      const [start, end] = [first.startTimeUnixNano, first.endTimeUnixNano].map((time) => Number(time) / 1e6);
      assert.ok(start <= Date.parse(order.created_at) + 1 && Date.parse(order.created_at) <= end);
    });

    it("follows a payment under the payer's own trace, and samples nothing unasked", async () => {
      const order = await place();
      const [trace, parent] = [hex(16), hex(8)];
      const payment = await post(
        `/v1/orders/${order.id}/payments`,
        { provider: 'sandbox' },
        `00-${trace}-${parent}-01`,
      );
      await shop.payAtSandbox(payment);
      assert.deepEqual(await pathTo(await spanOf(trace, 'process SettleStock'), parent), [
        'orderly-gateway POST /v1/orders/{id}/payments',
        'orderly-order process ChangeOrder',
        'orderly-payment-callback process OpenAttempt',
        'orderly-order process AttemptReport',
        'orderly-inventory process SettleStock',
      ]);
      assert.deepEqual([order.flags, spans.filter((it) => it.traceId === order.trace)], ['00', []]);
    });

    it("logs an order's whole path under its id, with the trace id that was returned", async () => {
      const order = await place('00-not-a-traceparent');
      await shop.pay(order);
      const folder = join(stack.dir, 'logs');
      const isLoggedBy = async (service) => {
        const logs = await Promise.all((await readdir(folder)).map((name) => readFile(join(folder, name), 'utf8')));
        const marks = [`"service":"${service}"`, `"order_id":"${order.id}"`, `"trace_id":"${order.trace}"`];
        return logs.flatMap((log) => log.split('\n')).some((line) => marks.every((mark) => line.includes(mark)));
      };
      for (const service of ['gateway', 'order', 'inventory', 'payment-callback'])
        await eventually(`${service} has logged the order`, () => isLoggedBy(service));
    });

    it('goes on selling while the collector hangs', async () => {
      isHanging = true;
      const asked = once(collector, 'request');
      await place(`00-${hex(16)}-${hex(8)}-01`);
      await asked;
      assert.equal((await place(`00-${hex(16)}-${hex(8)}-01`)).status, 'pending_payment');
    });
  });
}
