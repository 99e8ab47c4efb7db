-- Each namespace's statuses are written apart, so that one's backlog holds up no other.
DROP INDEX rota.invocations_publish_at_idx;
CREATE INDEX ON rota.invocations (namespace, publish_at) WHERE publish_at IS NOT NULL;
