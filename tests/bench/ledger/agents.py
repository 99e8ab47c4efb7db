"""200 agents that make an agent's calls, at its pace, and start no container.

The cost is the CPU time of PostgreSQL's processes, which other load on the machine hardly moves.
"""

import asyncio
import os
import time
from pathlib import Path

from rota.agent.warmer import POLL_SECONDS
from rota.attempts.leases import BATCH, SURVEY_SECONDS
from rota.controller.services import publisher
from rota.loops import Alarm, repeat
from tests.bench.ledger.fleet import JOBS, NODES, fleet, make_due, tick
from tests.postgres.ledger.harness import CLUSTER, COMPLETED, eventually, new_uid, object_of

LONE_RUNS = 100


class Simulated:
    def __init__(self, ledger):
        self.ledger = ledger
        self.alarm = Alarm()
        self.woken = self.finished = 0
        self._survey_at = 0
        self._held = set()

    async def serve(self, delay):
        await asyncio.sleep(delay)
        async with asyncio.TaskGroup() as self._tasks:
            self._tasks.create_task(self.ledger.listen(self._heard))
            self._tasks.create_task(repeat("warming", self._warm))
            await repeat("claiming", self._step, self.alarm)

    def _heard(self, _):
        self.woken += 1
        self.alarm.ring()

    async def _warm(self):
        await self.ledger.hosts(CLUSTER)
        return POLL_SECONDS

    async def _step(self):
        claims = await self.ledger.claim(BATCH)
        for claim in claims:
            self._held.add(claim.id)
            await self._run(claim)
        if time.monotonic() >= self._survey_at:
            self._survey_at = time.monotonic() + SURVEY_SECONDS
            await self.ledger.renew(self._held)
        return 0 if len(claims) == BATCH else self._survey_at - time.monotonic()

    async def _run(self, claim):
        assert await self.ledger.start(claim, "boot-1")
        await asyncio.sleep(0.1)
        await self.ledger.append_log(claim.id, claim.number, 0, 0, b"x" * 1000)
        if state := await self.ledger.finish(claim.id, claim.number, COMPLETED, "x" * 1000):
            await self.ledger.mark_published(state)
        self._held.discard(claim.id)
        self.finished += 1


async def publish(operator):
    namespaces = await operator.unpublished_namespaces()
    states = [
        s for each in namespaces for s in await operator.take_unpublished(each, publisher.BATCH)
    ]
    for state in states:
        node = state.attempts[-1].node if state.attempts else None
        await operator.mark_published(state, state.uid or new_uid(), node)
    return 0 if len(states) >= publisher.BATCH else publisher.POLL_SECONDS


def processes(server):
    postmaster = (server.data / "postmaster.pid").read_text().split()[0]
    children = Path(f"/proc/{postmaster}/task/{postmaster}/children").read_text().split()
    return [Path("/proc", pid) for pid in (postmaster, *children)]


def cpu_seconds(server):
    """A process that has ended is counted in its parent's."""
    stats = (read(each / "stat").rpartition(")")[2].split() for each in processes(server))
    return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")


def memory_bytes(server):
    lines = (line for each in processes(server) for line in read(each / "smaps_rollup").split("\n"))
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss_Anon:")) * 1024


def read(path):
    try:
        return path.read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""


async def measure(server, ledger, agents):
    async def cost(work):
        cpu, began = cpu_seconds(server), time.monotonic()
        await work
        return cpu_seconds(server) - cpu, time.monotonic() - began

    def total(counter):
        return sum(getattr(agent, counter) for agent in agents)

    def connections():
        held = "SELECT count(*) FROM pg_stat_activity WHERE usename = %s"
        return f"{ledger.value(held, ledger.agent_role) / NODES:.1f} connections a node"

    async def lone_runs():
        for _ in range(LONE_RUNS):
            done = total("finished")
            await ledger.operator.observe(object_of(job))
            await eventually(lambda done=done: total("finished") > done)

    async def burst():
        done = total("finished")
        await tick(ledger)
        while total("finished") < done + JOBS or await ledger.operator.is_busy():  # noqa: ASYNC110
            await asyncio.sleep(0.5)

    job = await ledger.job("lone", namespace="team-0", app_service="app-0")
    await eventually(lambda: all(agent.woken for agent in agents))
    await asyncio.sleep(POLL_SECONDS)
    cpu, took = await cost(asyncio.sleep(POLL_SECONDS))
    idle = cpu / took
    print(f"  idle: {idle:.1%} of a core, {connections()}", flush=True)

    before = [agent.woken for agent in agents]
    cpu, took = await cost(lone_runs())
    woken = sum(agent.woken > was for agent, was in zip(agents, before, strict=True))
    each = (cpu - idle * took) / LONE_RUNS
    print(f"  one Job fired {LONE_RUNS} times: {woken} of {NODES} agents woken,", end=" ")
    print(f"{each * 1000:.1f} ms of CPU a run", flush=True)

    ledger.sql("DELETE FROM rota.jobs WHERE name = 'lone'")
    make_due(ledger)
    cpu, took = await cost(burst())
    each = (cpu - idle * took) / JOBS
    print(
        f"  {JOBS} runs at once: {took:.0f} s, {each * 1000:.1f} ms of CPU a run, {connections()}"
    )
    print(f"  private memory: {memory_bytes(server) / NODES / 2**20:.1f} MiB a node")


async def run(server):
    async with fleet(server, "agents") as ledger, asyncio.TaskGroup() as group:
        agents = [Simulated(await ledger.agent(f"node-{n}")) for n in range(NODES)]
        operator, alarm = await ledger.another_operator(), Alarm()
        services = [
            *(agent.serve(SURVEY_SECONDS * n / NODES) for n, agent in enumerate(agents)),
            operator.listen(lambda _: alarm.ring()),
            repeat("publishing", lambda: publish(operator), alarm),
        ]
        tasks = [group.create_task(service) for service in services]
        await measure(server, ledger, agents)
        for task in tasks:
            task.cancel()
