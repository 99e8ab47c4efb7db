"""An ack in a transaction that keeps one snapshot, while the lease is renewed under it."""

import psycopg
import pytest
from psycopg.types.json import Jsonb

from tests.postgres.queue.harness import keys


@pytest.fixture(params=["REPEATABLE READ", "SERIALIZABLE"])
def handling(db, request):
    """Claims a message, and opens a handler's transaction that has taken its snapshot."""

    def start(**settings):
        role = db.new_role()
        db.declare(consumers=(role,), history_seconds=600, **settings)
        db.enqueue(dedup_key="k")
        [message] = db.claim()
        db.pass_time(20)
        handler = db.session(role)
        handler.execute(f"BEGIN ISOLATION LEVEL {request.param}; SELECT 1")
        return message, handler

    return start


@pytest.mark.parametrize("max_attempts", [1, 5])
@pytest.mark.parametrize("tidier", ["ack", "ack_batch", "cancel", "claim", "prune", "replay"])
def test_it_commits_and_the_message_is_done(db, handling, max_attempts, tidier):
    message, handler = handling(max_attempts=max_attempts)
    db.call("renew", *keys([message]))
    assert handler.ack(message, result=Jsonb("sent"))
    assert not handler.ack(message)
    handler.execute("COMMIT")

    assert not db.nack(message) and not db.extend(message) and not db.release(message)
    db.pass_time(60)
    assert (db.counts(), db.dead(), db.message(message.id).state) == ({}, [], "done")
    assert not {
        "ack": lambda: db.ack(message),
        "ack_batch": lambda: db.ack_batch([message]),
        "cancel": lambda: db.scalar("cancel", message.id),
        "claim": db.claim,
        "prune": lambda: db.scalar("prune", "work"),
        "replay": lambda: db.scalar("replay", "work"),
    }[tidier]()

    successor = db.enqueue(dedup_key="k", on_duplicate="drop")
    assert [each.id for each in db.claim(10)] == [successor]
    db.scalar("prune", "work")
    assert db.rows("SELECT result, failures FROM mdb_queue.done_messages") == [("sent", [])]
    assert db.value("SELECT count(*) FROM mdb_queue.messages") == 1
    assert db.value("SELECT count(*) FROM mdb_queue.acks") == 0


def test_no_claim_gets_it_while_the_ack_is_open_and_a_rollback_frees_it(db, handling):
    message, handler = handling()
    db.extend(message)
    assert handler.ack_batch([message]) == [message.id]
    db.pass_time(60)
    assert db.claim() == []

    handler.execute("ROLLBACK")
    assert db.claim()[0].attempt == 2


@pytest.mark.parametrize("voided_by", ["claim", "nack", "release", "cancel"])
def test_it_fails_if_the_receipt_has_become_void(db, handling, voided_by):
    message, handler = handling()
    db.extend(message)
    if voided_by == "claim":
        db.pass_time(60)
        assert db.claim()
    elif voided_by == "cancel":
        assert db.scalar("cancel", message.id)
    else:
        assert getattr(db, voided_by)(message)

    with pytest.raises(psycopg.errors.SerializationFailure):
        handler.ack(message)


def test_with_no_renewal_it_deletes_the_message(db, handling):
    message, handler = handling()
    assert handler.ack(message)
    handler.execute("COMMIT")
    assert db.value("SELECT count(*) FROM mdb_queue.messages") == 0


@pytest.mark.parametrize("call", ["claim", "nack"])
def test_an_older_snapshot_cannot_bring_it_back(db, handling, call):
    message, handler = handling()
    db.extend(message)
    db.pass_time(60)
    late = db.session()
    late.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    assert handler.ack(message)
    handler.execute("COMMIT")

    with pytest.raises(psycopg.errors.SerializationFailure):
        late.claim() if call == "claim" else late.nack(message)
