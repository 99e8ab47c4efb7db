"""Compares the cluster with the ledger in full, because watch events are only hints.

Listings come from the API server's cache, and whatever they lack is asked for before it counts as
gone. Only a recovery needs them `exact`.
"""

import asyncio
import logging
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime

from pydantic import ValidationError

from rota.controller import namespaces
from rota.controller.appservice.observation import Listing
from rota.controller.appservice.pod import template
from rota.controller.appservice.reconcile import AppServiceReconciler
from rota.controller.dirty import Dirty
from rota.controller.invocations import InvocationReconciler, held_until
from rota.controller.job_cache import JobCache
from rota.controller.pods import progress
from rota.controller.pods.live import bound_pod
from rota.controller.services.pace import Pace
from rota.kube import apis
from rota.kube.client import Kube
from rota.ledger.operator import OperatorLedger
from rota.ledger.records import BoundPod, Sighting
from rota.resources.base import Key, key_of
from rota.resources.invocation import Invocation, is_final

log = logging.getLogger(__name__)

PERIOD_SECONDS = 60
# App services whose objects have not changed take turns, so that thousands cost little when idle.
UNCHANGED_PER_PASS = 50
DECLARED_AT_ONCE = 4
# An AppService, a Deployment, a pod and a Role.
OBJECTS_PER_APP_SERVICE = 4


class Comparison:
    def __init__(
        self,
        ledger: OperatorLedger,
        kube: Kube,
        dirty: Dirty,
        jobs: JobCache,
        app_services: AppServiceReconciler,
        invocations: InvocationReconciler,
    ) -> None:
        self._ledger = ledger
        self._kube = kube
        self._dirty = dirty
        self._jobs = jobs
        self._app_services = app_services
        self._invocations = invocations
        self._invocation_count = 0
        self._versions: dict[Key, set[str]] = {}
        self._turn = 0
        self._paces = {plural: Pace() for plural in ("jobs", "invocations", "appservices")}

    def note_gap(self, plural: str) -> None:
        """A watch has started afresh, so it may have missed deletions."""
        self._paces.get(plural, self._paces["appservices"]).note_gap()

    async def compare(self) -> float:
        if not await self._ledger.verified():
            return 1  # a recovery is under way, and this would only slow it
        await namespaces.adopt(self._ledger, self._kube)
        with self._paces["jobs"].turn(len(self._jobs.items)) as with_jobs:
            if with_jobs:
                await self._jobs.reload(exact=False)
            await self._mark_app_services(every=with_jobs)
        with self._paces["invocations"].turn(self._invocation_count) as is_due:
            for key in await self._differing_invocations(exact=False) if is_due else ():
                self._dirty.invocations.add(key)
        # At half past each minute, which is as far from any tick as can be.
        return PERIOD_SECONDS - (time.time() + PERIOD_SECONDS / 2) % PERIOD_SECONDS

    async def _mark_app_services(self, every: bool) -> None:
        before = self._versions
        with self._paces["appservices"].turn(len(before) * OBJECTS_PER_APP_SERVICE) as is_due:
            versions = await self._object_versions() if is_due else before
        app_services = await self._known(versions)
        self._versions = versions
        self._turn += 1
        turns = math.ceil(len(app_services) / UNCHANGED_PER_PASS)
        for index, key in enumerate(app_services):
            if before.get(key) != versions.get(key) or (index + self._turn) % turns == 0:
                self._dirty.objects(key)
            elif every:
                self._dirty.runs(key)

    async def list_jobs(self, exact: bool = True) -> None:
        await self._jobs.reload(exact)

    async def declare_jobs(self) -> None:
        """Brings the ledger's Jobs up to date, so that none fires by a spec that has changed."""
        app_services, listing = await self._known(), Listing()
        for start in range(0, len(app_services), DECLARED_AT_ONCE):
            some = app_services[start : start + DECLARED_AT_ONCE]
            await asyncio.gather(*(self._app_services.declare_jobs(key, listing) for key in some))

    async def sightings(self) -> AsyncIterator[Sighting]:
        for key in await self._differing_invocations(exact=True):
            if body := await self._kube.get(apis.INVOCATIONS, key):
                try:
                    invocation = Invocation.model_validate(body)
                    if not held_until(invocation, datetime.now(UTC)):
                        yield await self._invocations.sighting(invocation)
                except ValidationError:
                    log.exception("cannot read Invocation %s", key)

    async def declare_hosts(self) -> None:
        """Waits for a pass of each app service whose hosts may differ from the cluster's."""
        for key in self._dirty.with_objects_marked():
            self._dirty.objects(key)  # so that it does not wait out the pause after a failure
        await asyncio.gather(*map(self._dirty.app_services.flush, await self._known()))

    async def pods(self) -> AsyncIterator[tuple[BoundPod, bool]]:
        async for body in self._kube.each(apis.PODS, labels=template.RUN_PODS):
            if not progress.is_gated(body) and (pod := bound_pod(body)):
                yield pod, progress.is_over(body) and not progress.began_at(body, pod)

    async def _known(self, in_cluster: Iterable[Key] = ()) -> list[Key]:
        """These app services, and all that a Job or the ledger names."""
        return sorted({*in_cluster, *self._jobs.app_services(), *await self._ledger.app_services()})

    async def _object_versions(self) -> dict[Key, set[str]]:
        """Each app service that has objects, with their versions."""
        versions = defaultdict(set)
        async for body in self._kube.each_cached(apis.APP_SERVICES, metadata_only=True):
            versions[key_of(body)].add(body["metadata"]["resourceVersion"])
        labels = f"{template.APP_SERVICE_LABEL},{template.OTHER_PODS}"
        for api in (apis.DEPLOYMENTS, apis.PODS, apis.ROLES):
            async for body in self._kube.each_cached(api, labels, metadata_only=True):
                versions[template.app_service_of(body)].add(body["metadata"]["resourceVersion"])
        return dict(versions)

    async def _differing_invocations(self, exact: bool) -> list[Key]:
        """Deals with objects that have gone, and returns those to look at, oldest first.

        In a recovery those include all that the ledger has as unfinished.
        """
        # The ledger is read first, so an object that it knows and the listing lacks has gone.
        linked = {each.uid: each for each in await self._ledger.objects()}
        differing, listed = [], set()
        listing = self._kube.each if exact else self._kube.each_cached
        async for body in listing(apis.INVOCATIONS, metadata_only=True):
            metadata = body["metadata"]
            listed.add(metadata["uid"])
            known = linked.pop(metadata["uid"], None)
            if not known and self._invocations.holds(metadata):
                continue
            if (
                not known
                or known.generation != metadata["generation"]
                or (
                    not is_final(known.phase) if exact else self._invocations.shows_otherwise(known)
                )
            ):
                differing.append((metadata["creationTimestamp"], key_of(body)))
        self._invocations.keep_only(listed)
        self._invocation_count = len(listed)
        for gone in linked.values():
            key = Key(gone.namespace, gone.name)
            found = None if exact else await self._kube.get(apis.INVOCATIONS, key)
            if found is None or found["metadata"]["uid"] != gone.uid:
                await self._ledger.remove_object(key, gone.uid, seen=False)
        return [key for _, key in sorted(differing)]
