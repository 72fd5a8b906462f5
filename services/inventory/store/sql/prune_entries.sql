-- Deletes up to $2 entries of one sale that ended before $1 or was deleted, and then the deleted sale itself.
WITH old AS MATERIALIZED (
    SELECT id, name, EXISTS (SELECT FROM entry WHERE sale_id = sale.id) AS has_entries FROM sale
    WHERE ends_at < $1::timestamptz AND due_at IS NULL ORDER BY ends_at LIMIT 1 FOR UPDATE SKIP LOCKED
), pruned AS (
    DELETE FROM entry WHERE ctid = ANY (ARRAY(SELECT ctid FROM entry WHERE sale_id = (SELECT id FROM old) LIMIT $2::bigint))
), deleted AS (
    DELETE FROM sale WHERE id = (SELECT id FROM old WHERE name IS NULL AND NOT has_entries)
), done AS (
    UPDATE sale SET ends_at = NULL, is_counting = false WHERE id = (SELECT id FROM old WHERE name IS NOT NULL AND NOT has_entries)
)
SELECT FROM old
