"""Compares the cluster with the ledger in full, because watch events are only hints.

Listings come from the API server's cache, and whatever they lack is asked for before it counts as
gone. Only a recovery needs them `exact`.
"""

import asyncio
import logging
import math
import time

from psycopg import DataError, IntegrityError
from pydantic import ValidationError

from rota.controller.appservices.reconciler import AppServiceReconciler
from rota.controller.invocations import InvocationReconciler
from rota.controller.jobs.reconciler import JobReconciler
from rota.kube import apis
from rota.kube.client import Kube
from rota.ledger.operator import OperatorLedger
from rota.resources.base import Key, key_of
from rota.resources.invocation import Invocation

log = logging.getLogger(__name__)

PERIOD_SECONDS = 60
# App services whose objects have not changed take turns, so that thousands cost little when idle.
UNCHANGED_PER_PASS = 50
DECLARED_AT_ONCE = 4


class Comparison:
    def __init__(
        self,
        ledger: OperatorLedger,
        kube: Kube,
        app_services: AppServiceReconciler,
        jobs: JobReconciler,
        invocations: InvocationReconciler,
    ) -> None:
        self._ledger = ledger
        self._kube = kube
        self._app_services = app_services
        self._jobs = jobs
        self._invocations = invocations
        self._versions: dict[Key, set[str]] = {}
        self._compared: dict[Key, set[str]] = {}
        self._turn = 0

    async def compare(self) -> float:
        app_services = await self._load(exact=False)
        before, self._compared = self._compared, self._versions
        self._turn += 1
        turns = math.ceil(len(app_services) / UNCHANGED_PER_PASS)
        for index, key in enumerate(app_services):
            if before.get(key) != self._versions.get(key) or (index + self._turn) % turns == 0:
                self._app_services.queue.add(key)
            else:
                self._jobs.queue.add(key)
        for key in await self._differing_invocations(exact=False):
            self._invocations.queue.add(key)
        # At half past each minute, which is as far from any tick as can be.
        return PERIOD_SECONDS - (time.time() + PERIOD_SECONDS / 2) % PERIOD_SECONDS

    async def declare_jobs(self, exact: bool = False) -> list[Key]:
        """Brings the ledger's Jobs up to date, so that none fires by a spec that has changed."""
        app_services = await self._load(exact)
        await self._declare(app_services)
        return app_services

    async def recover(self) -> None:
        """Tells a ledger that may have lost commits all that the cluster has seen happen."""
        app_services = await self.declare_jobs(exact=True)
        for key in await self._differing_invocations(exact=True):
            if body := await self._kube.get(apis.INVOCATIONS, key):
                try:
                    invocation = Invocation.model_validate(body)
                    await self._invocations.observe(invocation, self._jobs.get(invocation.job))
                except (ValidationError, DataError, IntegrityError):
                    # One bad object must not stop every Job.
                    log.exception("cannot recover Invocation %s", key)
        await self._declare(app_services)  # again, to pass the ticks just learnt of
        for app_service in app_services:
            self._app_services.queue.add(app_service)
        await asyncio.gather(*map(self._app_services.queue.flush, app_services))

    async def _declare(self, app_services: list[Key]) -> None:
        for start in range(0, len(app_services), DECLARED_AT_ONCE):
            some = app_services[start : start + DECLARED_AT_ONCE]
            await asyncio.gather(*map(self._jobs.declare, some))

    async def _load(self, exact: bool) -> list[Key]:
        """Returns every app service that the cluster or the ledger knows of."""
        await self._jobs.cache.reload(exact)
        self._versions = await self._app_services.in_cluster()
        known = {*self._jobs.app_services(), *await self._ledger.app_services()}
        return sorted(known | self._versions.keys())

    async def _differing_invocations(self, exact: bool) -> list[Key]:
        """Deals with objects that have gone, and returns those to look at, oldest first.

        In a recovery those include all that the ledger has as unfinished.
        """
        # The ledger is read first, so an object that it knows and the listing lacks has gone.
        linked = {each.uid: each for each in await self._ledger.objects()}
        differing = []
        listing = self._kube.each if exact else self._kube.each_cached
        async for body in listing(apis.INVOCATIONS, metadata_only=True):
            metadata = body["metadata"]
            known = linked.pop(metadata["uid"], None)
            current = known and known.generation == metadata["generation"]
            if not known or not current or (exact and not known.finished):
                differing.append((metadata["creationTimestamp"], key_of(body)))
        for gone in linked.values():
            key = Key(gone.namespace, gone.name)
            found = None if exact else await self._kube.get(apis.INVOCATIONS, key)
            if found is None or found["metadata"]["uid"] != gone.uid:
                await self._ledger.remove_object(key, gone.uid, seen=False)
        return [key for _, key in sorted(differing)]
