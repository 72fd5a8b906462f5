-- Keeps idle_session_timeout away.
SELECT
