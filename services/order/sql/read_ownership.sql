SELECT shards FROM ownership WHERE only_row
