DELETE FROM movement WHERE ctid = ANY (ARRAY(SELECT ctid FROM movement WHERE at < $1::timestamptz ORDER BY at LIMIT $2::bigint))
