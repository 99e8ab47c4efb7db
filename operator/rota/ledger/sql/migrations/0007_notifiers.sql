-- 70_notifiers.sql explains how these tables work together. None holds anything from a Secret.
CREATE TABLE rota.notifiers (
    uid uuid PRIMARY KEY,
    namespace text NOT NULL,
    name text NOT NULL,
    generation bigint NOT NULL,
    include_log boolean NOT NULL,
    created_at timestamptz NOT NULL,
    -- Changes whenever its incidents do, or its news is taken.
    revision uuid NOT NULL DEFAULT gen_random_uuid(),

    -- One operator at a time has a turn at its receiver.
    turn uuid,
    turn_until timestamptz,
    -- When to look at its Secret and address again. Null until this generation's first look.
    check_at timestamptz,
    -- Why that look found nowhere to send to.
    problem jsonb,

    -- Tries that have failed in a row, the rest that they earn the receiver, and the latest's cause.
    failures integer NOT NULL DEFAULT 0,
    rest_until timestamptz,
    last_error text,
    last_delivery text,
    last_delivery_at timestamptz,
    dropped bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 50);
CREATE INDEX ON rota.notifiers (namespace, name);

-- Ends of runs that no operator has yet weighed for a Notifier.
CREATE TABLE rota.run_news (
    notifier uuid REFERENCES rota.notifiers ON DELETE CASCADE,
    number bigint GENERATED ALWAYS AS IDENTITY,
    news jsonb NOT NULL,
    PRIMARY KEY (notifier, number)
);

-- What is wrong with a Job or a Queue, and how much of that a Notifier has told.
CREATE TABLE rota.incidents (
    notifier uuid REFERENCES rota.notifiers ON DELETE CASCADE,
    key text,
    incident jsonb NOT NULL,
    -- Each change makes a new row, so a replica can tell whether its copy is current.
    revision uuid NOT NULL DEFAULT gen_random_uuid(),
    PRIMARY KEY (notifier, key)
);

-- Messages that a receiver has yet to accept.
CREATE TABLE rota.outbox (
    notifier uuid REFERENCES rota.notifiers ON DELETE CASCADE,
    number bigint GENERATED ALWAYS AS IDENTITY,
    -- Those about one resource leave in the order of their numbers.
    resource text NOT NULL,
    notice jsonb NOT NULL,
    created_at timestamptz NOT NULL,
    due_at timestamptz NOT NULL,
    failures integer NOT NULL DEFAULT 0,
    PRIMARY KEY (notifier, number)
);
