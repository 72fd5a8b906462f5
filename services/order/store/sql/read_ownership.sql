SELECT number::bigint, shards, frozen, version FROM ownership WHERE only_row
