// What the console reads of the admin API. docs/openapi.yaml has the rest.

/**
 * @template Item
 * @typedef {{data: Item[], next_cursor: string | null}} Page
 */

/**
 * @typedef {'read' | 'catalog' | 'fulfil' | 'refund' | 'operate'} Scope
 * @typedef {{shadow: boolean, version: string, token: {name: string, scopes: Scope[]}}} Deployment
 *
 * @typedef {{at: string, placed: number, paid: number, cancelled: number, refused: Record<string, number>,
 *   latency_p50_ms: number | null, latency_p99_ms: number | null, backlog: number, backlog_age_ms: number}} Sample
 * @typedef {{name: string, up: boolean, shards: number, frozen_shards: number}} OrderDatabase
 * @typedef {{processes: Record<string, number>, order_databases: OrderDatabase[], data: Sample[]}} Live
 *
 * @typedef {import('../views/sku-rules.js').SkuRules & {sku: string, title: string, price: number, currency: string,
 *   seller: string | null, paused: boolean, available: number, reserved: number, sold: number,
 *   counting_earlier_orders: boolean}} Sku
 * @typedef {{delta: number, total: number, reason: string | null, actor: string, at: string}} LedgerEntry
 *
 * @typedef {{sku: string, quantity: number}} Units
 * @typedef {Units & {title: string | null, unit_price: number, seller: string | null, restocked: number}} Line
 * @typedef {{id: string, status: string, amount: number, created_at: string, ended_at: string | null}} Transfer
 * @typedef {Transfer & {provider: string, reference: string | null}} Payment
 * @typedef {Transfer & {reason: string, lines: Units[], restock: boolean, automatic: boolean}} Refund
 * @typedef {{carrier: string, tracking_number: string, lines: Units[], shipped_at: string}} Shipment
 * @typedef {{id: string, buyer: string, status: string, currency: string | null, lines: Line[], subtotal: number,
 *   discount: number, shipping_fee: number, tax: number, total: number, refunded_total: number, payments: Payment[],
 *   refunds: Refund[], shipments: Shipment[], shipping_address: Record<string, string | null> | null,
 *   note: string | null, metadata: object, created_at: string, expires_at: string | null, paid_at: string | null,
 *   cancel_requested_at: string | null, refund_request: {reason: string | null, requested_at: string} | null}} Order
 * @typedef {{lines: (Units & {state: string, restocked: number})[]}} Hold
 * @typedef {{to: string, source: string, reason: string, actor: string | null, at: string}} Change
 * @typedef {{actor: string, method: string, path: string, status: number | null, reason: string | null,
 *   at: string}} AuditEntry
 *
 * @typedef {{id: string, kind: string, detail: string, order_id: string | null, provider: string | null,
 *   reference: string | null, amount: number, currency: string | null, created_at: string}} Exception
 * @typedef {{id: string, kind: string, reason: string, order_id: string | null, replayable: boolean, payload: object,
 *   created_at: string}} DeadLetter
 */

export {};
