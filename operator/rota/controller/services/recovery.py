"""Tells a ledger that may have lost commits all that the cluster has seen happen.

Any restart may be a restore, so the ledger then starts nothing until this has run.
"""

import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Protocol

from psycopg import DataError, IntegrityError

from rota.ledger.operator import OperatorLedger
from rota.ledger.records import BoundPod, Sighting

log = logging.getLogger(__name__)


class Witness(Protocol):
    """What the cluster can tell the ledger."""

    async def list_jobs(self) -> None: ...

    async def declare_jobs(self) -> None:
        """Tells the ledger of the Jobs that were listed."""

    def sightings(self) -> AsyncIterator[Sighting]:
        """The Invocations that the ledger lacks or has as unfinished, oldest first."""

    async def declare_hosts(self) -> None: ...

    def pods(self) -> AsyncIterator[tuple[BoundPod, bool]]:
        """The attempts' Pods whose gate has been lifted, each with whether it ended unstarted."""


async def recover(ledger: OperatorLedger, cluster: Witness) -> None:
    incarnation = await ledger.incarnation()  # first, so that a restart meanwhile is not verified
    await cluster.list_jobs()
    await cluster.declare_jobs()
    may_have_lost_ticks = False
    async for sighting in cluster.sightings():
        may_have_lost_ticks |= sighting.status.get("trigger") == "Schedule"
        try:
            await ledger.observe(sighting)
        except (DataError, IntegrityError):  # one bad object must not stop every Job
            log.exception("cannot recover Invocation %s", sighting.key)
    async for pod, never_ran in cluster.pods():
        with suppress(DataError):  # only a forged one has a note that cannot be stored
            await ledger.adopt_pod(pod, never_ran)
    if may_have_lost_ticks:
        await cluster.declare_jobs()  # again, so that no schedule stays behind those
    await cluster.declare_hosts()
    await ledger.verify(incarnation)
