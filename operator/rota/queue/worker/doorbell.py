"""Has producers wake an idle worker, so that a message need not wait for the next poll.

A *ring* is a producer's NOTIFY, which slows its commit. So the worker asks for rings only once it
has found a queue empty, and mutes them when they come thick and fast: polling then does as well.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import psycopg

from rota.queue.worker.session import Session

log = logging.getLogger("rota.queue")

# So many rings within BURST_SECONDS show that producers are busy.
BURST_RINGS = 20
BURST_SECONDS = 0.1
MUTE_SECONDS = 1.0
# After a refusal, as from a pooler or from a schema that is older than this library.
RETRY_SECONDS = 60.0


@dataclass
class Bell:
    listening: bool = False
    muted: bool = False
    mute_until: float = 0
    refused_until: float = 0
    rings: int = 0
    counted_from: float = 0

    def ring(self, now: float) -> None:
        if now - self.counted_from > BURST_SECONDS:
            self.rings, self.counted_from = 0, now
        self.rings += 1
        if self.rings >= BURST_RINGS:
            self.mute_until = now + MUTE_SECONDS


class Doorbell:
    """`on_ring` is given the name of a queue that has a new message."""

    def __init__(self, session: Session, on_ring: Callable[[str], None]) -> None:
        self._session = session
        self._on_ring = on_ring
        self._now = asyncio.get_running_loop().time
        self._bells: defaultdict[str, Bell] = defaultdict(Bell)
        self._queues_by_channel: dict[str, str] = {}
        session.on_notify = self._heard
        session.on_connect = self._bells.clear  # A new session listens for nothing.

    async def after_claim(self, queue: str, *, was_empty: bool) -> None:
        """Starts to listen, unless another worker does, and mutes or unmutes the bell."""
        bell = self._bells[queue]
        muted = self._now() < bell.mute_until
        is_due = bell.muted != muted if bell.listening else was_empty
        if is_due and self._now() >= bell.refused_until:
            await self._listen(queue, muted)

    async def unlisten(self, queue: str) -> None:
        bell = self._bells[queue]
        was_listening, bell.listening = bell.listening, False
        if was_listening and not self._session.lost:
            try:
                await self._session.run("unlisten", {"queue": queue})
            except psycopg.Error:
                await self._session.reset()  # The end of the session does the same.

    async def _listen(self, queue: str, muted: bool) -> None:
        try:
            answer = await self._session.run("listen", {"queue": queue, "muted": muted})
        except psycopg.Error as error:
            log.info("Only polling queue %r for now: %s", queue, error)
            answer = []
        bell = self._bells[queue]
        if not answer:
            bell.refused_until = self._now() + RETRY_SECONDS
            await self.unlisten(queue)
            return
        [(channel,)] = answer
        bell.listening, bell.muted = channel is not None, muted
        if channel:
            self._queues_by_channel[channel] = queue

    def _heard(self, channel: str) -> None:
        if queue := self._queues_by_channel.get(channel):
            self._bells[queue].ring(self._now())
            self._on_ring(queue)
