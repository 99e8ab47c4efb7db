"""How long an idle worker takes to start a handler, beside PgQueuer's, and what that costs."""

import asyncio
import random
import statistics
import time
from contextlib import asynccontextmanager

import asyncpg
import pgqueuer
import psycopg

from rota.queue import Worker, enqueue_async
from tests.bench.queue.functions import CLIENTS, ENQUEUE_1, install, pgbench

PICKUPS = 100
TURNS = 5


@asynccontextmanager
async def rota(url, handle):
    await install(url)
    worker = Worker(url)
    worker.handler("bench")(handle)
    serving = asyncio.create_task(worker.serve())
    async with await psycopg.AsyncConnection.connect(url) as conn:

        async def send():
            await enqueue_async(conn, "bench", {})
            committing = time.perf_counter()
            await conn.commit()
            return committing

        yield send
    worker.stop()
    await serving


@asynccontextmanager
async def peer(url, handle):
    producer, consumer = await asyncpg.connect(url), await asyncpg.connect(url)
    queries = pgqueuer.Queries(pgqueuer.AsyncpgDriver(producer))
    await queries.install()
    manager = pgqueuer.QueueManager(pgqueuer.Queries(pgqueuer.AsyncpgDriver(consumer)))
    manager.entrypoint("bench")(handle)
    serving = asyncio.create_task(manager.run())

    async def send():
        async with producer.transaction():
            await queries.enqueue("bench", b"{}")
            return time.perf_counter()

    yield send
    manager.shutdown.set()
    await serving
    await producer.close()
    await consumer.close()


async def measure(server):
    """For each, the milliseconds from the sending of a COMMIT to the handler. They take turns."""
    handled = asyncio.Queue()

    async def handle(job):
        handled.put_nowait(time.perf_counter())

    async with (
        rota(server.create_database("pickup_rota"), handle) as ours,
        peer(server.create_database("pickup_peer"), handle) as theirs,
    ):
        waits = {ours: [], theirs: []}
        for _ in range(PICKUPS):
            for send in waits:
                await asyncio.sleep(random.uniform(0.05, 0.15))
                sent = await send()
                waits[send].append((await handled.get() - sent) * 1000)
    return waits.values()


async def busy_producers(url):
    """Their speed beside a worker, as a share of their speed when they never send a NOTIFY."""

    async def handle(message):
        pass

    async def mean_time(notify):
        address = f"{url}?options=-c%20mdb_queue.notify%3D{notify}"
        [times] = await asyncio.to_thread(
            pgbench, address, [ENQUEUE_1["rota"]], "--time=1", CLIENTS
        )
        return statistics.mean(times)

    async with rota(url, handle):
        return [await mean_time("off") / await mean_time("on") for _ in range(TURNS)]


def run(server):
    ours, theirs = asyncio.run(measure(server))
    print("| Pick-up | Rota, ms | PgQueuer, ms | Rota's time over PgQueuer's |")
    print("|---|---|---|---|")
    for name, figure in (
        ("Median", statistics.median),
        ("95th percentile", lambda waits: statistics.quantiles(waits, n=20)[-1]),
    ):
        a, b = figure(ours), figure(theirs)
        print(f"| {name} | {a:.1f} | {b:.1f} | {a / b:.2f} |")
    shares = asyncio.run(busy_producers(server.create_database("pickup_cost")))
    each = ", ".join(f"{share:.0%}" for share in shares)
    print(f"\nBusy producers keep {statistics.median(shares):.0%} of their speed ({each})\n")
