openapi: 3.1.0
info:
  title: Orderly
  version: 1.1.0
  summary: Orders, stock and payments for flash sales
  description: |
    Buyers call `/v1` on the public port. Staff and the shop's back end call `/admin/v1` on the admin port. Payment
    providers call `/callbacks` on a third port.

    - **Responses grow.** Accept fields and enum values that you do not know. A field with no value is `null`.
    - **Requests are strict.** An unknown field is refused with 422, and so is an unknown query parameter of staff's
      lists and changes. `null` in an optional field counts as absent, unless the operation says otherwise, and so does
      an empty parameter. A body has at most 64 KiB. Lengths count characters.
    - **Ids are strings.** Money is a whole number of the currency's minor unit. Times are RFC 3339, with any offset in
      requests and in UTC in responses.
    - **Errors** are RFC 9457 problems. Act on `code`, and show or log `detail`. Besides those listed, a wrong method
      gets 405 `method_not_allowed`, and a defect in Orderly 500 `internal_error`.
    - **Every request can be repeated** after a 429, a 503 or a lost answer. Wait for `Retry-After`, and keep the
      `Idempotency-Key`.
    - **Lists** are newest first, except for events. A page may be short or empty before the end: go on until
      `next_cursor` is `null`.
    - **Cursors and tickets are opaque**, as are the ids of events, payments, refunds and shipments. Their form and length
      may change. Cursors and tickets need no escaping in a URL.
    - **Tracing.** A W3C `traceparent` header is carried through all that the request causes. Every response has one,
      with the trace id that the logs show.
servers:
  - url: http://127.0.0.1:8080
    description: The public port, `ORDERLY_LISTEN`
tags:
  - {name: Catalogue, description: What is on offer. No token is needed.}
  - {name: Buying, description: A buyer's own orders.}
  - {name: Stock, description: SKUs and their counts.}
  - {name: Sales, description: 'Several SKUs under one window and one limit, and their waitlist. See `docs/drops.md`.'}
  - {name: Orders, description: 'Any buyer''s orders: placing, finding, shipping and refunding them.'}
  - {name: Operations, description: 'Events, the operators'' queue, dead letters, personal data and the audit log.'}
  - {name: Providers, description: What payment providers send.}

paths:
  /v1/skus:
    get:
      operationId: listSkus
      tags: [Catalogue]
      summary: List SKUs
      description: |
        `available` may be a moment old. Only placing an order settles whether there is stock. A CDN may keep the answer
        for a second.
      security: []
      parameters:
        - $ref: '#/components/parameters/IfNoneMatch'
        - $ref: '#/components/parameters/SkuNames'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of SKUs.
          headers: {ETag: {$ref: '#/components/headers/OpaqueETag'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/SkuPage'}}}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/skus/{sku}:
    parameters: [$ref: '#/components/parameters/Sku']
    get:
      operationId: getSku
      tags: [Catalogue]
      summary: Get a SKU
      description: '`available` may be a moment old. A CDN may keep the answer for a second, also a 404.'
      security: []
      parameters: [$ref: '#/components/parameters/IfNoneMatch']
      responses:
        '200':
          description: The SKU.
          headers: {ETag: {$ref: '#/components/headers/OpaqueETag'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Sku'}}}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/sales/{sale}:
    parameters: [{name: sale, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getSale
      tags: [Catalogue]
      summary: Get a sale
      description: A CDN may keep it for a second.
      security: []
      responses:
        '200':
          description: The sale.
          headers: {ETag: {$ref: '#/components/headers/OpaqueETag'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Sale'}}}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/sales/{sale}/entry:
    parameters: [{name: sale, in: path, required: true, schema: {type: string}}]
    put:
      operationId: enter
      tags: [Buying]
      summary: 'Enter a sale''s waitlist'
      description: |
        A buyer has one entry, and the same request again changes nothing. After the start, a change or a new entry goes
        to the back. The quantity is at most 100.
      security: [buyerToken: []]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Units'}}}
      responses:
        '200':
          description: The entry existed.
          headers: {Retry-After: {$ref: '#/components/headers/NextPoll'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Entry'}}}
        '201':
          description: The entry is stored.
          headers: {Retry-After: {$ref: '#/components/headers/NextPoll'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Entry'}}}
        '409': {$ref: '#/components/responses/NotEntered'}
        '422': {$ref: '#/components/responses/NotPlaceable'}
        '429': {$ref: '#/components/responses/RateLimited'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: getEntry
      tags: [Buying]
      summary: 'Get the buyer''s entry'
      description: |
        While it waits, `Retry-After` says when to ask again. With an offer, place an ordinary order before
        `offer_expires_at`.
      security: [buyerToken: []]
      responses:
        '200':
          description: The entry.
          headers: {Retry-After: {$ref: '#/components/headers/NextPoll'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Entry'}}}
        '429': {$ref: '#/components/responses/RateLimited'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    delete:
      operationId: withdrawEntry
      tags: [Buying]
      summary: 'Leave a sale''s waitlist'
      description: 'An offer goes to the next, and counts as an attempt.'
      security: [buyerToken: []]
      responses:
        '200':
          description: The entry.
          content: {application/json: {schema: {$ref: '#/components/schemas/Entry'}}}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        '429': {$ref: '#/components/responses/RateLimited'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/providers:
    get:
      operationId: listProviders
      tags: [Catalogue]
      summary: List the payment providers
      security: []
      responses:
        '200':
          description: All of them, on one page.
          content: {application/json: {schema: {$ref: '#/components/schemas/ProviderPage'}}}
        '503': {$ref: '#/components/responses/Unavailable'}

  /readyz:
    get:
      operationId: getReadiness
      tags: [Operations]
      summary: Tell a load balancer whether this replica serves
      description: The callback port has it too.
      security: []
      responses:
        '200':
          description: It does.
          content: {text/plain: {schema: {type: string}}}
        '503':
          description: Why it does not.
          content: {text/plain: {schema: {type: string}}}
        4XX: {$ref: '#/components/responses/Refused'}

  /openapi.yaml:
    get:
      operationId: getOpenApi
      tags: [Catalogue]
      summary: Get this document
      description: The admin port serves it too.
      security: []
      responses:
        '200':
          description: The document of the running release.
          content: {application/yaml: {schema: {type: string}}}

  /v1/orders:
    post:
      operationId: placeOrder
      tags: [Buying]
      summary: Place an order
      description: |
        Holds all lines or none, and waits up to 5 s for the outcome; `Prefer` changes that. A key makes at most one
        order: a repeat returns that order, also after the SKU has sold out. A refusal frees the key.

        A quote needs no `Idempotency-Key`: its `jti` is its key. With `ORDERLY_DIRECT_ORDERS=off`, a request without a
        quote gets 403 `forbidden`.
      security: [buyerToken: []]
      parameters:
        - {name: Idempotency-Key, in: header, description: Required without a quote., schema: {type: string, pattern: '^[!-~]{1,255}$'}}
        - $ref: '#/components/parameters/Prefer'
      requestBody:
        required: true
        content: {application/json: {schema: {oneOf: [{$ref: '#/components/schemas/NewOrder'}, {$ref: '#/components/schemas/QuotedOrder'}]}}}
      responses:
        '201': {$ref: '#/components/responses/Placed'}
        '202': {$ref: '#/components/responses/Processing'}
        '409': {$ref: '#/components/responses/NotPlaced'}
        '422': {$ref: '#/components/responses/NotPlaceable'}
        '429': {$ref: '#/components/responses/RateLimited'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: listOrders
      tags: [Buying]
      summary: List the buyer's orders
      description: Leaves out `reserving` and `rejected` ones.
      security: [buyerToken: []]
      parameters:
        - {name: idempotency_key, in: query, description: Only the order that this key made., schema: {type: string}}
        - {name: quote_id, in: query, description: Only the order that the quote with this `jti` made., schema: {type: string}}
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200': {$ref: '#/components/responses/Orders'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/order-requests/{ticket}:
    parameters: [$ref: '#/components/parameters/Ticket']
    get:
      operationId: getOrderRequest
      tags: [Buying]
      summary: Learn the outcome of a placement
      description: |
        This is the `Location` of a 202. Any gateway answers, for at least an hour. The ticket encodes the buyer's id, so
        a proxy that logs paths logs that too.
      security: [buyerToken: []]
      parameters: [$ref: '#/components/parameters/Prefer']
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '202': {$ref: '#/components/responses/Processing'}
        '409': {$ref: '#/components/responses/NotPlaced'}
        '422': {$ref: '#/components/responses/NotPlaceable'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/orders/{id}:
    parameters: [$ref: '#/components/parameters/Id']
    get:
      operationId: getOrder
      tags: [Buying]
      summary: Get an order, or wait for it to change
      description: 'With `If-None-Match` and `Prefer: wait=N`, the answer comes as soon as the order changes.'
      security: [buyerToken: []]
      parameters:
        - $ref: '#/components/parameters/IfNoneMatch'
        - $ref: '#/components/parameters/Prefer'
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '304': {$ref: '#/components/responses/Unchanged'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    patch:
      operationId: correctOwnOrder
      tags: [Buying]
      summary: Correct an address
      description: |
        Only the parts that are named change, and `null` clears a part. A part that the shop fixed gets 422. The order
        must be unpaid or, with `ORDERLY_BUYER_CORRECTS_UNTIL=picking`, `paid`.
      security: [buyerToken: []]
      parameters:
        - $ref: '#/components/parameters/IfMatch'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                shipping_address: {$ref: '#/components/schemas/Address'}
                billing_address: {$ref: '#/components/schemas/Address'}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        '412': {$ref: '#/components/responses/VersionChanged'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/orders/{id}/history:
    parameters: [$ref: '#/components/parameters/Id']
    get:
      operationId: getHistory
      tags: [Buying]
      summary: List an order's changes of status
      security: [buyerToken: []]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of changes.
          content: {application/json: {schema: {$ref: '#/components/schemas/HistoryPage'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/orders/{id}/payments:
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: startPayment
      tags: [Buying]
      summary: Start paying
      description: |
        Waits up to 10 s for the provider; `Prefer` changes that. A repeat returns the live attempt, and another provider
        or method replaces it. A buyer who must wait for their turn gets 503 with `Retry-After` and `expected_at`, and
        keeps their place. The buyer's return to `return_url` proves nothing: read the order.
      security: [buyerToken: []]
      parameters:
        - $ref: '#/components/parameters/Prefer'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [provider]
              properties:
                provider: {type: string, description: A name from `GET /v1/providers`.}
                method: {$ref: '#/components/schemas/PaymentMethod'}
                return_url: {type: string, maxLength: 2000, description: A URL at one of `ORDERLY_ALLOWED_ORIGINS`.}
                openid: {type: string, description: For WeChat Pay `in_app`.}
                app_id: {type: string, description: One of `ORDERLY_WECHAT_APP_ID`.}
                client_ip: {type: string, description: 'For WeChat Pay `mobile_web`. By default, the first in `X-Forwarded-For`, or else the peer''s.'}
                email: {type: string, description: 'For Stripe. By default, the order''s.'}
                locale: {type: string, description: 'For Stripe, such as `fr-CA`.'}
      responses:
        '201':
          description: |
            The attempt. As `action` says, go to `pay_url`, show it as a QR code, or invoke the app with `parameters`.
          content: {application/json: {schema: {$ref: '#/components/schemas/Payment'}}}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/orders/{id}/cancel:
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: cancelOrder
      tags: [Buying]
      summary: Cancel an unpaid order
      description: If an attempt to pay is live, its provider is asked first. Should it turn out paid, the order is paid.
      security: [buyerToken: []]
      parameters: [$ref: '#/components/parameters/Prefer']
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '202': {$ref: '#/components/responses/Cancelling'}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/orders/{id}/complete:
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: completeOrder
      tags: [Buying]
      summary: Confirm that a shipped order has arrived
      description: Otherwise it completes by itself at `completes_at`.
      security: [buyerToken: []]
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/orders/{id}/refund-requests:
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: requestRefund
      tags: [Buying]
      summary: Ask for a refund of a paid order
      description: |
        Without `lines`, the order is `refunding`, and cannot be shipped, until staff refund it or deny the request. With
        `lines`, its status stays and only those units are held up. A later request replaces such a one.
      security: [buyerToken: []]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                reason: {$ref: '#/components/schemas/Reason'}
                lines: {$ref: '#/components/schemas/RefundLines'}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '409': {$ref: '#/components/responses/NotRefunded'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/skus:
    servers: &admin-port
      - url: http://127.0.0.1:8081
        description: The admin port, `ORDERLY_ADMIN_LISTEN`
    get:
      operationId: staffListSkus
      tags: [Stock]
      summary: List SKUs with their present counts
      security: [staffToken: [read]]
      parameters:
        - $ref: '#/components/parameters/SkuNames'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of SKUs.
          headers: {ETag: {$ref: '#/components/headers/OpaqueETag'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/StaffSkuPage'}}}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/skus/{sku}:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Sku']
    get:
      operationId: staffGetSku
      tags: [Stock]
      summary: Get a SKU with its present counts
      security: [staffToken: [read]]
      responses:
        '200': {$ref: '#/components/responses/StaffSku'}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    put:
      operationId: putSku
      tags: [Stock]
      summary: Create a SKU or replace its terms
      description: |
        A rule that is left out is removed. The counts stay as they are, and a new SKU has no stock. Read-only members are
        ignored, so what `GET` shows can be edited and sent back. Send its `ETag` in `If-Match`, so that you overwrite no
        colleague's change. That compares only the terms, not the counts.

        A new `limit_per_buyer` or `one_unpaid_order` counts earlier orders too, newest first. While the SKU shows
        `counting_earlier_orders`, the oldest are still missing.
      security: [staffToken: [catalog]]
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNew'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/SkuTerms'}}}
      responses:
        '200': {$ref: '#/components/responses/StaffSku'}
        '201': {$ref: '#/components/responses/StaffSku'}
        '412': {$ref: '#/components/responses/VersionChanged'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/skus/{sku}/stock:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Sku']
    post:
      operationId: adjustStock
      tags: [Stock]
      summary: Add or remove available units
      security: [staffToken: [catalog]]
      parameters: [$ref: '#/components/parameters/IdempotencyKey']
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [delta]
              properties:
                delta: {type: integer, format: int64, minimum: -1000000000000000, maximum: 1000000000000000}
                reason: {$ref: '#/components/schemas/Reason'}
      responses:
        '200':
          description: The SKU.
          headers: {Idempotent-Replayed: {$ref: '#/components/headers/IdempotentReplayed'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/StaffSku'}}}
        '409': {$ref: '#/components/responses/InsufficientStock'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    put:
      operationId: countStock
      tags: [Stock]
      summary: Set the units on hand
      description: |
        Those in the building: available, reserved, sold but unsent, and cancelled but not restocked. Parcels and
        adjustments after `counted_at` still apply. If fewer are there than are promised, the SKU has a `shortfall`.
      security: [staffToken: [catalog]]
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [on_hand]
              properties:
                on_hand: {$ref: '#/components/schemas/Count'}
                counted_at: {$ref: '#/components/schemas/Time', description: 'Within the last 7 days. By default, now.'}
                reason: {$ref: '#/components/schemas/Reason'}
      responses:
        '200':
          description: The SKU.
          content: {application/json: {schema: {$ref: '#/components/schemas/StaffSku'}}}
        '409': {$ref: '#/components/responses/NotCounted'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/skus/{sku}/ledger:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Sku']
    get:
      operationId: listLedger
      tags: [Stock]
      summary: List a SKU's stock adjustments
      security: [staffToken: [read]]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of adjustments.
          content: {application/json: {schema: {$ref: '#/components/schemas/LedgerPage'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/sku-imports:
    servers: *admin-port
    post:
      operationId: importSkus
      tags: [Stock]
      summary: Create and update up to 100 SKUs, all or none
      description: |
        `stock` is the total ever stocked, so a repeat changes nothing. A rule that is left out stays as it is, and
        `null` removes it. `orderly sku import` sends a CSV file through this operation.
      security: [staffToken: [catalog]]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [skus]
              properties:
                skus: {type: array, minItems: 1, maxItems: 100, items: {$ref: '#/components/schemas/SkuToImport'}}
                dry_run: {type: boolean, description: 'Report what would change or be refused, and change nothing.'}
      responses:
        '200':
          description: What became of each SKU.
          content: {application/json: {schema: {$ref: '#/components/schemas/ImportReport'}}}
        '409': {$ref: '#/components/responses/InsufficientStock'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/sku-files/{file}:
    servers: *admin-port
    parameters: [{name: file, in: path, required: true, schema: {type: string}}]
    get:
      operationId: readSkuFile
      tags: [Stock]
      summary: Read a spreadsheet as SKUs to import
      description: It changes nothing. The options are those of `orderly sku import`.
      security: [staffToken: [catalog]]
      parameters:
        - {name: parts, in: query, required: true, schema: {type: integer}}
        - {name: currency, in: query, schema: {type: string}}
        - {name: encoding, in: query, schema: {type: string}}
        - {name: decimal, in: query, schema: {type: string}}
        - {name: date_order, in: query, schema: {type: string}}
        - {name: timezone, in: query, schema: {type: string}}
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: 'A page of SKUs, or the faults.'
          content: {application/json: {schema: {$ref: '#/components/schemas/SkuFile'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/sku-files/{file}/{part}:
    servers: *admin-port
    parameters: [{name: file, in: path, required: true, schema: {type: string}}, {name: part, in: path, required: true, schema: {type: string}}]
    put:
      operationId: putFilePart
      tags: [Stock]
      summary: Send a part of a spreadsheet
      description: 'The caller names the file, and numbers its parts from 1. It is kept for an hour.'
      security: [staffToken: [catalog]]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [data]
              properties:
                data: {type: string, description: 'Up to 32 KiB, in base64.'}
      responses:
        '200':
          description: It is stored.
          content: {application/json: {schema: {$ref: '#/components/schemas/SkuFile'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/sales:
    servers: *admin-port
    get:
      operationId: listSales
      tags: [Sales]
      summary: 'List sales, newest first'
      security: [staffToken: [read]]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page.
          content: {application/json: {schema: {$ref: '#/components/schemas/SalePage'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/sales/{sale}:
    servers: *admin-port
    parameters: [{name: sale, in: path, required: true, schema: {type: string}}]
    get:
      operationId: staffGetSale
      tags: [Sales]
      summary: Get a sale with its counts
      security: [staffToken: [read]]
      responses:
        '200':
          description: The sale.
          headers: {ETag: {$ref: '#/components/headers/OpaqueETag'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Sale'}}}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    put:
      operationId: putSale
      tags: [Sales]
      summary: Create a sale or replace its terms
      description: A SKU is in at most one sale at a time. Read-only members are ignored. No change runs the draw again.
      security: [staffToken: [catalog]]
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNew'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/SaleTerms'}}}
      responses:
        '200':
          description: The sale.
          headers: {ETag: {$ref: '#/components/headers/OpaqueETag'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Sale'}}}
        '201':
          description: The sale.
          headers: {ETag: {$ref: '#/components/headers/OpaqueETag'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Sale'}}}
        '412': {$ref: '#/components/responses/VersionChanged'}
        '422': {$ref: '#/components/responses/NotPlaceable'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    delete:
      operationId: deleteSale
      tags: [Sales]
      summary: Delete a sale
      description: Refused while buyers wait or hold offers. Its SKUs then sell without its rules.
      security: [staffToken: [catalog]]
      requestBody: {$ref: '#/components/requestBodies/OptionalReason'}
      responses:
        '200':
          description: The sale.
          headers: {ETag: {$ref: '#/components/headers/OpaqueETag'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Sale'}}}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/sales/{sale}/entries:
    servers: *admin-port
    parameters: [{name: sale, in: path, required: true, schema: {type: string}}]
    get:
      operationId: listEntries
      tags: [Sales]
      summary: 'List a sale''s entries'
      description: |
        After the draw, in the order in which they are served. With a filter, a page may be empty and yet not the last.
      security: [staffToken: [read]]
      parameters:
        - {name: sku, in: query, schema: {$ref: '#/components/schemas/SkuName'}}
        - {name: status, in: query, schema: {type: string, enum: [waiting, offered, ordered, lapsed, withdrawn, closed]}}
        - {name: buyer, in: query, schema: {$ref: '#/components/schemas/Name'}}
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page.
          content: {application/json: {schema: {$ref: '#/components/schemas/EntryPage'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/sales/{sale}/entries/{buyer}:
    servers: *admin-port
    parameters: [{name: sale, in: path, required: true, schema: {type: string}}, {name: buyer, in: path, required: true, schema: {type: string}}]
    delete:
      operationId: strikeEntry
      tags: [Sales]
      summary: 'Strike a buyer''s entry'
      description: 'An offer goes to the next. If the buyer enters again, they go to the back.'
      security: [staffToken: [catalog]]
      requestBody: {$ref: '#/components/requestBodies/OptionalReason'}
      responses:
        '200':
          description: The entry.
          content: {application/json: {schema: {$ref: '#/components/schemas/StaffEntry'}}}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders:
    servers: *admin-port
    post:
      operationId: staffPlaceOrder
      tags: [Orders]
      summary: Place an order for a buyer
      description: It answers like `POST /v1/orders`, so it can return 202. The buyer's rate limit and keys apply.
      security: [staffToken: [place]]
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Prefer'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/NewStaffOrder'}}}
      responses:
        '201': {$ref: '#/components/responses/Placed'}
        '202': {$ref: '#/components/responses/Processing'}
        '409': {$ref: '#/components/responses/NotPlaced'}
        '422': {$ref: '#/components/responses/NotPlaceable'}
        '429': {$ref: '#/components/responses/RateLimited'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: searchOrders
      tags: [Orders]
      summary: Search orders
      description: Each filter narrows the list. `reserving` and `rejected` orders appear only if `status` asks for them.
      security: [staffToken: [read]]
      parameters:
        - {name: sku, in: query, schema: {type: string}}
        - {name: tracking_number, in: query, schema: {type: string}}
        - {name: external_ref, in: query, schema: {type: string}}
        - {name: payment_id, in: query, schema: {type: string}}
        - {name: paid_from, in: query, schema: {$ref: '#/components/schemas/Time'}}
        - {name: paid_to, in: query, schema: {$ref: '#/components/schemas/Time'}}
        - {name: buyer, in: query, schema: {type: string}}
        - {name: seller, in: query, description: With a line of this seller. It may lag a moment., schema: {type: string}}
        - {name: status, in: query, schema: {$ref: '#/components/schemas/OrderStatus'}}
        - {name: from, in: query, description: Created at or after., schema: {$ref: '#/components/schemas/Time'}}
        - {name: to, in: query, description: Created before., schema: {$ref: '#/components/schemas/Time'}}
        - {name: payment_reference, in: query, description: A provider's id of a charge., schema: {type: string}}
        - name: refund_request
          in: query
          description: Only orders whose buyer waits for a decision on a refund, however old they are.
          schema: {type: string, enum: [open]}
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200': {$ref: '#/components/responses/Orders'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/order-requests/{ticket}:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Ticket']
    get:
      operationId: staffGetOrderRequest
      tags: [Orders]
      summary: Learn the outcome of a placement for a buyer
      security: [staffToken: [place]]
      parameters: [$ref: '#/components/parameters/Prefer']
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '202': {$ref: '#/components/responses/Processing'}
        '409': {$ref: '#/components/responses/NotPlaced'}
        '422': {$ref: '#/components/responses/NotPlaceable'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    get:
      operationId: staffGetOrder
      tags: [Orders]
      summary: Get any order, or wait for it to change
      security: [staffToken: [read]]
      parameters:
        - $ref: '#/components/parameters/IfNoneMatch'
        - $ref: '#/components/parameters/Prefer'
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '304': {$ref: '#/components/responses/Unchanged'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    patch:
      operationId: correctOrder
      tags: [Orders]
      summary: Correct the address, a carrier or a tracking number
      description: Only the parts of the address that are named change, and `null` clears a part.
      security: [staffToken: [fulfil]]
      parameters: [$ref: '#/components/parameters/IfMatch']
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              minProperties: 1
              properties:
                shipping_address: {$ref: '#/components/schemas/Address'}
                billing_address: {$ref: '#/components/schemas/Address'}
                email: {$ref: '#/components/schemas/Email'}
                shipment_id: {type: string, description: Needed if the order has several shipments.}
                carrier: {$ref: '#/components/schemas/Name'}
                tracking_number: {$ref: '#/components/schemas/Name'}
                reason: {$ref: '#/components/schemas/Reason', description: For the audit log.}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        '412': {$ref: '#/components/responses/VersionChanged'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/history:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    get:
      operationId: staffGetHistory
      tags: [Orders]
      summary: List an order's changes of status, with their actors
      security: [staffToken: [read]]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of changes.
          content: {application/json: {schema: {$ref: '#/components/schemas/StaffHistoryPage'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/hold:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    get:
      operationId: getHold
      tags: [Orders]
      summary: Get an order's hold, as inventory has it
      description: It may lag the order by a moment. If it stays behind, re-drive the order.
      security: [staffToken: [read]]
      responses:
        '200':
          description: The hold. It has no lines if inventory has nothing under this id.
          content: {application/json: {schema: {$ref: '#/components/schemas/Hold'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/audit:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    get:
      operationId: listOrderAudit
      tags: [Orders]
      summary: List what staff have done to an order, and why
      description: The entries of the audit log whose path names this order, refused calls too.
      security: [staffToken: [read]]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of entries.
          content: {application/json: {schema: {$ref: '#/components/schemas/AuditPage'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/prepare:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: prepareOrder
      tags: [Orders]
      summary: Mark a paid order as being packed
      description: It becomes `shipping`. This step may be skipped.
      security: [staffToken: [fulfil]]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                force: {type: boolean, description: Despite a dispute.}
                reason: {$ref: '#/components/schemas/Reason'}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '409': {$ref: '#/components/responses/NotShipped'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/ship:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: shipOrder
      tags: [Orders]
      summary: Record a parcel
      description: |
        Without `lines`, it holds every unsent unit that no refund request holds up. The order is `shipping` until no unit
        is unsent, then `shipped`. The same carrier, tracking number and lines again are a repeat, and change nothing. Nor
        does a call without `lines` after a refund took the last units. If that refund fails, its units can go in a
        further parcel.
      security: [staffToken: [fulfil]]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [carrier, tracking_number]
              properties:
                carrier: {$ref: '#/components/schemas/Name'}
                tracking_number: {$ref: '#/components/schemas/Name'}
                lines: {$ref: '#/components/schemas/WantedLines'}
                force: {type: boolean, description: Despite a dispute.}
                reason: {$ref: '#/components/schemas/Reason', description: For the audit log.}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '409': {$ref: '#/components/responses/NotShipped'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/payments:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: bookPayment
      tags: [Orders]
      summary: Book money that came another way
      description: |
        Such as a bank transfer. It pays the order, and its refunds wait for staff to confirm them. The same reference
        again is a repeat.
      security: [staffToken: [refund]]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [provider, amount, reference]
              properties:
                provider: {type: string, enum: [by-hand]}
                amount: {$ref: '#/components/schemas/Money', description: 'The order''s total.'}
                reference: {$ref: '#/components/schemas/Name'}
                reason: {$ref: '#/components/schemas/Reason'}
      responses:
        '201':
          description: The payment.
          headers: {Idempotent-Replayed: {$ref: '#/components/headers/IdempotentReplayed'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Payment'}}}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/extend:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: extendOrder
      tags: [Orders]
      summary: Give an unpaid order more time
      security: [staffToken: [operate]]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [expires_at]
              properties:
                expires_at: {$ref: '#/components/schemas/Time'}
                reason: {$ref: '#/components/schemas/Reason'}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/cancel:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: staffCancelOrder
      tags: [Orders]
      summary: Cancel or force-close an unpaid order
      description: |
        Its units go back on sale. A paid order is refused: refund it instead, with `restock`.
        The scope `place` is enough for an order whose `placed_by` is `staff`, without `force`.

        | Status | With `force` |
        |---|---|
        | `pending_payment`, `paying` | It is `cancelled` at once. Money that comes later is returned |
        | `reserving` | It is `rejected`, and its buyer is told `request_expired` |
        | `cancelled`, `rejected` | It is re-driven, in case its units are still held |
      security: [staffToken: [operate]]
      parameters: [$ref: '#/components/parameters/Prefer']
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                reason: {type: string, minLength: 1, maxLength: 500, description: Shown in the order's history.}
                force: {type: boolean, description: Do not wait for the provider or for inventory.}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '202': {$ref: '#/components/responses/Cancelling'}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/recheck:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: recheckOrder
      tags: [Orders]
      summary: Ask the provider again about an order's attempts and pending refunds
      description: Allowed at any status. The provider is asked right after the answer, so read the order for its news.
      security: [staffToken: [operate]]
      requestBody: {$ref: '#/components/requestBodies/RequiredReason'}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/redrive:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: redriveOrder
      tags: [Orders]
      summary: Send again every message that an order's state implies
      description: |
        Moves on an order that is stuck behind a discarded dead letter, and changes nothing about a healthy one. Allowed
        at any status. The messages are handled right after the answer, so read the order and its hold for the effect.
      security: [staffToken: [operate]]
      requestBody: {$ref: '#/components/requestBodies/RequiredReason'}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/refunds:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: refundOrder
      tags: [Orders]
      summary: Refund all or part of a paid order
      description: |
        With `lines`, the amount is what was paid for those units, tax included, or what is left if that is less. Without
        `lines`, `shipping` and `amount`, it is all that is left. A refund approves the buyer's open request, unless the
        two name different SKUs.
      security: [staffToken: [refund]]
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/NewRefund'}}}
      responses:
        '201':
          description: 'The refund, usually still `pending`. The order and the events show how it ends.'
          headers: {Idempotent-Replayed: {$ref: '#/components/headers/IdempotentReplayed'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Refund'}}}
        '409': {$ref: '#/components/responses/NotRefunded'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/refunds/preview:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: previewRefund
      tags: [Orders]
      summary: Work out a refund without making it
      description: 'It changes nothing, and is not audited. Send its `amount` as the `expected_amount` of the refund.'
      security: [staffToken: [refund]]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/NewRefund'}}}
      responses:
        '200':
          description: The amount and its parts.
          content: {application/json: {schema: {$ref: '#/components/schemas/RefundPreview'}}}
        '409': {$ref: '#/components/responses/NotRefunded'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/refunds/{refund}/retry:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id', {name: refund, in: path, required: true, schema: {type: string}}]
    post:
      operationId: retryRefund
      tags: [Orders]
      summary: Send a refund again
      description: |
        One that failed or bounced is replaced by a new one, which the answer shows. A repeat changes nothing.
      security: [staffToken: [refund]]
      requestBody: {$ref: '#/components/requestBodies/OptionalReason'}
      responses:
        '200':
          description: 'The refund, or the one that replaces it.'
          content: {application/json: {schema: {$ref: '#/components/schemas/Refund'}}}
        '409': {$ref: '#/components/responses/NotRefunded'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/refunds/{refund}/abandon:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id', {name: refund, in: path, required: true, schema: {type: string}}]
    post:
      operationId: abandonRefund
      tags: [Orders]
      summary: Stop trying a pending refund
      description: 'It counts as failed. If the provider pays it after all, it is booked and operators are told.'
      security: [staffToken: [refund]]
      requestBody: {$ref: '#/components/requestBodies/OptionalReason'}
      responses:
        '200':
          description: 'The refund, or the one that replaces it.'
          content: {application/json: {schema: {$ref: '#/components/schemas/Refund'}}}
        '409': {$ref: '#/components/responses/NotRefunded'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/refunds/{refund}/confirm:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id', {name: refund, in: path, required: true, schema: {type: string}}]
    post:
      operationId: confirmRefund
      tags: [Orders]
      summary: Record that the buyer has had a refund another way
      description: 'It is not sent again. If the provider pays it too, operators are told.'
      security: [staffToken: [refund]]
      requestBody: {$ref: '#/components/requestBodies/OptionalReason'}
      responses:
        '200':
          description: 'The refund, or the one that replaces it.'
          content: {application/json: {schema: {$ref: '#/components/schemas/Refund'}}}
        '409': {$ref: '#/components/responses/NotRefunded'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/restocks:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: restockOrder
      tags: [Orders]
      summary: Put refunded units back on sale
      description: |
        At any time after their refund was begun. Units that a pending refund will restock itself are not among them.
      security: [staffToken: [refund]]
      parameters:
        - {name: Idempotency-Key, in: header, description: Makes a repeat safe., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [lines]
              properties:
                lines: {$ref: '#/components/schemas/WantedLines'}
                reason: {$ref: '#/components/schemas/Reason'}
      responses:
        '201':
          description: The restock.
          headers: {Idempotent-Replayed: {$ref: '#/components/headers/IdempotentReplayed'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Restock'}}}
        '409': {$ref: '#/components/responses/NotRestocked'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/orders/{id}/refund-requests/deny:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: denyRefund
      tags: [Orders]
      summary: Turn down the buyer's request for a refund
      description: The order returns to the status that it had. The buyer can read the reason in its history.
      security: [staffToken: [refund]]
      requestBody: {$ref: '#/components/requestBodies/OptionalReason'}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/events:
    servers: *admin-port
    get:
      operationId: listEvents
      tags: [Operations]
      summary: Read the event feed
      description: 'Oldest first, with none skipped, for 7 days. `Prefer: wait=N` holds an empty page until there is news.'
      security: [staffToken: [read]]
      parameters:
        - {name: types, in: query, description: 'Separated by commas. Without any, all that have an order. `after` may be `now`.', schema: {type: string}}
        - name: after
          in: query
          description: The `next_cursor` of the last page handled. Without it, the feed starts at the oldest event kept.
          schema: {type: string}
        - {name: cursor, in: query, description: Another name for `after`., schema: {type: string}}
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Prefer'
      responses:
        '200':
          description: A page of events.
          content: {application/json: {schema: {$ref: '#/components/schemas/EventPage'}}}
        '410':
          description: Events after this cursor are no longer kept.
          content:
            application/problem+json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/Problem'
                  - {type: object, properties: {code: {enum: [cursor_expired]}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/reports/sales:
    servers: *admin-port
    get:
      operationId: reportSales
      tags: [Orders]
      summary: Sum up sales by day or by SKU
      description: |
        Orders count when they were paid, and refunds when they succeeded. A date counts whole, also as `to`; a time is
        widened to a quarter of an hour.
      security: [staffToken: [read]]
      parameters:
        - {name: from, in: query, description: 'A date or a time. By default, 30 days before `to`.', schema: {type: string}}
        - {name: to, in: query, description: 'By default, today.', schema: {type: string}}
        - {name: timezone, in: query, description: 'Such as `Europe/Berlin`. By default, UTC.', schema: {type: string}}
        - {name: by, in: query, schema: {type: string, enum: [day, sku]}}
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: 'Every day, or up to 1,000 SKUs.'
          content: {application/json: {schema: {$ref: '#/components/schemas/SalesReport'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/webhooks:
    servers: *admin-port
    get:
      operationId: listWebhooks
      tags: [Operations]
      summary: List the webhooks
      security: [staffToken: [operate]]
      responses:
        '200':
          description: All of them.
          content: {application/json: {schema: {$ref: '#/components/schemas/WebhookPage'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    post:
      operationId: createWebhook
      tags: [Operations]
      summary: Have events sent to a URL
      description: '`url` is required. It gets the events from now on, signed by Standard Webhooks. There may be 16.'
      security: [staffToken: [operate]]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/WebhookTerms'}}}
      responses:
        '201':
          description: 'The webhook, with its secret.'
          content: {application/json: {schema: {$ref: '#/components/schemas/Webhook'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/webhooks/{id}:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    get:
      operationId: getWebhook
      tags: [Operations]
      summary: Get a webhook
      security: [staffToken: [operate]]
      responses:
        '200':
          description: The webhook.
          content: {application/json: {schema: {$ref: '#/components/schemas/Webhook'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    patch:
      operationId: changeWebhook
      tags: [Operations]
      summary: 'Change, pause or resume a webhook'
      security: [staffToken: [operate]]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/WebhookTerms'}}}
      responses:
        '200':
          description: The webhook.
          content: {application/json: {schema: {$ref: '#/components/schemas/Webhook'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    delete:
      operationId: deleteWebhook
      tags: [Operations]
      summary: Delete a webhook
      security: [staffToken: [operate]]
      responses:
        '200':
          description: The webhook.
          content: {application/json: {schema: {$ref: '#/components/schemas/Webhook'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/webhooks/{id}/replay:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: replayDeliveries
      tags: [Operations]
      summary: Send deliveries again
      description: 'Without members, those that failed. Pending ones are tried at once.'
      security: [staffToken: [operate]]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                delivery: {$ref: '#/components/schemas/Id', description: Only this one.}
                since: {$ref: '#/components/schemas/Time', description: 'All from then on, delivered or not.'}
                cursor: {$ref: '#/components/schemas/Id'}
                reason: {$ref: '#/components/schemas/Reason'}
      responses:
        '200':
          description: How many.
          content: {application/json: {schema: {$ref: '#/components/schemas/Replay'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/webhooks/{id}/deliveries:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    get:
      operationId: listDeliveries
      tags: [Operations]
      summary: 'List a webhook''s deliveries'
      security: [staffToken: [operate]]
      parameters:
        - {name: status, in: query, schema: {type: string, enum: [pending, delivered, failed]}}
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: 'A page of them, newest first.'
          content: {application/json: {schema: {$ref: '#/components/schemas/DeliveryPage'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/webhooks/{id}/test:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: testWebhook
      tags: [Operations]
      summary: Send a `webhook.test` event
      security: [staffToken: [operate]]
      requestBody: {$ref: '#/components/requestBodies/OptionalReason'}
      responses:
        '201':
          description: Its delivery.
          content: {application/json: {schema: {$ref: '#/components/schemas/Delivery'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/webhooks/{id}/rotate:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: rotateWebhook
      tags: [Operations]
      summary: Give a webhook a new secret
      description: 'The old one signs too, for a day.'
      security: [staffToken: [operate]]
      requestBody: {$ref: '#/components/requestBodies/OptionalReason'}
      responses:
        '200':
          description: 'The webhook, with its new secret.'
          content: {application/json: {schema: {$ref: '#/components/schemas/Webhook'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/exceptions:
    servers: *admin-port
    get:
      operationId: listExceptions
      tags: [Operations]
      summary: List the operators' queue
      security: [staffToken: [read]]
      parameters:
        - {name: status, in: query, description: 'Without it, both.', schema: {type: string, enum: [open, resolved]}}
        - {name: source, in: query, description: 'Without it, both.', schema: {$ref: '#/components/schemas/ExceptionSource'}}
        - {name: order_id, in: query, schema: {$ref: '#/components/schemas/Id'}}
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of exceptions.
          content: {application/json: {schema: {$ref: '#/components/schemas/ExceptionPage'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/exceptions/{id}/resolve:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/Id']
    post:
      operationId: resolveException
      tags: [Operations]
      summary: Record that an exception was dealt with
      description: This moves no money. A bounced refund that was not sent again then counts as settled by hand. Whoever comes second gets 409.
      security: [staffToken: [operate]]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              maxProperties: 1
              properties:
                resolution: {type: string, maxLength: 500, description: What was done.}
                reason: {type: string, maxLength: 500, description: Another name for `resolution`.}
      responses:
        '200':
          description: The exception.
          content: {application/json: {schema: {$ref: '#/components/schemas/Exception'}}}
        '409': {$ref: '#/components/responses/IllegalTransition'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/dead-letters:
    servers: *admin-port
    get:
      operationId: listDeadLetters
      tags: [Operations]
      summary: List the items that one service has set aside
      description: Each service answers for itself, and so does each order database. A payload can hold a buyer's address.
      security: [staffToken: [operate]]
      parameters:
        - {name: service, in: query, required: true, schema: {$ref: '#/components/schemas/DeadLetterService'}}
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of dead letters.
          content: {application/json: {schema: {$ref: '#/components/schemas/DeadLetterPage'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/dead-letters/{id}/replay:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/DeadLetterId']
    post:
      operationId: replayDeadLetter
      tags: [Operations]
      summary: Have a dead letter handled again
      description: |
        It is handled within a few seconds. If it fails again, it returns under a new id. A repeat gets 404, and a letter
        that is not `replayable` gets 422.
      security: [staffToken: [operate]]
      requestBody: {$ref: '#/components/requestBodies/OptionalReason'}
      responses:
        '200': {$ref: '#/components/responses/DeadLetter'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/dead-letters/{id}/discard:
    servers: *admin-port
    parameters: [$ref: '#/components/parameters/DeadLetterId']
    post:
      operationId: discardDeadLetter
      tags: [Operations]
      summary: Delete a dead letter for good
      description: If that leaves its order stuck, re-drive the order. A repeat gets 404.
      security: [staffToken: [operate]]
      requestBody: {$ref: '#/components/requestBodies/OptionalReason'}
      responses:
        '200': {$ref: '#/components/responses/DeadLetter'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/buyers/{buyer}/erase:
    servers: *admin-port
    parameters: [{name: buyer, in: path, required: true, schema: {$ref: '#/components/schemas/Name'}}]
    post:
      operationId: eraseBuyer
      tags: [Operations]
      summary: Erase a buyer's addresses and notes
      description: Also erases `email`, `person`, the reasons of refund requests and the names in waitlists. The buyer's id, lines, amounts and `metadata` stay.
      security: [staffToken: [operate]]
      requestBody: {$ref: '#/components/requestBodies/OptionalReason'}
      responses:
        '200':
          description: How many orders had something to erase.
          content:
            application/json:
              schema:
                type: object
                required: [buyer, orders_erased, entries_erased]
                properties:
                  buyer: {type: string}
                  orders_erased: {$ref: '#/components/schemas/Count'}
                  entries_erased: {$ref: '#/components/schemas/Count'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/audit:
    servers: *admin-port
    get:
      operationId: listAudit
      tags: [Operations]
      summary: List what staff have done
      description: Every call with a staff token other than a `GET`, refused ones too.
      security: [staffToken: [operate]]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of entries.
          content: {application/json: {schema: {$ref: '#/components/schemas/AuditPage'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/tokens:
    servers: *admin-port
    get:
      operationId: listTokens
      tags: [Operations]
      summary: List the staff tokens
      security: [staffToken: [operate]]
      responses:
        '200':
          description: All of them.
          content: {application/json: {schema: {$ref: '#/components/schemas/TokenPage'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}
    post:
      operationId: createToken
      tags: [Operations]
      summary: Make a staff token
      description: 'It can do no more, and last no longer, than the caller''s.'
      security: [staffToken: [operate]]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, scopes]
              properties:
                name: {type: string}
                scopes: {type: array, items: {type: string}}
                expires_at: {$ref: '#/components/schemas/Time'}
                reason: {$ref: '#/components/schemas/Reason'}
      responses:
        '201':
          description: 'The token, with its text.'
          content: {application/json: {schema: {$ref: '#/components/schemas/ListedToken'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/tokens/{name}:
    servers: *admin-port
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    delete:
      operationId: revokeToken
      tags: [Operations]
      summary: Revoke a staff token
      security: [staffToken: [operate]]
      responses:
        '200':
          description: The token.
          content: {application/json: {schema: {$ref: '#/components/schemas/ListedToken'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/live:
    servers: *admin-port
    get:
      operationId: getLive
      tags: [Operations]
      summary: Watch the last five minutes, second by second
      description: |
        Added up over all replicas, and kept in this gateway's memory. A second is left out if the gateway heard nothing
        in it, and a lost message can make one short, so use the metrics or the events for exact counts.
      security: [staffToken: [read]]
      parameters:
        - {name: after, in: query, description: The last `at` that you have., schema: {$ref: '#/components/schemas/Time'}}
      responses:
        '200':
          description: Oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [processes, order_databases, data]
                properties:
                  processes:
                    type: object
                    description: For each of the five services, the replicas that were heard in the last 3 seconds.
                    additionalProperties: {$ref: '#/components/schemas/Count'}
                  order_databases:
                    type: array
                    description: Those that this gateway has heard of, as it last heard.
                    items:
                      type: object
                      required: [name, up, shards, frozen_shards]
                      properties:
                        name: {type: string, examples: [orders, orders1]}
                        up: {type: boolean, description: An order replica has read it in the last 2 seconds.}
                        shards: {$ref: '#/components/schemas/Count'}
                        frozen_shards: {$ref: '#/components/schemas/Count'}
                  data: {type: array, items: {$ref: '#/components/schemas/LiveSecond'}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /admin/v1/deployment:
    servers: *admin-port
    get:
      operationId: getDeployment
      tags: [Operations]
      summary: Tell which deployment this is, and what the token may do
      security: [staffToken: [read]]
      responses:
        '200':
          description: The deployment.
          content:
            application/json:
              schema:
                type: object
                required: [shadow, version, token]
                properties:
                  shadow: {type: boolean, description: 'Whether it is a shadow, meant for load tests and not for buyers.'}
                  version: {type: string, description: The gateway's release.}
                  token:
                    type: object
                    description: The staff token that asks.
                    required: [name, scopes]
                    properties:
                      name: {type: string}
                      scopes: {type: array, items: {type: string, enum: [read, catalog, place, fulfil, refund, operate]}}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /callbacks/{provider}:
    servers:
      - url: http://127.0.0.1:8082
        description: The callback port, `ORDERLY_CALLBACK_LISTEN`
    parameters: [{name: provider, in: path, required: true, schema: {type: string}}]
    post:
      operationId: receiveCallback
      tags: [Providers]
      summary: Report that a payment or a refund has changed
      description: |
        As sent by a provider that speaks the generic protocol of `docs/payments.md`. Callbacks may be repeated, late or
        out of order. Unknown members and types are ignored. At `stripe`, `alipay` and `wechat`, the request, its
        signature and the answer are as those providers define them.
      security: [webhookSignature: []]
      parameters:
        - name: webhook-id
          in: header
          required: true
          description: The same in every delivery of one event. Visible ASCII, without `.`.
          schema: {$ref: '#/components/schemas/Name'}
        - name: webhook-timestamp
          in: header
          required: true
          description: Unix seconds of this delivery, within 5 minutes of Orderly's clock.
          schema: {type: integer, format: int64}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Callback'}}}
      responses:
        '204': {description: 'Stored, now or earlier.'}
        4XX: {$ref: '#/components/responses/Refused'}
        '503': {$ref: '#/components/responses/Unavailable'}

webhooks:
  event:
    post:
      operationId: receiveEvent
      tags: [Operations]
      summary: What a webhook's URL is sent
      description: Signed as Standard Webhooks describes. See `docs/back-office.md`.
      security: []
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
                - $ref: '#/components/schemas/Event'
                - $ref: '#/components/schemas/StockEvent'
                - type: array
                  items: {anyOf: [$ref: '#/components/schemas/Event', $ref: '#/components/schemas/StockEvent']}
      responses:
        2XX: {description: The delivery is done.}
        4XX: {description: 'It is repeated, as after any other answer.'}

components:
  securitySchemes:
    buyerToken:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: Signed by the shop with HS256, RS256, ES256, ES384 or EdDSA. `sub` is the buyer, and `exp` is required.
    staffToken:
      type: http
      scheme: bearer
      description: |
        Made by `orderly token create`. Each operation names the scope that it needs: `read`, `catalog`, `place`,
        `fulfil`, `refund` or `operate`. No scope implies another.
    webhookSignature:
      type: apiKey
      in: header
      name: webhook-signature
      description: A Standard Webhooks signature, made with the provider's secret.

  parameters:
    Id: {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
    Sku: {name: sku, in: path, required: true, schema: {$ref: '#/components/schemas/SkuName'}}
    DeadLetterId: {name: id, in: path, required: true, schema: {type: string, examples: ['orders:7']}}
    Ticket: {name: ticket, in: path, required: true, description: The end of a 202's `Location`., schema: {type: string}}
    SkuNames:
      name: sku
      in: query
      description: Up to 100 SKUs, separated by commas. Unknown ones are left out. `limit` then defaults to 100.
      schema: {type: string, examples: ['kettle,mug']}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 50}}
    Cursor: {name: cursor, in: query, description: The `next_cursor` of the page before., schema: {type: string}}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      required: true
      description: |
        Make one for each intention, such as a UUID, and send it with every try. It is remembered for at least 24 hours.
        The same key with a different request is refused; white space and the order of members are no difference.
      schema: {type: string, pattern: '^[!-~]{1,255}$'}
    IfNoneMatch: {name: If-None-Match, in: header, description: The `ETag` that you have., schema: {type: string}}
    IfMatch: {name: If-Match, in: header, description: The `ETag` of what you have read., schema: {type: string}}
    IfNew: {name: If-None-Match, in: header, description: '`*` only creates.', schema: {type: string}}
    Prefer:
      name: Prefer
      in: header
      description: '`wait=N` holds the request for up to N seconds, 30 at most. `respond-async` is `wait=0`.'
      schema: {type: string, examples: [wait=20]}

  headers:
    ETag: {required: true, description: The order's `version` in quotes., schema: {type: string, pattern: '^"[0-9]+"$'}}
    OpaqueETag: {required: true, description: For `If-None-Match` and `If-Match`., schema: {type: string}}
    Location: {required: true, description: A path on the same port., schema: {type: string, pattern: ^/}}
    NextPoll: {description: 'While the entry waits: seconds until it is worth asking again.', schema: {type: integer, minimum: 1}}
    RetryAfter: {required: true, description: Seconds to wait., schema: {type: integer, minimum: 1}}
    IdempotentReplayed: {description: Present if this repeats an earlier request., schema: {type: string, const: 'true'}}

  requestBodies:
    OptionalReason:
      content:
        application/json: {schema: {type: object, properties: {reason: {$ref: '#/components/schemas/Reason'}}}}
    RequiredReason:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [reason]
            properties: {reason: {type: string, minLength: 1, maxLength: 500, description: For the audit log.}}

  responses:
    Order:
      description: The order.
      headers: {ETag: {$ref: '#/components/headers/ETag'}}
      content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}
    Orders:
      description: A page of orders.
      content: {application/json: {schema: {$ref: '#/components/schemas/OrderPage'}}}
    Placed:
      description: The order that this key made, as it is now.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Location: {$ref: '#/components/headers/Location'}
        Idempotent-Replayed: {$ref: '#/components/headers/IdempotentReplayed'}
      content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}
    Processing:
      description: Not decided yet. This promises an answer, not an order. Get `Location` until it is no longer 202.
      headers:
        Location: {$ref: '#/components/headers/Location'}
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content: {application/json: {schema: {$ref: '#/components/schemas/Processing'}}}
    Cancelling:
      description: The order, still `paying` while its provider is asked. It will become `cancelled` or `paid`.
      headers: {ETag: {$ref: '#/components/headers/ETag'}}
      content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}
    Unchanged:
      description: The order has not changed.
      headers: {ETag: {$ref: '#/components/headers/ETag'}}
    NotModified:
      description: It has not changed.
      headers: {ETag: {$ref: '#/components/headers/OpaqueETag'}}
    VersionChanged:
      description: It has changed since it was read, or `If-None-Match` is `*` and it exists.
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - {type: object, properties: {code: {enum: [version_changed]}}}
    StaffSku:
      description: The SKU.
      headers: {ETag: {$ref: '#/components/headers/OpaqueETag'}}
      content: {application/json: {schema: {$ref: '#/components/schemas/StaffSku'}}}
    DeadLetter:
      description: The dead letter, which is no longer listed.
      content: {application/json: {schema: {$ref: '#/components/schemas/DeadLetter'}}}

    Refused:
      description: |
        | Status | `code` | Cause |
        |---|---|---|
        | 400 | `malformed_request` | The JSON, the URL or the `Idempotency-Key` cannot be read |
        | 401 | `unauthenticated` | The token or signature is missing, wrong or expired |
        | 403 | `forbidden` | The staff token lacks the scope, buyers may not place orders, or the sale is for a group |
        | 404 | `not_found` | There is no such thing, or it is another buyer's |
        | 413 | `too_large` | The body is over 64 KiB, or the order has no room for another shipment or refund |
        | 422 | `invalid_request` | `field` is missing, unknown or out of range |
        | 422 | `idempotency_key_reused` | The key belongs to a different request |
        | 429 | `rate_limited` | The buyer sends too much, or too many reads of SKUs miss the cache |
      headers:
        Retry-After: {description: With 429. Seconds to wait., schema: {type: integer, minimum: 1}}
        WWW-Authenticate: {description: With 401 for a token., schema: {type: string, const: Bearer}}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - type: object
                properties:
                  code:
                    enum: [malformed_request, unauthenticated, forbidden, not_found, too_large, invalid_request,
                           idempotency_key_reused, rate_limited]
    NotPlaced:
      description: |
        The request made no order, and never will. The key may be used again. An earlier request under the same key, whose
        answer was lost, can become an order until its own deadline: look for it with `?idempotency_key=`.

        | `code` | Cause | With |
        |---|---|---|
        | `sold_out` | Too few units are available | `sku`, `may_return` |
        | `limit_exceeded` | The buyer would have more than `limit_per_buyer` | `sku` |
        | `unpaid_order_exists` | The SKU allows one unpaid order, and the buyer has it | `sku`, `order_id` |
        | `not_on_sale` | The sale is paused, has not begun or is over | `sku` |
        | `offer_required` | An entry waits that the free units could fill, and the buyer has no offer | `sku` |
        | `too_many_attempts` | The buyer has let the sale's `attempts_per_buyer` orders or offers go | `sku` |
        | `price_changed` | The total is not `expected_total` | `total` |
        | `request_expired` | It was not decided by its deadline, or it was queued while the buyer's orders moved | |
        | `quote_expired` | The quote's `exp` passed before it made an order | |
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - type: object
                properties:
                  code:
                    enum: [sold_out, limit_exceeded, unpaid_order_exists, not_on_sale, price_changed, request_expired,
                           quote_expired, offer_required, too_many_attempts]
    NotPlaceable:
      description: |
        A field is wrong, the key belongs to a different request, a SKU is unknown, the currencies differ, or the quote is
        not this shop's for this buyer.
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - {type: object, properties: {code: {enum: [invalid_request, idempotency_key_reused, unknown_sku, mixed_currency, invalid_quote]}}}
    IllegalTransition:
      description: The order's state does not allow this.
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - {type: object, properties: {code: {enum: [illegal_transition]}}}
    InsufficientStock:
      description: '`available` would fall below zero.'
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - {type: object, properties: {code: {enum: [insufficient_stock]}}}
    NotCounted:
      description: Inventory does not know yet which sold units have shipped.
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - {type: object, properties: {code: {enum: [on_hand_unknown]}}}
    NotEntered:
      description: 'The waitlist is not open, it is full, or the buyer is past a limit.'
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - {type: object, properties: {code: {enum: [not_on_sale, sold_out, limit_exceeded, too_many_attempts]}}}
    NotRestocked:
      description: Fewer units have been refunded and not restocked.
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - {type: object, properties: {code: {enum: [restock_exceeds_refund]}}}
    NotShipped:
      description: |
        The order's state does not allow this, it has no parcel and no unsent unit, or its payment is disputed.
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - {type: object, properties: {code: {enum: [illegal_transition, nothing_to_ship, disputed]}}}
    NotRefunded:
      description: 'Less is left than was asked for, the amount is not `expected_amount`, or the order was never paid.'
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - {type: object, properties: {code: {enum: [refund_exceeds_payment, amount_changed, illegal_transition, disputed]}}}
    RateLimited:
      description: The buyer, or the shop as a whole, is over its rate. Repeat the request with the same key.
      headers: {Retry-After: {$ref: '#/components/headers/RetryAfter'}}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - {type: object, properties: {code: {enum: [rate_limited]}}}
    Unavailable:
      description: |
        The queue is full, something did not answer, or the orders are moving to another database. The request may have had
        its effect, so repeat it as it was. A change that was answered so has no effect later, and cannot undo your next one.
      headers: {Retry-After: {$ref: '#/components/headers/RetryAfter'}}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - {type: object, properties: {code: {enum: [overloaded, unavailable]}}}

  schemas:
    Id: {type: string, pattern: '^[0-9]+$', description: Too large for a JavaScript number.}
    Name: {type: string, minLength: 1, maxLength: 255}
    SkuName:
      type: string
      minLength: 1
      maxLength: 64
      description: No comma, control character or space at either end, and not `.` or `..`.
    Reason: {type: string, maxLength: 500}
    Count: {type: integer, format: int64, minimum: 0}
    Money: {type: integer, format: int64, minimum: 0, maximum: 9007199254740991, description: In the currency's minor unit.}
    Currency: {type: string, pattern: '^[A-Z]{3}$', description: An ISO 4217 code.}
    Time: {type: string, format: date-time}
    TimeOrNull: {type: [string, 'null'], format: date-time}
    TextOrNull: {type: [string, 'null']}
    NextCursor: {type: [string, 'null'], description: 'The next page''s `cursor`, or `null` at the end.'}
    Metadata:
      type: object
      additionalProperties: true
      description: |
        Any object of up to 16 KiB and 32 levels. Its members come back sorted. The buyer can read it, events carry it, and
        it is never erased. A deeper one, which 1.0.0 may have stored, is shown as `{"too_deep": "<its JSON as text>"}`.

    Problem:
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: {type: string, const: 'about:blank'}
        title: {type: string, description: The reason phrase of the status.}
        status: {type: integer}
        code: {type: string, description: 'Stable, for programs.'}
        detail: {type: string, description: 'In English, for people. It may change.'}
        field: {type: string, description: 'What is wrong, such as `lines[0].quantity`.'}
        sku: {type: string}
        order_id: {$ref: '#/components/schemas/Id', description: With `unpaid_order_exists`.}
        total: {$ref: '#/components/schemas/Money', description: With `price_changed`. What the order would cost now.}
        may_return: {type: boolean, description: 'With `sold_out`. Unpaid orders hold enough units, which may come back.'}
        amount: {$ref: '#/components/schemas/Money', description: 'With `amount_changed`, the present amount. With `refund_exceeds_payment`, what is left.'}
        expected_at: {$ref: '#/components/schemas/Time', description: With `unavailable`. When a payment will have its turn at the provider.}

    SkuTerms:
      type: object
      required: [title, price, currency]
      properties:
        title: {type: string, minLength: 1, maxLength: 200}
        price: {$ref: '#/components/schemas/Money'}
        currency: {$ref: '#/components/schemas/Currency'}
        seller: {type: [string, 'null'], maxLength: 255}
        limit_per_buyer:
          type: [integer, 'null']
          format: int64
          minimum: 1
          maximum: 1000000000000000
          description: Units over all of a buyer's orders. Cancelling or restocking gives them back.
        one_unpaid_order: {type: boolean, description: A buyer may have only one unpaid order with this SKU.}
        sale_starts_at: {$ref: '#/components/schemas/TimeOrNull'}
        sale_ends_at: {$ref: '#/components/schemas/TimeOrNull'}
        paused: {type: boolean}
        pay_window:
          type: [string, 'null']
          examples: [90s, 15m]
          description: From `100ms` to `30d`, in place of `ORDERLY_PAY_WINDOW`. An order takes its lines' shortest.
        hidden: {type: boolean, description: 'Buyers get 404 or `unknown_sku`. Quotes and staff can order it. If it is left out, it stays as it is.'}
    Sku:
      allOf:
        - $ref: '#/components/schemas/SkuTerms'
        - type: object
          required: [sku, available, seller, limit_per_buyer, one_unpaid_order, sale_starts_at, sale_ends_at, paused,
                     pay_window, sale]
          properties:
            sku: {$ref: '#/components/schemas/SkuName'}
            available: {$ref: '#/components/schemas/Count'}
            sale: {$ref: '#/components/schemas/TextOrNull', description: 'The sale that it is in, or will be in next.'}
    StaffSku:
      allOf:
        - $ref: '#/components/schemas/Sku'
        - type: object
          required: [reserved, sold, counting_earlier_orders, on_hand, shortfall, counted_at]
          properties:
            reserved: {$ref: '#/components/schemas/Count', description: Held by unpaid orders and by offers.}
            sold: {$ref: '#/components/schemas/Count', description: Paid for and not restocked.}
            on_hand: {type: [integer, 'null'], description: In the building. Null until inventory knows what has shipped.}
            shortfall: {$ref: '#/components/schemas/Count', description: Promised units that a count did not find.}
            counted_at: {$ref: '#/components/schemas/TimeOrNull'}
            counting_earlier_orders: {type: boolean, description: A new rule about buyers does not see all earlier orders yet.}
    SkuToImport:
      description: With neither `stock` nor a number for `on_hand`, the stock stays as it is.
      anyOf:
        - allOf:
            - $ref: '#/components/schemas/SkuTerms'
            - type: object
              required: [sku]
              properties:
                sku: {$ref: '#/components/schemas/SkuName'}
                stock: {type: integer, format: int64, minimum: 0, maximum: 1000000000000000}
                on_hand: {type: [integer, 'null'], minimum: 0, description: In place of `stock`.}
        - type: object
          required: [sku, on_hand]
          properties:
            sku: {$ref: '#/components/schemas/SkuName'}
            on_hand: {type: [integer, 'null'], minimum: 0}
    ImportReport:
      type: object
      required: [data, dry_run]
      properties:
        dry_run: {type: boolean}
        data:
          type: array
          items:
            type: object
            required: [sku, outcome, before, after, field, detail]
            properties:
              sku: {$ref: '#/components/schemas/SkuName'}
              outcome: {type: string, enum: [created, changed, unchanged, refused], description: Only a dry run shows `refused`.}
              before: {oneOf: [$ref: '#/components/schemas/StaffSku', type: 'null']}
              after: {oneOf: [$ref: '#/components/schemas/StaffSku', type: 'null']}
              field: {$ref: '#/components/schemas/TextOrNull', description: What is refused.}
              detail: {$ref: '#/components/schemas/TextOrNull', description: Why it is refused.}
    LedgerEntry:
      type: object
      required: [id, delta, total, reason, actor, at]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        delta: {type: integer, format: int64}
        total: {$ref: '#/components/schemas/Count', description: All adjustments up to this one.}
        reason: {$ref: '#/components/schemas/TextOrNull'}
        actor: {type: string}
        at: {$ref: '#/components/schemas/Time'}
    SaleTerms:
      type: object
      required: [title, skus, starts_at]
      properties:
        title: {type: string, minLength: 1, maxLength: 200}
        skus: {type: array, minItems: 1, maxItems: 100, items: {$ref: '#/components/schemas/SkuName'}}
        starts_at: {$ref: '#/components/schemas/Time'}
        ends_at: {$ref: '#/components/schemas/TimeOrNull'}
        limit_per_buyer: {type: [integer, 'null'], format: int64, minimum: 1, description: Units over all its SKUs.}
        attempts_per_buyer: {type: [integer, 'null'], format: int64, minimum: 1, description: The orders and offers that a buyer may cancel or let lapse.}
        hidden_until: {$ref: '#/components/schemas/TimeOrNull', description: 'Until then, buyers see neither the sale nor its SKUs.'}
        required_group: {$ref: '#/components/schemas/TextOrNull'}
        early_access: {oneOf: [$ref: '#/components/schemas/EarlyAccess', type: 'null'], description: Not together with `waitlist`.}
        waitlist: {oneOf: [$ref: '#/components/schemas/Waitlist', type: 'null']}
    EarlyAccess:
      type: object
      required: [group, starts_at]
      properties:
        group: {$ref: '#/components/schemas/Name'}
        starts_at: {$ref: '#/components/schemas/Time'}
    Waitlist:
      type: object
      required: [offer_window]
      properties:
        opens_at: {$ref: '#/components/schemas/TimeOrNull', description: At once if null.}
        offer_window: {type: string, examples: [2m]}
        offers_per_second: {type: [integer, 'null'], format: int64, minimum: 1, description: Over all its SKUs.}
    Sale:
      allOf:
        - $ref: '#/components/schemas/SaleTerms'
        - type: object
          required: [sale, draw, stock]
          properties:
            sale: {$ref: '#/components/schemas/SkuName'}
            draw: {oneOf: [$ref: '#/components/schemas/Draw', type: 'null']}
            stock: {type: array, items: {$ref: '#/components/schemas/SaleSku'}}
            entries: {$ref: '#/components/schemas/EntryCounts', description: For staff.}
    Draw:
      type: object
      description: |
        Entries made before the start are served in rising order of HMAC-SHA256(seed, the buyer's or the person's id).
      required: [commitment, seed, drawn_at]
      properties:
        commitment: {type: string, description: 'The SHA-256 of the seed''s 32 bytes, in hex.'}
        seed: {$ref: '#/components/schemas/TextOrNull', description: 'In hex, from the start on.'}
        drawn_at: {$ref: '#/components/schemas/TimeOrNull'}
    SaleSku:
      type: object
      description: The last three members are for staff.
      required: [sku, title, price, currency, available, state, waiting]
      properties:
        sku: {$ref: '#/components/schemas/SkuName'}
        title: {type: string}
        price: {$ref: '#/components/schemas/Money'}
        currency: {$ref: '#/components/schemas/Currency'}
        available: {$ref: '#/components/schemas/Count'}
        state: {type: string, enum: [upcoming, on_sale, waitlist, sold_out, paused, ended], description: 'With `waitlist`, only an offer buys it.'}
        waiting: {$ref: '#/components/schemas/Count'}
        reserved: {$ref: '#/components/schemas/Count'}
        sold: {$ref: '#/components/schemas/Count'}
        entries: {$ref: '#/components/schemas/EntryCounts'}
    EntryCounts:
      type: object
      required: [waiting, offered, ordered, paid, lapsed, withdrawn, closed]
      properties:
        waiting: {$ref: '#/components/schemas/Count'}
        offered: {$ref: '#/components/schemas/Count'}
        ordered: {$ref: '#/components/schemas/Count'}
        paid: {$ref: '#/components/schemas/Count', description: Of those ordered.}
        lapsed: {$ref: '#/components/schemas/Count'}
        withdrawn: {$ref: '#/components/schemas/Count'}
        closed: {$ref: '#/components/schemas/Count'}
    Entry:
      type: object
      required: [status, sku, quantity, position, offer_expires_at]
      properties:
        status: {type: string, enum: [waiting, offered, ordered, lapsed, withdrawn, closed], description: An entry is `closed` once the sale has ended or no unit can come back. It waits again if that changes.}
        sku: {$ref: '#/components/schemas/SkuName'}
        quantity: {$ref: '#/components/schemas/Count'}
        position: {type: [integer, 'null'], format: int64, minimum: 1, description: Among those waiting for that SKU. Null before the draw.}
        offer_expires_at: {$ref: '#/components/schemas/TimeOrNull'}
    StaffEntry:
      allOf:
        - $ref: '#/components/schemas/Entry'
        - type: object
          required: [buyer, person, created_at, offered_at, order_id, paid, draw_key]
          properties:
            buyer: {$ref: '#/components/schemas/TextOrNull', description: Null once erased.}
            person: {$ref: '#/components/schemas/TextOrNull'}
            created_at: {$ref: '#/components/schemas/Time'}
            offered_at: {$ref: '#/components/schemas/TimeOrNull'}
            order_id: {$ref: '#/components/schemas/TextOrNull'}
            paid: {type: boolean}
            draw_key: {$ref: '#/components/schemas/TextOrNull', description: 'The first 15 digits of its HMAC, if it took part in the draw.'}

    Units:
      type: object
      required: [sku, quantity]
      properties:
        sku: {$ref: '#/components/schemas/SkuName'}
        quantity: {type: integer, minimum: 1, maximum: 1000000}
    WantedLines:
      type: array
      minItems: 1
      maxItems: 100
      items: {$ref: '#/components/schemas/Units'}
      description: Lines that name the same SKU are summed before any check.
    RefundLines:
      type: array
      minItems: 1
      maxItems: 100
      items:
        allOf:
          - $ref: '#/components/schemas/Units'
          - type: object
            properties:
              returned:
                type: boolean
                description: |
                  `true` if these units had shipped, `false` if they are unsent. Without it, the only possible reading is
                  taken. Where both are possible, they count as cancelled until a parcel names them.
    Email: {type: string, maxLength: 255}
    AddressPartName: {type: string, enum: [name, phone, country, region, city, postal_code, line1, line2, company, district]}
    AddressPart: {type: [string, 'null'], maxLength: 255}
    Address:
      type: object
      description: Kept as given. Orderly does not check that it is complete or real.
      properties:
        name: {$ref: '#/components/schemas/AddressPart'}
        phone: {$ref: '#/components/schemas/AddressPart'}
        country: {$ref: '#/components/schemas/AddressPart'}
        region: {$ref: '#/components/schemas/AddressPart'}
        city: {$ref: '#/components/schemas/AddressPart'}
        postal_code: {$ref: '#/components/schemas/AddressPart'}
        line1: {$ref: '#/components/schemas/AddressPart'}
        line2: {$ref: '#/components/schemas/AddressPart'}
        company: {$ref: '#/components/schemas/AddressPart'}
        district: {$ref: '#/components/schemas/AddressPart'}
    Contact:
      type: object
      properties:
        shipping_address: {$ref: '#/components/schemas/Address'}
        billing_address: {$ref: '#/components/schemas/Address'}
        email: {$ref: '#/components/schemas/Email'}
        note: {type: string, maxLength: 2000}
    NewOrder:
      allOf:
        - $ref: '#/components/schemas/Contact'
        - type: object
          required: [lines]
          properties:
            lines: {$ref: '#/components/schemas/WantedLines'}
            expected_total: {$ref: '#/components/schemas/Money', description: What the buyer saw. Any other total is refused.}
            metadata: {$ref: '#/components/schemas/Metadata'}
    QuotedOrder:
      description: |
        `quote` is a JWS with the header `typ: orderly-quote+jwt`. Its claims are `sub` (the buyer), `exp` (at most 24
        hours ahead), `jti` and `order` (an `OrderTerms`). The other members fill in what `order` leaves open.
      allOf:
        - $ref: '#/components/schemas/Contact'
        - type: object
          required: [quote]
          properties:
            quote: {type: string, maxLength: 49152}
    PricedLine:
      description: A SKU that has any of these amounts may be named only once.
      allOf:
        - $ref: '#/components/schemas/Units'
        - type: object
          properties:
            unit_price: {$ref: '#/components/schemas/Money', description: 'In place of the SKU''s price.'}
            discount: {$ref: '#/components/schemas/Money', description: For the whole line.}
            tax: {$ref: '#/components/schemas/Money', description: 'For the whole line, added on top.'}
            included_tax: {$ref: '#/components/schemas/Money', description: 'For the whole line, contained in its price.'}
    OrderTerms:
      description: |
        `discount`, `tax` and `included_tax` are spread over the lines, by what each costs after its own discount. If the
        lines are free, tax goes to shipping. The buyer cannot change the parts of an address that are given here.
      allOf:
        - $ref: '#/components/schemas/Contact'
        - type: object
          required: [lines]
          properties:
            lines: {type: array, minItems: 1, maxItems: 100, items: {$ref: '#/components/schemas/PricedLine'}}
            expected_total: {$ref: '#/components/schemas/Money', description: What the buyer saw. Any other total is refused.}
            metadata: {$ref: '#/components/schemas/Metadata'}
            currency: {$ref: '#/components/schemas/Currency', description: Then every line needs `unit_price`.}
            discount: {$ref: '#/components/schemas/Money'}
            tax: {$ref: '#/components/schemas/Money'}
            included_tax: {$ref: '#/components/schemas/Money'}
            shipping_fee: {$ref: '#/components/schemas/Money'}
            shipping_tax: {$ref: '#/components/schemas/Money'}
            shipping_included_tax: {$ref: '#/components/schemas/Money'}
            pay_window: {type: string, description: 'From `100ms` to `30d`, in place of the SKUs'' own.'}
            external_ref: {type: string, maxLength: 255, description: The shop's own name for the order.}
            groups: {type: array, maxItems: 32, items: {$ref: '#/components/schemas/Name'}}
            person: {type: string, maxLength: 255, description: For sales that count by person.}
            replaces: {$ref: '#/components/schemas/Id', description: 'An order of the same buyer, for an exchange or a lost parcel.'}
            ignore_sale_rules: {type: boolean, description: 'Ignore windows, pauses and limits, but never stock.'}
    NewStaffOrder:
      allOf:
        - $ref: '#/components/schemas/OrderTerms'
        - type: object
          required: [buyer]
          properties:
            buyer: {$ref: '#/components/schemas/Name', description: 'The `sub` of the buyer''s tokens, so without control characters.'}
    Processing:
      type: object
      required: [status, deadline, expected_at]
      properties:
        status: {type: string, const: processing}
        deadline: {$ref: '#/components/schemas/Time', description: A request that is undecided by then is refused.}
        expected_at: {$ref: '#/components/schemas/Time', description: An estimate from the length of the queue.}

    OrderStatus:
      type: string
      enum: [reserving, rejected, pending_payment, paying, cancelled, paid, shipping, shipped, completed, refunding,
             refunded]
    Order:
      type: object
      required: [id, buyer, placed_by, status, version, currency, lines, subtotal, discount, shipping_fee, tax, total,
                 refunded_total, payments, refunds, shipping_address, shipments, note, metadata, cancel_reason,
                 cancel_requested_at, created_at, expires_at, paid_at, completes_at, refund_request, denied_refund_request,
                 included_tax, shipping_tax, shipping_included_tax, billing_address, email, external_ref, pay_window,
                 groups, person, replaces, replaced_by, ignore_sale_rules, refundable, refund_owed, fixed_shipping_address,
                 fixed_billing_address, restocks, disputes]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        buyer: {type: string}
        placed_by: {type: string, enum: [buyer, staff]}
        status: {$ref: '#/components/schemas/OrderStatus'}
        version: {$ref: '#/components/schemas/Count', description: Rises with every change.}
        currency: {$ref: '#/components/schemas/TextOrNull', description: May be null if `reserving` or `rejected`.}
        lines: {type: array, items: {$ref: '#/components/schemas/Line'}}
        subtotal: {$ref: '#/components/schemas/Money'}
        discount: {$ref: '#/components/schemas/Money', description: 'This, `tax` and `included_tax` are sums over the lines and shipping.'}
        shipping_fee: {$ref: '#/components/schemas/Money'}
        tax: {$ref: '#/components/schemas/Money'}
        total: {$ref: '#/components/schemas/Money', description: '`subtotal - discount + shipping_fee + tax`. 0 is paid at once.'}
        refunded_total: {$ref: '#/components/schemas/Money', description: 'Succeeded refunds, without automatic ones.'}
        payments: {type: array, items: {$ref: '#/components/schemas/Payment'}}
        refunds: {type: array, items: {$ref: '#/components/schemas/Refund'}}
        shipping_address: {oneOf: [$ref: '#/components/schemas/Address', type: 'null']}
        shipments: {type: array, items: {$ref: '#/components/schemas/Shipment'}}
        note: {$ref: '#/components/schemas/TextOrNull'}
        metadata: {$ref: '#/components/schemas/Metadata'}
        cancel_reason: {type: [string, 'null'], enum: [timeout, buyer, operator, null]}
        cancel_requested_at: {$ref: '#/components/schemas/TimeOrNull'}
        created_at: {$ref: '#/components/schemas/Time'}
        expires_at: {$ref: '#/components/schemas/TimeOrNull', description: The end of the time to pay.}
        paid_at: {$ref: '#/components/schemas/TimeOrNull'}
        completes_at: {$ref: '#/components/schemas/TimeOrNull', description: When an order with no unsent unit completes by itself.}
        refund_request: {oneOf: [$ref: '#/components/schemas/RefundRequest', type: 'null'], description: 'The buyer''s request, until staff approve or deny it.'}
        denied_refund_request: {oneOf: [$ref: '#/components/schemas/RefundRequest', type: 'null'], description: The latest that was denied.}
        included_tax: {$ref: '#/components/schemas/Money'}
        shipping_tax: {$ref: '#/components/schemas/Money'}
        shipping_included_tax: {$ref: '#/components/schemas/Money'}
        billing_address: {oneOf: [$ref: '#/components/schemas/Address', type: 'null']}
        email: {$ref: '#/components/schemas/TextOrNull'}
        external_ref: {$ref: '#/components/schemas/TextOrNull'}
        pay_window: {$ref: '#/components/schemas/TextOrNull', description: If the order has its own.}
        groups: {type: array, items: {type: string}}
        person: {$ref: '#/components/schemas/TextOrNull'}
        replaces: {oneOf: [$ref: '#/components/schemas/Id', type: 'null']}
        replaced_by: {type: array, items: {$ref: '#/components/schemas/Id'}}
        ignore_sale_rules: {type: boolean}
        refundable: {$ref: '#/components/schemas/Money', description: 'What was paid, less the refunds that are pending or done.'}
        refund_owed: {$ref: '#/components/schemas/Money', description: The part of `refundable` that bounced.}
        fixed_shipping_address: {type: array, items: {$ref: '#/components/schemas/AddressPartName'}, description: The parts that the buyer cannot correct.}
        fixed_billing_address: {type: array, items: {$ref: '#/components/schemas/AddressPartName'}}
        restocks: {type: array, items: {$ref: '#/components/schemas/Restock'}}
        disputes: {type: array, items: {$ref: '#/components/schemas/Dispute'}}
    RefundRequest:
      type: object
      required: [reason, requested_at, lines, denied_at, denial_reason]
      properties:
        reason: {$ref: '#/components/schemas/TextOrNull'}
        requested_at: {$ref: '#/components/schemas/Time'}
        lines: {type: array, items: {$ref: '#/components/schemas/Units'}, description: Empty for the whole order.}
        denied_at: {$ref: '#/components/schemas/TimeOrNull'}
        denial_reason: {$ref: '#/components/schemas/TextOrNull'}
    Line:
      type: object
      description: Title, price and seller are those of the moment when the stock was held.
      required: [sku, title, unit_price, quantity, seller, restocked, discount, tax, included_tax, total, unsent, shipped,
                 cancelled, returned]
      properties:
        sku: {$ref: '#/components/schemas/SkuName'}
        title: {$ref: '#/components/schemas/TextOrNull', description: Null only if `reserving` or `rejected`.}
        unit_price: {$ref: '#/components/schemas/Money'}
        quantity: {$ref: '#/components/schemas/Count'}
        seller: {$ref: '#/components/schemas/TextOrNull'}
        restocked: {$ref: '#/components/schemas/Count', description: Back on sale. At most `cancelled + returned`.}
        discount: {$ref: '#/components/schemas/Money'}
        tax: {$ref: '#/components/schemas/Money'}
        included_tax: {$ref: '#/components/schemas/Money'}
        total: {$ref: '#/components/schemas/Money', description: '`unit_price * quantity - discount + tax`.'}
        unsent: {$ref: '#/components/schemas/Count', description: '`quantity` is `unsent + shipped + cancelled`.'}
        shipped: {$ref: '#/components/schemas/Count'}
        cancelled: {$ref: '#/components/schemas/Count'}
        returned: {$ref: '#/components/schemas/Count', description: Of those shipped.}
    Provider:
      type: object
      required: [name, action, methods]
      properties:
        name: {type: string, description: '`stripe`, `alipay`, `wechat`, or the name of a generic provider.'}
        action: {type: string, enum: [redirect, qr], description: Of its first method.}
        methods: {type: array, items: {$ref: '#/components/schemas/PaymentMethod'}, description: The first is for requests that name none.}
    PaymentMethod:
      type: string
      enum: [page, qr, mobile_web, in_app, app]
      description: '`in_app` is WeChat''s own browser and its mini-programs.'
    Payment:
      type: object
      description: One attempt to pay. A second charge on the same attempt is listed again, with its own reference.
      required: [id, provider, status, amount, reference, action, pay_url, created_at, ended_at, currency, method,
                 expected_at]
      properties:
        id: {type: string}
        provider: {type: string}
        status: {type: string, enum: [pending, succeeded, failed, closed]}
        amount: {$ref: '#/components/schemas/Money'}
        reference: {$ref: '#/components/schemas/TextOrNull', description: The provider's id of the charge.}
        action: {type: [string, 'null'], enum: [redirect, qr, invoke, null]}
        pay_url: {$ref: '#/components/schemas/TextOrNull'}
        created_at: {$ref: '#/components/schemas/Time'}
        ended_at: {$ref: '#/components/schemas/TimeOrNull', description: When it took its status. Null while `pending`.}
        currency: {type: string, description: 'Of the charge, which may not be the order''s.'}
        method: {oneOf: [$ref: '#/components/schemas/PaymentMethod', type: 'null']}
        parameters: {type: [object, 'null'], additionalProperties: {type: string}, description: 'With `invoke`: signed, for the provider''s own SDK.'}
        expected_at: {$ref: '#/components/schemas/TimeOrNull', description: While it waits for its turn at the provider.}
    Refund:
      type: object
      required: [id, payment_id, status, amount, reason, lines, restock, automatic, created_at, ended_at, shipping_fee, tax,
                 included_tax, outside, abandoned, confirmed, replaced_by]
      properties:
        id: {type: string}
        payment_id: {$ref: '#/components/schemas/TextOrNull', description: Null if the order was free.}
        status:
          type: string
          enum: [pending, succeeded, failed, bounced]
          description: A `bounced` refund had succeeded, and the money came back. The money can be sent again.
        amount: {$ref: '#/components/schemas/Money'}
        reason: {type: string, description: 'As staff gave it, or `late_payment` or `duplicate_payment`.'}
        lines: {type: array, items: {$ref: '#/components/schemas/Units'}}
        restock: {type: boolean}
        automatic: {type: boolean, description: It returns a charge that the order had no use for.}
        created_at: {$ref: '#/components/schemas/Time'}
        ended_at: {$ref: '#/components/schemas/TimeOrNull', description: When it took its status. Null while `pending`.}
        shipping_fee: {$ref: '#/components/schemas/Money', description: This and the next two are parts of `amount`.}
        tax: {$ref: '#/components/schemas/Money'}
        included_tax: {$ref: '#/components/schemas/Money'}
        outside: {type: boolean, description: It was made at the provider.}
        abandoned: {type: boolean}
        confirmed: {type: boolean, description: Staff said that the buyer has had it.}
        replaced_by: {$ref: '#/components/schemas/TextOrNull', description: The refund that took its place.}
    Dispute:
      allOf:
        - $ref: '#/components/schemas/EventDispute'
        - type: object
          required: [payment_id, updated_at]
          properties:
            payment_id: {type: string}
            updated_at: {$ref: '#/components/schemas/TimeOrNull'}
    EventDispute:
      type: object
      required: [id, status, amount, reason]
      properties:
        id: {type: string}
        status: {type: string, enum: [warning, open, won, lost], description: A `warning` of fraud holds nothing up.}
        amount: {$ref: '#/components/schemas/Money'}
        reason: {$ref: '#/components/schemas/TextOrNull'}
    NewRefund:
      type: object
      properties:
        lines: {$ref: '#/components/schemas/RefundLines'}
        amount: {$ref: '#/components/schemas/Money', description: In place of what the lines cost.}
        shipping: {type: boolean, description: Add what is left of the shipping fee and its tax.}
        expected_amount: {$ref: '#/components/schemas/Money', description: What staff saw. Any other amount is refused.}
        restock: {type: boolean, description: Put the units back on sale once the money has gone.}
        reason: {type: string, minLength: 1, maxLength: 500, description: The buyer can read it. Only a preview may lack it.}
    RefundPreview:
      type: object
      required: [amount, currency, goods, shipping_fee, tax, included_tax, adjustment, lines, refundable]
      properties:
        amount: {$ref: '#/components/schemas/Money', description: '`goods + shipping_fee + tax + adjustment`.'}
        currency: {$ref: '#/components/schemas/Currency'}
        goods: {$ref: '#/components/schemas/Money'}
        shipping_fee: {$ref: '#/components/schemas/Money'}
        tax: {$ref: '#/components/schemas/Money'}
        included_tax: {$ref: '#/components/schemas/Money'}
        adjustment: {type: integer, description: 'If another amount is named, or less is left.'}
        lines: {type: array, items: {$ref: '#/components/schemas/PreviewedLine'}}
        refundable: {$ref: '#/components/schemas/Money', description: Before this refund.}
    PreviewedLine:
      allOf:
        - $ref: '#/components/schemas/Units'
        - type: object
          required: [cancelled, returned, amount, tax, included_tax]
          properties:
            cancelled: {$ref: '#/components/schemas/Count'}
            returned: {$ref: '#/components/schemas/Count'}
            amount: {$ref: '#/components/schemas/Money', description: With its tax.}
            tax: {$ref: '#/components/schemas/Money'}
            included_tax: {$ref: '#/components/schemas/Money'}
    Restock:
      type: object
      required: [id, lines, reason, created_at]
      properties:
        id: {type: string}
        lines: {type: array, items: {$ref: '#/components/schemas/Units'}}
        reason: {$ref: '#/components/schemas/TextOrNull'}
        created_at: {$ref: '#/components/schemas/Time'}
    Hold:
      type: object
      required: [order_id, lines]
      properties:
        order_id: {$ref: '#/components/schemas/Id'}
        lines:
          type: array
          items:
            type: object
            required: [sku, state, quantity, restocked]
            properties:
              sku: {$ref: '#/components/schemas/SkuName'}
              state: {type: string, enum: [held, sold, released]}
              quantity: {$ref: '#/components/schemas/Count'}
              restocked: {$ref: '#/components/schemas/Count', description: Sold units that refunds put back on sale.}
    Shipment:
      type: object
      required: [id, carrier, tracking_number, lines, shipped_at]
      properties:
        id: {type: string}
        carrier: {type: string}
        tracking_number: {type: string}
        lines: {type: array, items: {$ref: '#/components/schemas/Units'}}
        shipped_at: {$ref: '#/components/schemas/Time'}
    HistoryEntry:
      type: object
      required: [from, to, source, reason, at]
      properties:
        from: {oneOf: [$ref: '#/components/schemas/OrderStatus', type: 'null']}
        to: {$ref: '#/components/schemas/OrderStatus'}
        source: {type: string, description: 'What caused it, such as `buyer`, `staff` or `timer`.'}
        reason: {type: string}
        at: {$ref: '#/components/schemas/Time'}
    StaffHistoryEntry:
      allOf:
        - $ref: '#/components/schemas/HistoryEntry'
        - type: object
          required: [actor]
          properties:
            actor: {$ref: '#/components/schemas/TextOrNull', description: The name of the staff token.}

    Event:
      type: object
      description: What happened, and the order as it stood afterwards. `docs/events.md` explains the types.
      required: [id, type, order_id, version, at, buyer, status, currency, total, refunded_total, lines, metadata,
                 placed_by, discount, subtotal, shipping_fee, tax, included_tax, external_ref, replaces, refund, shipment,
                 dispute]
      properties:
        id: {type: string, description: The same in every delivery.}
        type:
          type: string
          enum: [order.placed, order.paid, order.cancelled, order.shipping, order.shipment_added, order.shipped,
                 order.corrected, order.completed, order.refund_requested, order.refund_denied, order.refunding,
                 order.resumed, order.refund_succeeded, order.refund_failed, order.refunded, order.payment_returned,
                 order.restocked, order.replaced, order.extended, order.dispute_opened, order.dispute_closed,
                 order.fraud_warning]
        order_id: {$ref: '#/components/schemas/Id'}
        version: {$ref: '#/components/schemas/Count'}
        at: {$ref: '#/components/schemas/Time'}
        buyer: {type: string}
        status: {$ref: '#/components/schemas/OrderStatus'}
        currency: {$ref: '#/components/schemas/Currency'}
        total: {$ref: '#/components/schemas/Money'}
        refunded_total: {$ref: '#/components/schemas/Money'}
        lines: {type: array, items: {$ref: '#/components/schemas/EventLine'}}
        metadata: {$ref: '#/components/schemas/Metadata'}
        placed_by: {type: string, enum: [buyer, staff]}
        discount: {$ref: '#/components/schemas/Money'}
        subtotal: {$ref: '#/components/schemas/Money', description: This and the later amounts are 0 in events that 1.0.0 wrote.}
        shipping_fee: {$ref: '#/components/schemas/Money'}
        tax: {$ref: '#/components/schemas/Money'}
        included_tax: {$ref: '#/components/schemas/Money'}
        external_ref: {$ref: '#/components/schemas/TextOrNull'}
        replaces: {oneOf: [$ref: '#/components/schemas/Id', type: 'null']}
        refund: {oneOf: [$ref: '#/components/schemas/EventRefund', type: 'null'], description: If the event is about one.}
        shipment: {oneOf: [$ref: '#/components/schemas/EventShipment', type: 'null'], description: If the event is about one.}
        dispute: {oneOf: [$ref: '#/components/schemas/EventDispute', type: 'null'], description: If the event is about one.}
        sku: {$ref: '#/components/schemas/TextOrNull', description: This and the next three are empty for an order.}
        sale: {$ref: '#/components/schemas/TextOrNull'}
        quantity: {$ref: '#/components/schemas/Count'}
        offer_expires_at: {$ref: '#/components/schemas/TimeOrNull'}
    SkuFile:
      type: object
      required: [data, next_cursor, layout, skipped, faults]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/SkuRow'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
        layout: {$ref: '#/components/schemas/TextOrNull'}
        skipped: {$ref: '#/components/schemas/Count'}
        faults: {type: array, items: {type: string}, description: 'If there are any, `data` is empty.'}
    SkuRow:
      type: object
      required: [row, sku]
      properties:
        row: {$ref: '#/components/schemas/Count'}
        sku: {type: object, additionalProperties: true, description: As `POST /sku-imports` takes it.}
    SalesRow:
      type: object
      required: [currency, orders, units, gross, discount, tax, included_tax, shipping, refunded, net]
      properties:
        day: {type: string}
        sku: {$ref: '#/components/schemas/TextOrNull', description: 'Null for shipping, and for refunds that name no units.'}
        currency: {$ref: '#/components/schemas/Currency'}
        orders: {$ref: '#/components/schemas/Count'}
        units: {$ref: '#/components/schemas/Count'}
        gross: {$ref: '#/components/schemas/Money', description: The subtotals.}
        discount: {$ref: '#/components/schemas/Money'}
        tax: {$ref: '#/components/schemas/Money'}
        included_tax: {$ref: '#/components/schemas/Money'}
        shipping: {$ref: '#/components/schemas/Money'}
        refunded: {$ref: '#/components/schemas/Money'}
        net: {type: integer, description: '`gross - discount + shipping + tax - refunded`.'}
    ListedToken:
      type: object
      required: [name, scopes, created_at, expires_at, revoked_at, token]
      properties:
        name: {type: string}
        scopes: {type: array, items: {type: string}}
        created_at: {$ref: '#/components/schemas/Time'}
        expires_at: {$ref: '#/components/schemas/TimeOrNull'}
        revoked_at: {$ref: '#/components/schemas/TimeOrNull'}
        token: {$ref: '#/components/schemas/TextOrNull', description: Only when it is new.}
    Replay:
      type: object
      required: [deliveries, next_cursor]
      properties:
        deliveries: {$ref: '#/components/schemas/Count'}
        next_cursor: {$ref: '#/components/schemas/TextOrNull', description: 'Unless it is null, repeat the request with this `cursor`.'}
    Delivery:
      type: object
      required: [id, status, event_id, event_type, events, attempts, last_result, created_at, next_attempt_at, ended_at]
      properties:
        id: {$ref: '#/components/schemas/Id', description: '`webhook-id` is `msg_` and this.'}
        status: {type: string, enum: [pending, delivered, failed]}
        event_id: {type: string, description: Of its first event.}
        event_type: {type: string}
        events: {$ref: '#/components/schemas/Count'}
        attempts: {$ref: '#/components/schemas/Count'}
        last_result: {$ref: '#/components/schemas/TextOrNull'}
        created_at: {$ref: '#/components/schemas/Time'}
        next_attempt_at: {$ref: '#/components/schemas/TimeOrNull'}
        ended_at: {$ref: '#/components/schemas/TimeOrNull'}
    Webhook:
      type: object
      required: [id, url, types, batch, paused, secret, created_at, last_delivered_at, oldest_pending_at, failures,
                 has_failed_deliveries]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        url: {type: string}
        types: {type: array, items: {type: string}}
        batch: {type: boolean}
        paused: {type: boolean}
        secret: {$ref: '#/components/schemas/TextOrNull', description: Only when it is new.}
        created_at: {$ref: '#/components/schemas/Time'}
        last_delivered_at: {$ref: '#/components/schemas/TimeOrNull'}
        oldest_pending_at: {$ref: '#/components/schemas/TimeOrNull'}
        failures: {$ref: '#/components/schemas/Count', description: Calls in a row.}
        has_failed_deliveries: {type: boolean}
    WebhookTerms:
      type: object
      properties:
        url: {type: string, maxLength: 2000}
        types: {type: array, items: {type: string}, description: 'Without any, all events that have an order.'}
        batch: {type: boolean, description: Each delivery is then a list of up to 100 events.}
        paused: {type: boolean, description: 'Events wait, for up to three days.'}
    StockEvent:
      type: object
      description: 'An event without an order. It has an order''s members too, all empty.'
      required: [id, type, at, sku, sale, buyer, quantity, offer_expires_at]
      properties:
        id: {type: string}
        type: {type: string, enum: [entry.offered, entry.lapsed, sku.sold_out, sku.back_in_stock, webhook.test]}
        at: {$ref: '#/components/schemas/Time'}
        sku: {$ref: '#/components/schemas/TextOrNull'}
        sale: {$ref: '#/components/schemas/TextOrNull'}
        buyer: {$ref: '#/components/schemas/TextOrNull'}
        quantity: {$ref: '#/components/schemas/Count', description: 'The entry''s units, or those available.'}
        offer_expires_at: {$ref: '#/components/schemas/TimeOrNull'}
    EventLine:
      type: object
      required: [sku, quantity, unit_price, seller, discount, tax, included_tax, total, unsent, shipped, cancelled,
                 returned, restocked]
      properties:
        sku: {$ref: '#/components/schemas/SkuName'}
        quantity: {$ref: '#/components/schemas/Count'}
        unit_price: {$ref: '#/components/schemas/Money'}
        seller: {$ref: '#/components/schemas/TextOrNull'}
        discount: {$ref: '#/components/schemas/Money'}
        tax: {$ref: '#/components/schemas/Money'}
        included_tax: {$ref: '#/components/schemas/Money'}
        total: {$ref: '#/components/schemas/Money'}
        unsent: {$ref: '#/components/schemas/Count'}
        shipped: {$ref: '#/components/schemas/Count'}
        cancelled: {$ref: '#/components/schemas/Count'}
        returned: {$ref: '#/components/schemas/Count'}
        restocked: {$ref: '#/components/schemas/Count'}
    EventRefund:
      type: object
      required: [id, status, amount, shipping_fee, tax, included_tax, lines, restock]
      properties:
        id: {type: string}
        status: {type: string, enum: [pending, succeeded, failed, bounced]}
        amount: {$ref: '#/components/schemas/Money'}
        shipping_fee: {$ref: '#/components/schemas/Money'}
        tax: {$ref: '#/components/schemas/Money'}
        included_tax: {$ref: '#/components/schemas/Money'}
        lines: {type: array, items: {$ref: '#/components/schemas/Units'}}
        restock: {type: boolean}
    EventShipment:
      type: object
      required: [id, carrier, tracking_number, lines]
      properties:
        id: {type: string}
        carrier: {type: string}
        tracking_number: {type: string}
        lines: {type: array, items: {$ref: '#/components/schemas/Units'}}
    ExceptionSource:
      type: string
      enum: [payments, reconciliation]
      description: 'Who queued it: the services as they handled money, or `orderly reconcile` as a finding.'
    Exception:
      type: object
      description: Something that needs a person. `docs/payments.md` and `docs/reconciliation.md` explain the kinds.
      required: [id, kind, source, status, detail, order_id, payment_id, refund_id, provider, reference, amount, currency,
                 created_at, resolved_at, resolved_by, resolution]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        kind:
          type: string
          enum: [wrong_amount, too_many_charges, unknown_payment, refund_failed, refund_bounced, refund_needs_attention,
                 refund_paid_after_failure, refund_unanswered, provider_missing, answer_unstored, stock_ledger, stock_count,
                 offer_overdue, hold_unsettled, hold_mismatch, hold_without_order, order_overdue, order_damaged,
                 paid_without_charge, charge_not_applied, charge_mismatch, charge_not_returned, charge_without_order,
                 refund_not_sent, refund_not_applied, refund_mismatch, refund_total, charge_not_booked, refund_not_booked,
                 bounce_not_booked, charge_not_billed, refund_not_billed, bill_amount, bill_duplicate, order_amounts,
                 dispute_opened, dispute_lost, fraud_warning, dispute_not_booked, dispute_not_applied, stock_shortfall]
        source: {$ref: '#/components/schemas/ExceptionSource'}
        status: {type: string, enum: [open, resolved]}
        detail: {type: string}
        order_id: {$ref: '#/components/schemas/TextOrNull'}
        payment_id: {$ref: '#/components/schemas/TextOrNull'}
        refund_id: {$ref: '#/components/schemas/TextOrNull'}
        provider: {$ref: '#/components/schemas/TextOrNull'}
        reference: {$ref: '#/components/schemas/TextOrNull'}
        amount: {$ref: '#/components/schemas/Money'}
        currency: {$ref: '#/components/schemas/TextOrNull'}
        created_at: {$ref: '#/components/schemas/Time'}
        resolved_at: {$ref: '#/components/schemas/TimeOrNull'}
        resolved_by: {$ref: '#/components/schemas/TextOrNull'}
        resolution: {$ref: '#/components/schemas/TextOrNull'}
    LiveSecond:
      type: object
      required: [at, placed, paid, cancelled, refused, latency_p50_ms, latency_p99_ms, backlog, backlog_age_ms,
                 payments_opened, payments_queued, payments_not_started]
      properties:
        at: {$ref: '#/components/schemas/Time'}
        placed: {$ref: '#/components/schemas/Count'}
        paid: {$ref: '#/components/schemas/Count'}
        cancelled: {$ref: '#/components/schemas/Count'}
        refused:
          type: object
          description: Refused placements, under each `code` that occurred.
          additionalProperties: {$ref: '#/components/schemas/Count'}
        latency_p50_ms: {type: [integer, 'null'], description: From queueing a placement to its outcome. An estimate.}
        latency_p99_ms: {type: [integer, 'null']}
        backlog: {$ref: '#/components/schemas/Count', description: Placements or items in the longest queue.}
        backlog_age_ms: {$ref: '#/components/schemas/Count', description: How long the oldest in any queue has waited.}
        payments_opened: {$ref: '#/components/schemas/Count'}
        payments_queued: {$ref: '#/components/schemas/Count', description: Answers that told a buyer to wait for their turn.}
        payments_not_started: {$ref: '#/components/schemas/Count'}
    DeadLetterService:
      type: string
      description: '`inventory`, `payment`, `timeout`, or an order database: `orders`, `orders1` and so on to `orders15`.'
      pattern: '^(orders([1-9]|1[0-5])?|inventory|payment|timeout)$'
    DeadLetter:
      type: object
      description: An item that a service set aside because its data was at fault. It has not taken effect.
      required: [id, service, queue, kind, reason, order_id, replayable, payload, created_at]
      properties:
        id: {type: string, examples: ['orders:7']}
        service: {$ref: '#/components/schemas/DeadLetterService'}
        queue: {type: string, description: Where a replay sends it.}
        kind: {type: string, description: 'A message of `proto/`, such as `SettleStock`, or `unreadable`.'}
        reason: {type: string, description: Why it was set aside.}
        order_id: {$ref: '#/components/schemas/TextOrNull', description: 'The order that it is about, if it names one.'}
        replayable: {type: boolean, description: False for unreadable bytes and for a `PlaceOrder`.}
        payload:
          type: object
          additionalProperties: true
          description: |
            The item, or `bytes` if it is unreadable. Bytes are in hex, and times in Unix milliseconds. Empty if it is
            over 128 KiB; `orderly dead-letters show` prints any.
        created_at: {$ref: '#/components/schemas/Time'}
    AuditEntry:
      type: object
      required: [id, actor, method, path, status, reason, order_id, trace_id, at]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        actor: {type: string, description: 'The name of the staff token, or `cli:USER` for `orderly token`.'}
        method: {type: string}
        path: {type: string}
        status: {type: [integer, 'null'], description: 'The status of the answer, once it is known.'}
        reason: {$ref: '#/components/schemas/TextOrNull', description: 'As staff gave it, if the request was well-formed and allowed.'}
        order_id: {$ref: '#/components/schemas/TextOrNull', description: The order that the path names.}
        trace_id: {$ref: '#/components/schemas/TextOrNull'}
        at: {$ref: '#/components/schemas/Time'}
    Callback:
      type: object
      required: [type, data]
      properties:
        type: {type: string, enum: [payment.updated, refund.updated]}
        timestamp: {$ref: '#/components/schemas/Time'}
        data:
          type: object
          required: [id, status]
          properties:
            id: {type: string, pattern: '^[A-Za-z0-9_]{1,32}$', description: Of the payment or the refund.}
            status:
              type: string
              enum: [pending, succeeded, failed, closed, needs_attention, bounced]
              description: '`closed` is only for payments, and the last two only for refunds.'
            pay_url: {type: string, maxLength: 2000}
            reason: {$ref: '#/components/schemas/Reason', description: 'Of a refund, for operators.'}
            charges:
              type: array
              maxItems: 100
              description: All money taken under a payment.
              items:
                type: object
                required: [reference, amount, currency]
                properties:
                  reference: {$ref: '#/components/schemas/Name'}
                  amount: {$ref: '#/components/schemas/Money'}
                  currency: {$ref: '#/components/schemas/Currency'}

    SkuPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/Sku'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    StaffSkuPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/StaffSku'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    LedgerPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/LedgerEntry'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    ProviderPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/Provider'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    OrderPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/Order'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    HistoryPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/HistoryEntry'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    StaffHistoryPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/StaffHistoryEntry'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    ExceptionPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/Exception'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    DeadLetterPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/DeadLetter'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    AuditPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/AuditEntry'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    SalesReport:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/SalesRow'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    TokenPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/ListedToken'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    DeliveryPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/Delivery'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    WebhookPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/Webhook'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    EntryPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/StaffEntry'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    SalePage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/Sale'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    EventPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: '#/components/schemas/Event'}, description: 'With `types` that have no order, also StockEvents.'}
        next_cursor: {type: string, description: 'The next request''s `after`. Always set, also on an empty page.'}
