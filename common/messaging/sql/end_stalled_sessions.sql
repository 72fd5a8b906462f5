-- $1 milliseconds. No time-out of Postgres's ends a session whose client stopped halfway through sending its statements
-- or reading their rows. Only this service's own sessions are ended, and only those that have locked or written rows.
SELECT pg_terminate_backend(pid) FROM pg_stat_get_activity(NULL)
WHERE state = 'active' AND wait_event_type = 'Client' AND backend_xid IS NOT NULL
  AND state_change < clock_timestamp() - $1::bigint * interval '1 ms'
  AND (datid, usesysid, application_name) =
      (SELECT datid, usesysid, application_name FROM pg_stat_get_activity(pg_backend_pid()))
