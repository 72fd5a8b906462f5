-- $1 commits that this database is known to have made. $2 this one's id, or 0, and $3 what is known.
-- Returns whether it was logged, and whether any loss awaits recovery.
WITH logged AS (
    INSERT INTO commit_log SELECT $2::bigint, $3::bytea WHERE $2::bigint <> 0 AND pg_current_xact_id_if_assigned() IS NOT NULL
    ON CONFLICT DO NOTHING RETURNING id
), lost AS (
    INSERT INTO lost_commit (id)
    SELECT claim FROM unnest($1::bigint[]) AS claim
    WHERE claim <> 0 AND NOT EXISTS (SELECT FROM commit_log WHERE id = claim OFFSET 0)
      AND claim > (SELECT pruned_through FROM commit_horizon WHERE only_row)
    ON CONFLICT DO NOTHING RETURNING id
)
SELECT EXISTS (TABLE logged) AS is_logged,
       EXISTS (TABLE lost) OR EXISTS (SELECT FROM lost_commit WHERE recovered_at IS NULL) AS has_gone_back
