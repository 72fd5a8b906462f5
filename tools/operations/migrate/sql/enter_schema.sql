-- $1 schema, $2 milliseconds. While DDL waits for a table, live traffic queues behind it, so that wait is short.
SELECT set_config('search_path', $1::text, true), set_config('lock_timeout', '10s', true),
       set_config('statement_timeout', $2::text, true), set_config('idle_in_transaction_session_timeout', '1min', true);
