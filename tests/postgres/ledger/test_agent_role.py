import psycopg
import pytest
from psycopg import errors, sql

from rota.ledger.agent import AgentLedger
from tests.postgres.ledger.harness import COMPLETED, Ledger


async def test_it_may_call_its_own_functions_and_no_other(ledger):
    allowed = ledger.sql(
        """SELECT pronamespace::regnamespace::text, proname::text FROM pg_proc
           WHERE pronamespace::regnamespace::text ~ '^rota'
             AND has_function_privilege(%s, oid, 'execute')""",
        ledger.agent_role,
    )
    calls = {name for name in vars(AgentLedger) if not name.startswith("_")} - {"schema", "listen"}
    assert set(allowed) == {("rota_agent", name) for name in calls}


async def test_it_can_read_no_table_and_make_nothing(ledger):
    tables = ledger.sql(
        """SELECT relnamespace::regnamespace::text, relname::text FROM pg_class
           WHERE relnamespace::regnamespace::text ~ '^rota' AND relkind IN ('r', 'v')"""
    )
    assert ("rota", "invocations") in tables
    statements = [sql.SQL("TABLE {}").format(sql.Identifier(*table)) for table in tables]
    statements += ["SELECT rota_operator.expire(1, NULL)", "CREATE TABLE rota_agent.mine ()"]
    with psycopg.connect(ledger.agent_url, autocommit=True) as agent:
        for statement in statements:
            with pytest.raises(errors.InsufficientPrivilege):
                agent.execute(statement)


async def test_its_functions_ignore_the_callers_search_path(ledger):
    settings = "SELECT proconfig FROM pg_proc WHERE pronamespace = 'rota_agent'::regnamespace"
    assert {each[0] for (each,) in ledger.sql(settings)} == {"search_path=pg_catalog, pg_temp"}


async def test_an_agent_leaves_the_attempts_of_other_nodes_alone(ledger):
    run = await ledger.ask(await ledger.job())
    (claim,), other = await ledger.claim(), await ledger.agent("node-b")
    await other.release(claim.id, "AgentError", "")
    assert not await other.start(claim, "boot-2")
    with pytest.raises(errors.ObjectNotInPrerequisiteState, match="no host for this run"):
        await other.finish(claim.id, 1, COMPLETED)
    assert await ledger.shown(run) == "Queued/Starting"
    assert await (await ledger.agent()).start(claim, "boot-1")
    assert await other.renew([claim.id]) == []
    assert await other.append_log(claim.id, 1, 0, 0, b"x") is None
    await other.finish(claim.id, 1, COMPLETED)
    assert await ledger.shown(run) == "Running/Started"


async def test_an_owner_who_cannot_create_roles_is_told_what_to_do(server, database_url):
    async with Ledger(database_url) as ledger:
        with pytest.raises(errors.InsufficientPrivilege, match="give it CREATEROLE, or create"):
            await ledger.prepare()
        assert ledger.value("SELECT to_regnamespace('rota')") is None
        with psycopg.connect(server.url()) as admin:
            admin.execute(f"CREATE ROLE {ledger.agent_role} LOGIN")
        await ledger.prepare()
        await ledger.verify()
        assert await ledger.claim() == []
