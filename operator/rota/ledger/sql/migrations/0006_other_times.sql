LOCK rota.jobs, rota.invocations, rota.attempts;

ALTER TABLE rota.invocations
    -- The time that an on-demand run was asked to stand for, if any.
    ADD asked_for timestamptz;
CREATE INDEX ON rota.invocations (asked_for) WHERE asked_for IS NOT NULL;

ALTER TABLE rota.attempts
    -- Null where the runner cannot know them.
    ADD peak_memory_bytes bigint,
    ADD cpu_microseconds bigint;

-- A Backfill that has begun. Its Job's lock covers the row. The row outlasts the object, so that a
-- replica whose cache is behind cannot begin it again.
CREATE TABLE rota.backfills (
    uid uuid PRIMARY KEY,
    namespace text NOT NULL,
    name text NOT NULL,
    job text NOT NULL,
    job_uid uuid NOT NULL,
    parameters jsonb NOT NULL,
    again boolean NOT NULL,
    -- The ticks to run, oldest first, and how many of them it has dealt with.
    ticks timestamptz[] NOT NULL,
    taken integer NOT NULL DEFAULT 0,
    -- How many ticks its range has. Once it has finished, the four counts below add up to this.
    total integer NOT NULL,
    left_out integer NOT NULL,
    succeeded integer NOT NULL,
    failed integer NOT NULL,
    cancelled integer NOT NULL,
    -- The first few ticks whose runs did not succeed.
    failed_ticks timestamptz[] NOT NULL,
    -- The reason that it was stopped before its last tick.
    stopped text,
    started_at timestamptz NOT NULL,
    finished_at timestamptz
);
CREATE UNIQUE INDEX ON rota.backfills (namespace, job) WHERE finished_at IS NULL;

-- The span of each Job's ticks that succeeded and whose records have since been deleted.
CREATE TABLE rota.forgotten_ticks (
    namespace text,
    era integer,
    job text,
    earliest timestamptz NOT NULL,
    latest timestamptz NOT NULL,
    PRIMARY KEY (namespace, era, job)
);
-- Earlier releases kept no such note, so any tick that is old enough to have been deleted may have been.
INSERT INTO rota.forgotten_ticks
SELECT j.namespace, coalesce(n.era, 0), j.name, '-infinity', greatest(now() - l.retention, c.until)
FROM rota.ledger l, rota.jobs j
LEFT JOIN rota.namespaces n ON n.name = j.namespace
LEFT JOIN rota.cut_histories c ON (c.namespace, c.era, c.job) = (j.namespace, coalesce(n.era, 0), j.name)
WHERE j.last_tick IS NOT NULL;
