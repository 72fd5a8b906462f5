-- $1 its number, which the first migration stores.
SELECT set_config('orderly.database_number', $1::text, true);
