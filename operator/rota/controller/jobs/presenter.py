"""Writes what the ledger knows of Jobs onto their objects: status, run keys and Events."""

import asyncio
from collections.abc import Container, Mapping
from datetime import UTC, datetime

from rota.controller.cache import Cache
from rota.controller.jobs import declaration
from rota.controller.jobs.status import judge, status_of, summary
from rota.controller.status import update_status, warn
from rota.kube import apis
from rota.kube.client import Kube
from rota.ledger.operator import OperatorLedger
from rota.ledger.records import JobRow
from rota.resources.base import Key
from rota.resources.job import Job


class Presenter:
    def __init__(
        self,
        ledger: OperatorLedger,
        kube: Kube,
        cache: Cache[Job],
        limit: int,
        queues: Container[Key],
    ) -> None:
        self._ledger = ledger
        self._kube = kube
        self._cache = cache
        self._limit = limit
        self._queues = queues

    async def show(self, app_service: Key, jobs: list[Job], rows: Mapping[str, JobRow]) -> bool:
        """False if any of them needs another pass."""
        app = (await self._ledger.app_service(app_service)).declared
        images = await self._ledger.review_images(app_service)

        async def show(job: Job) -> bool:
            row = rows.get(job.key.name)
            if not row or (row.uid, row.generation) != (job.metadata.uid, job.metadata.generation):
                return True  # the change that is on its way brings another pass
            if await self._remember_keys(job, row):
                return False
            verdict = judge(job, row, app, images, self._limit, self._queues)
            if row.last_end and row.last_end.name != job.status.last_invocation:
                await self._warn(job, row)
            return await update_status(
                self._kube, job, status_of(job, row, verdict, datetime.now(UTC))
            )

        return all(await asyncio.gather(*map(show, jobs)))

    async def _remember_keys(self, job: Job, row: JobRow) -> bool:
        remembered = declaration.remembered_keys(job)
        known = [key for key in remembered if key not in row.succeeded_keys] + row.succeeded_keys
        keys = known[-declaration.REMEMBERED_KEYS :]
        if set(keys) <= set(remembered) or row.fired_key is None:
            return False
        annotations = {declaration.SUCCEEDED_KEYS_ANNOTATION: ",".join(keys)}
        patch = {"metadata": {"uid": job.metadata.uid, "annotations": annotations}}
        await self._cache.put(await self._kube.merge(apis.JOBS, job.key, patch))
        return True

    async def _warn(self, job: Job, row: JobRow) -> None:
        for ending in (row.last_end, row.last_run):
            if ending and ending.finished_at and ending.phase in ("Failed", "Skipped"):
                await warn(self._kube, job, ending.phase, summary(ending), ending.finished_at)
