"""Reconciles Jobs, all of one app service at a time, since they share its limit and its fate."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from datetime import UTC, datetime

from rota.controller.cache import Cache
from rota.controller.jobs import declaration
from rota.controller.jobs.presenter import Presenter
from rota.controller.workqueue import OutOfDateError, WorkQueue
from rota.kube import apis
from rota.kube.client import Kube
from rota.ledger.operator import OperatorLedger
from rota.ledger.records import JobRow
from rota.loops import UnavailableError
from rota.resources.base import Json, Key, is_observed, key_of
from rota.resources.job import Job

# The rest of a release, its AppService above all, has this long to arrive before a keyed run.
RELEASE_SECONDS = 2.0


class JobReconciler:
    def __init__(
        self,
        ledger: OperatorLedger,
        kube: Kube,
        limit: int,
        app_services: WorkQueue,
        queues: Container[Key],
        changed: Callable[[Job | None, Job | None], None],
        declared: Callable[[Job], None],
    ) -> None:
        self._ledger = ledger
        self._kube = kube
        self._limit = limit
        self._app_services = app_services
        self._also_changed = changed
        self._declared = declared
        self.cache = Cache(kube, apis.JOBS, Job, self._changed)
        self._presenter = Presenter(ledger, kube, self.cache, limit, queues)
        self.queue = WorkQueue("the Jobs of", self._reconcile)
        self._members: dict[Key, set[Key]] = defaultdict(set)
        self._deleted: dict[Key, set[tuple[Key, str]]] = defaultdict(set)
        self._undeclared: set[Key] = set()
        self._keyed_at: dict[Key, float] = {}

    def get(self, key: Key) -> Job | None:
        return self.cache.items.get(key)

    def of(self, app_service: Key) -> list[Job]:
        return [self.cache.items[key] for key in self._members.get(app_service, ())]

    def app_services(self) -> Iterable[Key]:
        return self._members.keys()

    async def seen(self, body: Json, deleted: bool) -> None:
        if not deleted:
            return await self.cache.put(body)
        key, uid = key_of(body), body["metadata"]["uid"]
        self._deleted[Key(key.namespace, body["spec"]["appService"])].add((key, uid))
        return self.cache.drop(key, uid)

    def hint(self, key: Key) -> None:
        """One of the Job's invocations, or its Queue, has changed, so its status may need to."""
        if job := self.get(key):
            self.queue.add(job.app_service)

    async def catch_up(self, key: Key) -> None:
        """Each kind has its own watch, so an Invocation can overtake an edit applied before it."""

        async def app_service(job: Job | None) -> None:
            body = job and await self._kube.get(apis.APP_SERVICES, job.app_service)
            if job and body and not is_observed(body):
                self._app_services.add(job.app_service)

        await asyncio.gather(self.cache.refresh(key), app_service(self.get(key)))

    async def current(self, key: Key) -> Job | None:
        """The Job, once the ledger has all that was applied so far for it and its app service."""
        if job := self.get(key):
            if key in self._undeclared:
                await self.declare(job.app_service)
            await self._settle(job.app_service)
        return job

    async def _settle(self, app_service: Key) -> None:
        if not await self._app_services.flush(app_service):
            raise UnavailableError(f"app service {app_service} could not be reconciled")

    def _changed(self, old: Job | None, new: Job | None) -> None:
        if old:
            self._members[old.app_service].discard(old.key)
            if not self._members[old.app_service]:
                del self._members[old.app_service]
            self._undeclared.discard(old.key)
            self._keyed_at.pop(old.key, None)
        if new:
            self._members[new.app_service].add(new.key)
            self._undeclared.add(new.key)
            if new.spec.run_key:
                self._keyed_at[new.key] = time.monotonic()
        self._also_changed(old, new)
        for job in filter(None, (old, new)):
            self._app_services.add(job.app_service)
            self.queue.add(job.app_service)

    async def declare(self, app_service: Key) -> None:
        """Makes the ledger's Jobs match the cluster's."""
        for key, uid in list(self._deleted.get(app_service, ())):
            await self._ledger.remove_job(key, uid, seen=True)
            self._deleted[app_service].discard((key, uid))
        if not self._deleted.get(app_service):
            self._deleted.pop(app_service, None)

        jobs, rows = await self._read(app_service)
        placed = declaration.within_limit(jobs, rows, self._limit)
        for job in jobs:
            row = rows.pop(job.key.name, None)
            change = declaration.change_for(job, row, job.key.name in placed, datetime.now(UTC))
            if change:
                # This replica's copy may be behind the one that another replica has declared.
                same = row and row.uid == job.metadata.uid and not row.missing
                if not (row and same and row.generation <= job.metadata.generation):
                    await self.cache.refresh(job.key)
                    if not self._is_current(job):
                        continue
                await self._ledger.declare_job(job, *change)
            if self._is_current(job) and (change or job.key in self._undeclared):
                self._undeclared.discard(job.key)
                self._declared(job)
        for row in rows.values():
            if not self.get(row.key) and not await self.cache.refresh(row.key):
                await self._ledger.remove_job(row.key, row.uid, seen=False)

    def _is_current(self, job: Job) -> bool:
        latest = self.get(job.key)
        return latest is not None and (latest.metadata.uid, latest.metadata.generation) == (
            job.metadata.uid,
            job.metadata.generation,
        )

    async def _read(self, app_service: Key) -> tuple[list[Job], dict[str, JobRow]]:
        """The objects come first, so that the rows are never older than the status they hold."""
        jobs = self.of(app_service)
        return jobs, await self._ledger.jobs(app_service, (job.key.name for job in jobs))

    async def _reconcile(self, app_service: Key) -> float | None:
        await self.declare(app_service)
        await self._settle(app_service)
        release_wait = await self._fire_run_keys(app_service)
        written = await self._presenter.show(app_service, *await self._read(app_service))
        for key, uid in await self._ledger.surplus(app_service):
            await self._kube.delete(apis.INVOCATIONS, key, uid)
            await self._ledger.remove_object(key, uid, seen=True)
        if not written:
            raise OutOfDateError
        return release_wait

    async def _fire_run_keys(self, app_service: Key) -> float | None:
        wait = None
        for job in self.of(app_service):
            if (digest := declaration.key_digest(job)) and job.key in self._keyed_at:
                if (left := self._keyed_at[job.key] + RELEASE_SECONDS - time.monotonic()) > 0:
                    wait = left
                else:
                    await self._ledger.fire_for_key(job, digest, declaration.remembered_keys(job))
        return wait
