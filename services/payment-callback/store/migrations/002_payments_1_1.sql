-- `orderly archive` of 1.0.0 would delete orders whose newer fields it has not written to its file. It raises the horizon
-- first, and is stopped here. Later ones compare the migrations.
CREATE FUNCTION refuse_older_archive() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING
        MESSAGE = 'this schema is of a newer release than this `orderly archive`. Use that release''s';
END $$;
CREATE TRIGGER guard_archive BEFORE UPDATE ON archive_horizon FOR EACH ROW
WHEN (current_setting('orderly.checks_migrations', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION refuse_older_archive();
