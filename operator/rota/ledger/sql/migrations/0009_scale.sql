-- So that a pass over one app service, the publisher and retention read only the rows that they are about.
LOCK rota.jobs, rota.invocations, rota.backfills, rota.forgotten_ticks, rota.cut_histories;

-- Only a search by app service implies `app_service IS NOT NULL`. Without it, a plan that was made for
-- an empty table may use these to search for one Job, and so read that Job's whole namespace.
DROP INDEX rota.jobs_namespace_app_service_idx;
CREATE INDEX ON rota.jobs (namespace, app_service) WHERE app_service IS NOT NULL;
CREATE INDEX ON rota.invocations (namespace, app_service) WHERE finished_at IS NULL AND app_service IS NOT NULL;

CREATE INDEX ON rota.invocations (namespace) WHERE phase = 'Queued' AND reason = 'Starting';
CREATE INDEX ON rota.jobs (missing_since) WHERE missing;
CREATE INDEX ON rota.cut_histories (until);
CREATE INDEX ON rota.backfills (finished_at) WHERE finished_at IS NOT NULL;
-- A Job's notes of every era are now found together.
ALTER TABLE rota.forgotten_ticks DROP CONSTRAINT forgotten_ticks_pkey, ADD PRIMARY KEY (namespace, job, era);

-- Results that have yet to get an object.
CREATE INDEX ON rota.invocations (finished_at) WHERE finished_at IS NOT NULL AND uid IS NULL AND NOT gone;
