SELECT number::bigint, shards, frozen, version, retired_databases::bigint FROM ownership WHERE only_row
