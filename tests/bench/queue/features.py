"""What priorities, groups and limits cost: claim and ack, beside a plain queue in the same run."""

import asyncio
import statistics
from dataclasses import dataclass, field
from importlib.metadata import distribution

import psycopg

from rota.queue import admin
from rota.queue.settings import RateLimit
from tests.bench.queue.functions import HUNDRED, PAYLOAD, median_ratio, pgbench, take_turns

BACKLOG = 200_000
CONSUMED_UNDER_SNAPSHOT = 100_000


def consume(queue, count=1):
    """\\gset fails the run if a claim comes up short."""
    if count == 1:
        return f"""SELECT id, receipt, payload FROM mdb_queue.claim('{queue}') \\gset
                   SELECT mdb_queue.ack(:id, :receipt);"""
    return f"""SELECT array_agg(id) AS ids, array_agg(receipt) AS receipts
               FROM mdb_queue.claim('{queue}', {count}) HAVING count(*) = {count} \\gset
               SELECT * FROM mdb_queue.ack_batch(:ids, :receipts);"""


def batches(count, options="", queue="bench"):
    return (
        f"SELECT count(*) FROM (SELECT mdb_queue.enqueue_batch('{queue}', {HUNDRED}{options})"
        f" FROM generate_series(1, {count // 100}) n) sent"
    )


PLAIN = [batches(BACKLOG)]
# The nine lower priorities are ready, and the first of them is not reached in a run.
PRIORITIES = [
    batches(200_000, ", delay_seconds => 86400, priority => 100"),
    batches(BACKLOG, ", priority => n % 9 * 10"),
]
GROUPS = [
    f"SELECT count(mdb_queue.enqueue('bench', {PAYLOAD}, group_key => (n % 10000)::text))"
    f" FROM generate_series(1, {BACKLOG}) n"
]
BLOCKED = [
    batches(1_000_000, ", group_key => 'blocked'"),
    "SELECT mdb_queue.claim('bench', 1, 43200)",
    *GROUPS,
]


def pgmq_groups(count, group):
    return f"""SELECT count(*) FROM (
                   SELECT pgmq.send_batch('bench', array_agg({PAYLOAD}::jsonb),
                                          array_agg(jsonb_build_object('x-pgmq-group', {group})))
                   FROM generate_series(1, {count}) n HAVING count(*) > 0
               ) sent"""


@dataclass(frozen=True)
class Case:
    name: str
    target: float
    fill: list[str]
    clients: int = 1
    settings: dict = field(default_factory=dict)
    pgmq_blocked: int | None = None


CASES = [
    Case("ten priorities", 0.7, PRIORITIES),
    Case("10,000 groups", 0.6, GROUPS, pgmq_blocked=0),
    Case("10,000 groups behind a blocked one", 0.6, BLOCKED, pgmq_blocked=1_000_000),
    Case("maxInFlight, 8 consumers", 0.6, PLAIN, 8, {"max_in_flight": 1000}),
    Case("rateLimit, 8 consumers", 0.6, PLAIN, 8, {"rate_limit": RateLimit(1_000_000, 1)}),
]


async def declare(url, case):
    async with await psycopg.AsyncConnection.connect(url, autocommit=True) as conn:
        await admin.ensure(conn, admin.Settings("plain", "bench"))
        await admin.ensure(conn, admin.Settings("bench", "bench", **case.settings))


def fill(conn, url, case):
    asyncio.run(declare(url, case))
    for statement in [batches(BACKLOG, queue="plain"), *case.fill]:
        conn.execute(statement)
    conn.execute("VACUUM ANALYZE")


def mean_times(url, scripts, clients):
    """Each script's, in each run. One client picks at random. Several would delay each other's."""
    if clients == 1:
        return [[statistics.mean(each)] for each in pgbench(url, scripts, "--time=3")]
    return take_turns(url, scripts, 150, clients)


def pgmq_time(conn, url, blocked):
    """The quickest of its grouped reads, with the index that it offers for them."""
    conn.execute(distribution("pgmq").locate_file("pgmq/sql/pgmq.sql").read_text())
    conn.execute("SELECT pgmq.create('bench'), pgmq.create_fifo_index('bench')")
    conn.execute(pgmq_groups(blocked, "'blocked'"))
    conn.execute("SELECT pgmq.read('bench', 43200, 1)")
    conn.execute(pgmq_groups(BACKLOG, "(n % 10000)::text"))
    conn.execute("VACUUM ANALYZE pgmq.q_bench")
    script = """SELECT msg_id FROM pgmq.read_grouped_head('bench', 30, 1) \\gset
                SELECT pgmq.delete('bench', :msg_id::bigint);"""
    return min(pgbench(url, [script], "--transactions=3")[0])


def measure(url, case):
    with psycopg.connect(url, autocommit=True) as conn, psycopg.connect(url) as report:
        fill(conn, url, case)
        singly, by_100 = ([consume("bench", n), consume("plain", n)] for n in (1, 100))
        times = mean_times(url, singly, case.clients)
        ours, plain = map(statistics.median, times)
        batch, plain_batch = map(statistics.mean, pgbench(url, by_100, "--transactions=600"))

        report.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        report.execute("SELECT 1")
        pgbench(url, by_100[:1], f"--transactions={CONSUMED_UNDER_SNAPSHOT // 100}")
        held = statistics.mean(*pgbench(url, singly[:1], "--time=2", case.clients))
        report.rollback()
        pgmq = None if case.pgmq_blocked is None else pgmq_time(conn, url, case.pgmq_blocked)

    def share(ratio, target):
        return f"{ratio:.0%}{'' if ratio >= target else ', missed'}"

    return [
        case.name,
        f"{ours:.2f}",
        f"{plain:.2f}",
        f"{case.target:.0%}",
        share(median_ratio(*reversed(times)), case.target),
        share(plain_batch / batch, case.target),
        share(ours / held, 0.5),
        f"{pgmq / ours:.0f}" if pgmq else "",
    ]


def run(server, wanted):
    if not (cases := [case for case in CASES if case.name in wanted]):
        return
    print("| Case | ms | Plain, ms | Target | Speed | By 100 | Held snapshot | Times pgmq |")
    print("|---|---|---|---|---|---|---|---|")
    for case in cases:
        name = f"feature_{CASES.index(case)}"
        print("|", " | ".join(measure(server.create_database(name), case)), "|", flush=True)
        with psycopg.connect(server.url(), autocommit=True) as superuser:
            superuser.execute(f"DROP DATABASE {name} WITH (FORCE)")
    print()
