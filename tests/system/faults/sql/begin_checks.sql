-- All checks see one moment.
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SET LOCAL search_path = told;
SET LOCAL work_mem = '256MB';
SET LOCAL enable_nestloop = off;
SET LOCAL max_parallel_workers_per_gather = 0;
