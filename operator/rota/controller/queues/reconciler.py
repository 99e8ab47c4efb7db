"""Gives each Queue a keeper, and fires the Jobs that a Queue triggers while it has work."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import psycopg

from rota.controller.cache import Cache
from rota.controller.queues.keeper import Keeper
from rota.databases import DatabaseError, Databases
from rota.kube import apis
from rota.kube.client import Kube
from rota.ledger.operator import OperatorLedger
from rota.loops import Alarm, repeat
from rota.queue import admin
from rota.resources.base import Json, Key, key_of
from rota.resources.job import Job
from rota.resources.queue import Queue

TRIGGER_SECONDS = 1.0


class _Kept(NamedTuple):
    alarm: Alarm
    tasks: list[asyncio.Task[None]]


class QueueReconciler:
    def __init__(
        self, ledger: OperatorLedger, kube: Kube, limit: int, hint: Callable[[Key], None]
    ) -> None:
        """`hint` gets the Jobs whose Queue has come or gone."""
        self._ledger = ledger
        self._kube = kube
        self._limit = limit
        self._hint = hint
        self.databases = Databases()
        self.cache = Cache(kube, apis.QUEUES, Queue, self._changed)
        self._kept: dict[Key, _Kept] = {}
        self._drainers: dict[Key, set[Key]] = defaultdict(set)

    async def seen(self, body: Json, deleted: bool) -> None:
        if deleted:
            self.cache.drop(key_of(body), body["metadata"]["uid"])
        else:
            await self.cache.put(body)

    async def compare(self) -> float:
        await self.cache.reload(exact=True)
        return 60

    def job_changed(self, old: Job | None, new: Job | None) -> None:
        if old and old.spec.queue_trigger:
            self._drainers[Key(old.key.namespace, old.spec.queue_trigger.queue)].discard(old.key)
        if new and new.spec.queue_trigger:
            self._drainers[Key(new.key.namespace, new.spec.queue_trigger.queue)].add(new.key)

    def _changed(self, old: Queue | None, new: Queue | None) -> None:
        if old and new and old.metadata.uid == new.metadata.uid:
            return self._kept[new.key].alarm.ring()
        for queue in filter(None, (old, new)):
            for job in self._drainers.get(queue.key, ()):
                self._hint(job)
        for task in self._kept.pop(old.key).tasks if old else ():
            task.cancel()
        if new:
            key, alarm = new.key, Alarm()
            keeper = Keeper(self._kube, self.databases, self._limit, lambda: self.cache.items[key])
            loops = (
                repeat(f"Queue {key}", keeper.step, alarm),
                repeat(f"the triggers of Queue {key}", lambda: self._trigger(key, keeper)),
            )
            self._kept[key] = _Kept(alarm, [asyncio.create_task(loop) for loop in loops])
        return None

    async def _trigger(self, key: Key, keeper: Keeper) -> float:
        if self._drainers.get(key) and (target := keeper.target):
            try:
                progress = await self.databases.use(target, partial(admin.progress, name=key.name))
            except (DatabaseError, psycopg.Error):  # the keeper shows these in the Queue's status
                return TRIGGER_SECONDS
            if progress.head is not None:
                for job in list(self._drainers[key]):
                    await self._ledger.fire_for_queue(job, progress.head)
        return TRIGGER_SECONDS
