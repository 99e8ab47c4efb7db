-- The functions hold no data, so they are dropped and made again whenever these files change.
-- rota_agent has those that an agent may call, and rota_operator the rest.
--
-- Locks are taken in one order: clock, namespace, job, invocation, attempt, log usage. Whoever locks
-- several Jobs does so by name, and whoever locks other rows in bulk passes over those that are taken.
-- Only a clock step and a new namespace do not. They are rare, and are tried again after a deadlock.
DROP SCHEMA IF EXISTS rota_agent, rota_operator CASCADE;
CREATE SCHEMA rota_operator;
CREATE SCHEMA rota_agent;
SET LOCAL check_function_bodies = off;

-- The one clock of every decision.
CREATE FUNCTION rota_operator.now() RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT statement_timestamp()
$$;

-- Whether less than p_span has passed since p_at. A time well ahead is from before a clock step.
CREATE FUNCTION rota_operator.within(p_at timestamptz, p_span interval) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT rota_operator.now() < p_at + p_span AND p_at < rota_operator.now() + interval '5 seconds'
$$;

-- A UUID that begins with the millisecond, so that new rows share pages of the large indexes.
CREATE FUNCTION rota_operator.new_id() RETURNS uuid LANGUAGE sql AS $$
    SELECT (lpad(to_hex((date_part('epoch', clock_timestamp()) * 1000)::bigint), 12, '0')
            || substr(gen_random_uuid()::text, 14))::uuid
$$;

CREATE FUNCTION rota_operator.seconds(spec jsonb, field text) RETURNS interval
LANGUAGE sql IMMUTABLE AS $$
    SELECT make_interval(secs => (spec ->> field)::integer)
$$;

-- Operators listen, and pass it on to that node's agent.
CREATE FUNCTION rota_operator.wake(node text, why text) RETURNS void LANGUAGE sql AS $$
    SELECT pg_notify('rota_wake', why || ' ' || node)
$$;
