"""10,000 Jobs on one minute, beside one bare insert of the same rows. The two take turns."""

from tests.bench.ledger.fleet import JOBS, NODES, Stopwatch, fleet, make_due, tick, watchdog
from tests.postgres.ledger.harness import key_of

ROUNDS = 3
FLOORS = {"with its indexes": "INCLUDING ALL", "with no index": "INCLUDING DEFAULTS"}
IN_PHASE = "SELECT count(*) FROM rota.invocations WHERE phase = %s"
DEAL_OUT = f"UPDATE rota.hosts SET node = 'node-' || substr(app_service, 5)::int % {NODES}"
SET_POLICY = "UPDATE rota.jobs SET spec = spec || jsonb_build_object('overlapPolicy', %s::text)"
START_ALL = f"""
    SELECT rota_agent.start(node, key, (c ->> 'id')::uuid, 1, (c ->> 'host')::uuid, '')
    FROM (SELECT DISTINCT node FROM rota.hosts) nodes, concat('{key_of("")}', node) key,
        rota_agent.claim(node, key, {JOBS}) c
"""
INSERT = """
    INSERT INTO {} (namespace, name, job, trigger, scheduled_for, created_at, job_uid, app_service,
                    spec, pulls, reason, holds_slot, due_at, claimable_at, revision, publish_at)
    SELECT namespace, name || '-30000000', name, 'Schedule', now(), now(), uid, app_service,
           spec, pulls, 'Starting', true, now(), now(), 1, now()
    FROM rota.jobs
"""


async def replace(ledger, watch):
    ledger.sql(SET_POLICY, "Replace")
    make_due(ledger)
    await watch.time("all replace a run that has not started", tick(ledger))
    assert ledger.value(IN_PHASE, "Cancelled") == JOBS
    # On a connection with the ledger's own settings, without which each start scans a table.
    async with await ledger.operator.connect() as connection:
        await connection.execute(START_ALL)
    make_due(ledger)
    await watch.time("all replace a running one", tick(ledger))
    assert ledger.value("SELECT count(*) FROM rota.invocations WHERE reason = 'Stopping'") == JOBS
    ledger.sql(SET_POLICY, "Skip")


async def run(server):
    watch = Stopwatch()
    async with fleet(server, "burst") as ledger:

        async def insert(table):
            ledger.sql(INSERT.format(table))

        agent = await ledger.agent("node-0")
        for _ in range(ROUNDS):
            ledger.sql("TRUNCATE rota.invocations CASCADE")
            ledger.sql("VACUUM ANALYZE")
            for floor, parts in FLOORS.items():
                ledger.sql(f"CREATE TABLE bare (LIKE rota.invocations {parts})")
                await watch.time(floor, insert("bare"))
                ledger.sql("DROP TABLE bare")
            for case, phase in (("all start", "Queued"), ("all are skipped", "Skipped")):
                make_due(ledger)
                await watch.time(case, tick(ledger))
                assert ledger.value(IN_PHASE, phase) == JOBS
            await watch.time("a watchdog pass", watchdog(ledger.operator))
            await watch.time("a claim of 16", agent.claim(16))
            ledger.sql("UPDATE rota.hosts SET node = 'node-0'")
            await watch.time("a claim of 16, with all on its node", agent.claim(16))
            ledger.sql(DEAL_OUT)
            await replace(ledger, watch)

    for floor in FLOORS:
        took = watch.median(floor)
        print(f"  bare insert, {floor}: {took:.2f} s; twice that plus 1 s is {2 * took + 1:.2f} s")
    for case in (name for name in watch.seconds if name.startswith("all ")):
        took = watch.median(case)
        print(f"  {JOBS} ticks, {case}: {took:.2f} s")
    for name in watch.seconds:
        if name.startswith("a "):
            print(f"  with all unclaimed, {name}: {watch.median(name) * 1000:.0f} ms")
