-- These files make one repeatable script: it runs after the migrations, and again whenever what it
-- made has drifted. It takes no lock that callers wait for.
--
-- Public functions run as the schema's owner and check the caller themselves. Those that start
-- with an underscore are granted to nobody. Every way in pins search_path, and helpers inherit it.
--
-- A session keeps its plans, and a queue can grow from three rows to millions under them. The SET
-- clauses leave the planner only the index scan, whatever the statistics say. For the same reason
-- a receipt is matched with IS NOT DISTINCT FROM: `=` would offer it a walk of messages_leased.
--
-- This one has the refusals of bad arguments.

CREATE OR REPLACE FUNCTION mdb_queue._refuse(message text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    RAISE invalid_parameter_value USING MESSAGE = message;
END $$;

CREATE OR REPLACE FUNCTION mdb_queue._refuse_range(
    argument text, given double precision, low integer, high integer
) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM mdb_queue._refuse(format(
        '%s must be between %s and %s, not %s', argument, low, high, coalesce(given::text, 'null')
    ));
END $$;

CREATE OR REPLACE FUNCTION mdb_queue._check_delay(delay_seconds double precision) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF (delay_seconds BETWEEN 0 AND 31536000) IS NOT TRUE THEN
        PERFORM mdb_queue._refuse_range('delay_seconds', delay_seconds, 0, 31536000);
    END IF;
END $$;

-- A few bytes such as 1e100000 print as a hundred thousand digits, so such numbers are measured one
-- by one before anything prints the whole.
CREATE OR REPLACE FUNCTION mdb_queue._numbers_fit(payload jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    number jsonb;
    digits integer := 0;
BEGIN
    FOR number IN SELECT jsonb_path_query(
        payload, 'strict $.** ? (@.type() == "number") ? (@.abs() > 1e20 || @.abs() < 1e-20)'
    ) LOOP
        digits := digits + length(number::text);
        EXIT WHEN digits > 262144;
    END LOOP;
    RETURN digits <= 262144;
END $$;

-- Null for a null. A small payload cannot hold enough numbers to do harm.
CREATE OR REPLACE FUNCTION mdb_queue._fits(payload jsonb) RETURNS boolean
LANGUAGE sql
RETURN CASE
    WHEN pg_column_size(payload) <= 2048 AND pg_column_compression(payload) IS NULL
         OR mdb_queue._numbers_fit(payload)
    THEN octet_length(payload::text) <= 262144
    ELSE false
END;

CREATE OR REPLACE FUNCTION mdb_queue._refuse_payload(argument text, payload jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF payload IS NULL THEN
        PERFORM mdb_queue._refuse(argument || ' must not be null');
    ELSIF NOT mdb_queue._numbers_fit(payload) THEN
        PERFORM mdb_queue._refuse(
            argument || ' is too long with its numbers written out; the limit is 256 KiB'
        );
    END IF;
    PERFORM mdb_queue._refuse(format(
        '%s is %s bytes as JSON text; the limit is 256 KiB (262144 bytes)',
        argument, octet_length(payload::text)
    ));
END $$;

CREATE OR REPLACE FUNCTION mdb_queue._check_list(argument text, list anyarray, at_most integer)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF list IS NULL THEN
        PERFORM mdb_queue._refuse(argument || ' must not be null');
    ELSIF cardinality(list) > at_most THEN
        PERFORM mdb_queue._refuse(format(
            '%s has %s elements; the limit is %s in a batch', argument, cardinality(list), at_most
        ));
    ELSIF array_ndims(list) > 1 THEN
        PERFORM mdb_queue._refuse(argument || ' must be an array of one dimension');
    ELSIF array_position(list, NULL) IS NOT NULL THEN
        PERFORM mdb_queue._refuse(argument || ' must not hold a null');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION mdb_queue._check_deliveries(ids bigint[], receipts bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM mdb_queue._check_list('ids', ids, 100);
    PERFORM mdb_queue._check_list('receipts', receipts, 100);
    IF cardinality(ids) <> cardinality(receipts) THEN
        PERFORM mdb_queue._refuse(format(
            'ids has %s elements and receipts has %s; they must pair up',
            cardinality(ids), cardinality(receipts)
        ));
    END IF;
END $$;

-- Whether the transaction is at REPEATABLE READ or SERIALIZABLE.
CREATE OR REPLACE FUNCTION mdb_queue._in_one_snapshot() RETURNS boolean
LANGUAGE sql STABLE
RETURN current_setting('transaction_isolation') IN ('repeatable read', 'serializable');

CREATE OR REPLACE FUNCTION mdb_queue._refuse_isolation(queue text, because text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    RAISE invalid_transaction_state USING MESSAGE = format(
        'queue "%s" %s, so a claim must see what others commit; claim at READ COMMITTED',
        queue, because
    );
END $$;

-- Checks what an enqueue may give beside its payload, and returns when the message is due.
CREATE OR REPLACE FUNCTION mdb_queue._check_options(
    arrival timestamptz, delay_seconds double precision, priority integer, group_key text,
    available_at timestamptz, headers jsonb
) RETURNS timestamptz
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM mdb_queue._check_delay(delay_seconds);
    IF (priority BETWEEN -100 AND 100) IS NOT TRUE THEN
        PERFORM mdb_queue._refuse_range('priority', priority, -100, 100);
    ELSIF octet_length(group_key) NOT BETWEEN 1 AND 1024 THEN
        PERFORM mdb_queue._refuse_range('the bytes in group_key', octet_length(group_key), 1, 1024);
    END IF;

    IF headers IS NOT NULL THEN
        IF jsonb_typeof(headers) <> 'object' OR headers @? 'strict $.* ? (@.type() != "string")' THEN
            PERFORM mdb_queue._refuse(
                'headers must be a JSON object whose values are strings, such as {"tenant": "7"}'
            );
        ELSIF octet_length(headers::text) > 8192 THEN
            PERFORM mdb_queue._refuse(format(
                'headers are %s bytes as JSON text; the limit is 8 KiB (8192 bytes)',
                octet_length(headers::text)
            ));
        END IF;
    END IF;

    IF available_at IS NOT NULL THEN
        IF delay_seconds <> 0 THEN
            PERFORM mdb_queue._refuse('give delay_seconds or available_at, not both');
        ELSIF available_at > arrival + interval '31536000 s' THEN
            PERFORM mdb_queue._refuse(format(
                'available_at must be at most 365 days from now, not %s', available_at
            ));
        END IF;
    END IF;
    -- A time in the past does not put it ahead of those that have been waiting.
    RETURN greatest(available_at, arrival + make_interval(secs => delay_seconds));
END $$;
