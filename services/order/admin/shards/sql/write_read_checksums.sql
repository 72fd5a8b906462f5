-- $1 a table, $2 its key, $3 its column with the order's id, $4 and $5 the range.
SELECT format('SELECT %2$I, sha256(string_agg(record_send(t), NULL ORDER BY record_send(t))), count(*) FROM %1$I t
               WHERE %2$I >= %4$L AND %2$I < %5$L AND is_in_shards(%3$I, %6$L) GROUP BY %2$I',
              $1::text, $2::text, $3::text, $4::text, $5::text, (SELECT shards FROM shard_move))
