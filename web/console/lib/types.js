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
 *   latency_p50_ms: number | null, latency_p99_ms: number | null, backlog: number, backlog_age_ms: number,
 *   payments_opened: number, payments_queued: number, payments_not_started: number}} Sample
 * @typedef {{name: string, up: boolean, shards: number, frozen_shards: number}} OrderDatabase
 * @typedef {{processes: Record<string, number>, order_databases: OrderDatabase[], data: Sample[]}} Live
 *
 * @typedef {import('../views/sku-rules.js').SkuRules & {sku: string, title: string, price: number, currency: string,
 *   seller: string | null, paused: boolean, available: number, reserved: number, sold: number,
 *   counting_earlier_orders: boolean, sale: string | null, on_hand: number | null, shortfall: number,
 *   counted_at: string | null}} Sku
 * @typedef {Record<'waiting' | 'offered' | 'ordered' | 'paid' | 'lapsed', number>} EntryCounts
 * @typedef {{sale: string, title: string, starts_at: string, ends_at: string | null, entries: EntryCounts,
 *   draw: {commitment: string, seed: string | null} | null,
 *   stock: {sku: string, title: string, state: string, available: number, sold: number, entries: EntryCounts}[]}} Sale
 * @typedef {Units & {buyer: string | null, status: string, position: number | null, order_id: string | null}} Entry
 * @typedef {{delta: number, total: number, reason: string | null, actor: string, at: string}} LedgerEntry
 *
 * @typedef {{sku: string, quantity: number}} Units
 * @typedef {Units & {title: string | null, unit_price: number, seller: string | null, discount: number,
 *   tax: number, included_tax: number, total: number, unsent: number, shipped: number, cancelled: number,
 *   returned: number, restocked: number}} Line
 * @typedef {{id: string, status: string, amount: number, created_at: string, ended_at: string | null}} Transfer
 * @typedef {Transfer & {provider: string, reference: string | null, currency: string}} Payment
 * @typedef {{id: string, status: string, amount: number, reason: string | null, payment_id: string}} Dispute
 * @typedef {Transfer & {reason: string, lines: Units[], restock: boolean, automatic: boolean, outside: boolean,
 *   abandoned: boolean, confirmed: boolean, replaced_by: string | null, payment_id: string | null}} Refund
 * @typedef {{amount: number, goods: number, shipping_fee: number, tax: number, included_tax: number,
 *   adjustment: number}} RefundPreview
 * @typedef {{reason: string | null, lines: Units[], requested_at: string, denied_at: string | null,
 *   denial_reason: string | null}} RefundRequest
 * @typedef {Record<string, string | null> | null} Address
 * @typedef {{id: string, carrier: string, tracking_number: string, lines: Units[], shipped_at: string}} Shipment
 * @typedef {{id: string, buyer: string, status: string, currency: string | null, lines: Line[], subtotal: number,
 *   discount: number, shipping_fee: number, tax: number, total: number, refunded_total: number, payments: Payment[],
 *   refunds: Refund[], shipments: Shipment[], shipping_address: Address, billing_address: Address, email: string | null,
 *   included_tax: number, refundable: number, refund_owed: number, external_ref: string | null,
 *   replaces: string | null, replaced_by: string[], restocks: {lines: Units[], created_at: string}[],
 *   note: string | null, metadata: object, created_at: string, expires_at: string | null, paid_at: string | null,
 *   cancel_requested_at: string | null, refund_request: RefundRequest | null,
 *   denied_refund_request: RefundRequest | null, disputes: Dispute[]}} Order
 * @typedef {{lines: (Units & {state: string, restocked: number})[]}} Hold
 * @typedef {{to: string, source: string, reason: string, actor: string | null, at: string}} Change
 * @typedef {{actor: string, method: string, path: string, status: number | null, reason: string | null,
 *   order_id: string | null, at: string}} AuditEntry
 *
 * @typedef {{id: string, kind: string, detail: string, order_id: string | null, provider: string | null,
 *   reference: string | null, amount: number, currency: string | null, created_at: string,
 *   resolved_at: string | null, resolved_by: string | null, resolution: string | null}} Exception
 * @typedef {{id: string, kind: string, reason: string, order_id: string | null, replayable: boolean, payload: object,
 *   created_at: string}} DeadLetter
 *
 * @typedef {Record<'orders' | 'units' | 'gross' | 'discount' | 'tax' | 'included_tax' | 'shipping' | 'refunded' | 'net',
 *   number> & {day?: string, sku?: string | null, currency: string}} SalesRow
 * @typedef {{id: string, url: string, types: string[], batch: boolean, paused: boolean, failures: number,
 *   last_delivered_at: string | null, oldest_pending_at: string | null, has_failed_deliveries: boolean}} Webhook
 * @typedef {{id: string, status: string, event_id: string, event_type: string, events: number, attempts: number,
 *   last_result: string | null, created_at: string, next_attempt_at: string | null}} Delivery
 * @typedef {{name: string, scopes: string[], created_at: string, expires_at: string | null,
 *   revoked_at: string | null}} StaffToken
 * @typedef {{sku: string, outcome: string, before: Sku | null, after: Sku | null, detail: string | null}} ImportedSku
 */

export {};
