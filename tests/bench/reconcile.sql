-- Copies a paid order until there are :rows copies, all paid on :day, and prints that day's bill.
SET session_replication_role = replica; -- or the triggers would refuse an order that begins as paid

CREATE TEMPORARY TABLE model AS SELECT * FROM payment.charge ORDER BY order_id DESC LIMIT 1;

CREATE TEMPORARY TABLE copy AS
SELECT id, replace(payment_id, order_id::text, id::text) AS payment_id,
       left(repeat(md5(n::text), 8), length(reference)) AS reference,
       :'day'::timestamp AT TIME ZONE 'UTC' + interval '1 hour' + n % 1000000 * interval '70 ms' AS at
FROM model,
     generate_series((SELECT count(*) + 1 FROM payment.charge WHERE created_at < now() - interval '1 day'), :rows) AS n,
     LATERAL (SELECT order_id - (n << 22) AS id) AS numbered;

CREATE FUNCTION pg_temp.hex(value text) RETURNS text RETURN encode(convert_to(value, 'UTF8'), 'hex');
CREATE FUNCTION pg_temp.little_endian(value bigint) RETURNS text
RETURN (SELECT string_agg(substr(encode(int8send(value), 'hex'), at, 2), '') FROM generate_series(15, 1, -2) AS at);

INSERT INTO orders.orders (id, version, total, status, currency, buyer, document)
SELECT copy.id, version, total, status, orders.currency, buyer,
       decode(replace(replace(replace(encode(document, 'hex'),
           (SELECT pg_temp.little_endian(order_id) FROM model), pg_temp.little_endian(copy.id)),
           pg_temp.hex(model.payment_id), pg_temp.hex(copy.payment_id)),
           pg_temp.hex(model.reference), pg_temp.hex(copy.reference)), 'hex')
FROM model JOIN orders.orders ON id = order_id, copy;

INSERT INTO inventory.hold (order_id, quantity, restocked, counted, sku, buyer, state)
SELECT copy.id, quantity, restocked, counted, sku, buyer, state FROM model JOIN inventory.hold USING (order_id), copy;
WITH stocked AS (
    UPDATE inventory.sku SET sold = sold + (SELECT count(*) FROM copy)
    WHERE sku = (SELECT sku FROM model JOIN inventory.hold USING (order_id)) RETURNING *
)
INSERT INTO inventory.ledger (sku, delta, total, reason, actor)
SELECT sku, (SELECT count(*) FROM copy), available + reserved + sold, 'copies', 'bench' FROM stocked;

INSERT INTO payment.attempt (id, order_id, provider, status, amount, currency, description, created_at)
SELECT copy.payment_id, copy.id, provider, 'paid', amount, currency, '', at FROM model, copy;
INSERT INTO payment.charge (payment_id, reference, order_id, provider, amount, currency, created_at)
SELECT copy.payment_id, copy.reference, copy.id, provider, amount, currency, at FROM model, copy;

VACUUM ANALYZE;

\echo type,payment_id,refund_id,reference,amount,currency,at
COPY (
    SELECT 'charge', payment_id, NULL, reference, amount, currency, to_json(created_at) #>> '{}'
    FROM payment.charge WHERE (created_at AT TIME ZONE 'UTC')::date = :'day' ORDER BY created_at
) TO STDOUT (FORMAT csv);
SELECT format('end,,,,%s,,', :rows) AS last_row \gset
\echo :last_row
