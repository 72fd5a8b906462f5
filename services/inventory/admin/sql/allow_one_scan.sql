-- For this transaction: a whole table may be read, by one core.
SELECT set_config('enable_seqscan', 'on', true), set_config('max_parallel_workers_per_gather', '0', true)
