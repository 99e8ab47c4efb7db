-- Gives every Job bench.runs finished runs, or ten, over the last 29 days. Each has an attempt and a line of log.
-- The latest three still have their objects. Runs before those have been forgotten.
DO $$
DECLARE
    tables regclass[] := '{rota.invocations, rota.attempts, rota.log_chunks}';
    runs integer := coalesce(current_setting('bench.runs', true), '10');
    rebuild text[];
    statement text;
BEGIN
    -- Indexes are built afterwards, which is many times quicker.
    SET LOCAL maintenance_work_mem = '1GB';
    rebuild := ARRAY(
        SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = ANY (tables) AND NOT indisprimary
    ) || ARRAY(
        SELECT format('ALTER TABLE %s ADD %s', conrelid::regclass, pg_get_constraintdef(oid))
               || CASE contype WHEN 'f' THEN ' NOT VALID' ELSE '' END
        FROM pg_constraint WHERE conrelid = ANY (tables) AND contype IN ('p', 'f') ORDER BY contype DESC);
    FOREACH statement IN ARRAY ARRAY(
        SELECT format('DROP INDEX %s', indexrelid::regclass) FROM pg_index
        WHERE indrelid = ANY (tables) AND NOT indisprimary
        UNION ALL
        SELECT format('ALTER TABLE %s DROP CONSTRAINT %I CASCADE', conrelid::regclass, conname)
        FROM pg_constraint WHERE conrelid = ANY (tables) AND contype = 'p')
    LOOP
        EXECUTE statement;
    END LOOP;
    TRUNCATE rota.invocations, rota.attempts, rota.log_chunks;
    ALTER TABLE rota.invocations DISABLE TRIGGER USER;

    FOR n IN REVERSE runs..1 LOOP
        WITH ran AS (
            INSERT INTO rota.invocations (
                id, namespace, name, job, trigger, scheduled_for, created_at, job_uid, app_service, spec,
                pulls, phase, reason, attempt, started_at, finished_at, uid, gone, deleted, revision, shown_node)
            SELECT (lpad(to_hex((date_part('epoch', at) * 1000)::bigint), 12, '0') || right(uid::text, 22))::uuid,
                   namespace, name || '-' || (29000000 - n), name, 'Schedule', at, at, uid, app_service,
                   CASE WHEN n <= 3 THEN spec END, CASE WHEN n <= 3 THEN pulls END, 'Succeeded', 'Completed', 1, at, at,
                   overlay(uid::text PLACING lpad(to_hex(n), 4, '0') FROM 1)::uuid, n > 3, n > 3, 1, 'node-0'
            FROM rota.jobs, CAST(now() - interval '29 days' / runs * n + hashtext(name) % 3600 * interval '1 second' AS timestamptz) at
            RETURNING id, namespace, finished_at AS at
        ), attempted AS (
            INSERT INTO rota.attempts (
                invocation, number, namespace, node, lease_until, started_at, over_by, finished_at,
                reason, message, exit_code, log_end, log_bytes)
            SELECT id, 1, namespace, 'node-0', at, at, at, at, 'Completed', '', 0, 18, 18 FROM ran
        )
        INSERT INTO rota.log_chunks SELECT id, 1, 0, 'sent 12 reminders\012' FROM ran;
    END LOOP;
    INSERT INTO rota.log_usage SELECT namespace, count(*) * runs * 18, count(*) * runs * 19, count(*) * runs
    FROM rota.jobs GROUP BY 1;
    INSERT INTO rota.forgotten_ticks SELECT namespace, 0, name, '2020-01-01', '2020-12-31' FROM rota.jobs;
    UPDATE rota.jobs SET (last_success_at, last_run, last_end) = (
        SELECT now(), run, run FROM jsonb_build_object(
            'name', name || '-28999999', 'phase', 'Succeeded', 'reason', 'Completed', 'message', '',
            'scheduled_for', now(), 'started_at', now(), 'finished_at', now()) run);

    ALTER TABLE rota.invocations ENABLE TRIGGER USER;
    FOREACH statement IN ARRAY rebuild LOOP
        EXECUTE statement;
    END LOOP;
END
$$
