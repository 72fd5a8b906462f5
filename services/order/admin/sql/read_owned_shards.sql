-- No shard comes or goes from here to the end of the transaction.
SELECT number, shards, version FROM reconcile_ownership
