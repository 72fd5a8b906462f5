-- $1 a table, $2 its key, $3 its column with the order's id, $4 and $5 the range.
-- Whatever the record of the move says, a shard that is served or frozen here keeps its rows.
SELECT format('WITH deleted AS (DELETE FROM %1$I WHERE %2$I >= %4$L AND %2$I < %5$L AND is_in_shards(%3$I, %6$L)
                                RETURNING 1)
               SELECT count(*) FROM deleted',
              $1::text, $2::text, $3::text, $4::text, $5::text,
              (SELECT m.shards & ~(o.shards | o.frozen) FROM shard_move m, ownership o))
