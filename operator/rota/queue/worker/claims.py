"""Decides when to claim from which queue, and how many.

A *suspect* is a message whose last attempt follows a lapsed lease, so it may be what killed a
process. It runs alone: if it kills this one too, no other message loses an attempt.

An idle worker polls, and its doorbell may cut the pause short.
"""

import asyncio
import contextlib
import logging
import math
from collections.abc import Callable, Collection, Iterable, Sized

import psycopg

from rota.queue.worker.doorbell import RETRY_SECONDS, Doorbell
from rota.queue.worker.lane import Claimed, Lane, Row
from rota.queue.worker.session import Session, pause_after

log = logging.getLogger("rota.queue")

DRAIN_PATIENCE_SECONDS = 30.0
# A queue that has just had a message is likely to get another, so the pauses between empty claims
# start short, and grow to `poll_seconds`.
FIRST_PAUSE_SECONDS = 0.002
PAUSE_FACTOR = 4


class Claimer:
    """`start` is given the messages that have room, and `keep` those that were claimed ahead.

    `held` is the messages whose outcome is not yet stored.
    """

    def __init__(
        self,
        session: Session,
        lanes: Collection[Lane],
        held: Sized,
        start: Callable[[Lane, list[Claimed]], None],
        keep: Callable[[Lane, list[Claimed]], None],
        *,
        poll_seconds: float,
        drain: bool,
        should_stop: Callable[[], bool],
    ) -> None:
        self._session = session
        self._lanes = lanes
        self._held = held
        self._start = start
        self._keep = keep
        self._doorbell = Doorbell(session, self._rung)
        self._poll_seconds = poll_seconds
        self._drain = drain
        self._should_stop = should_stop
        self._now = asyncio.get_running_loop().time
        self._suspect_waits_in: Lane | None = None
        self._suspect_runs = False
        self.wake = asyncio.Event()
        """Set it when there may be room, or a reason to stop."""

    async def run(self) -> None:
        """Returns once it should stop or, in a drain, once every queue is empty."""
        while not self._should_stop():
            self.wake.clear()
            for lane in self._lanes:
                if self._due_at(lane) <= self._now() and not self._should_stop():
                    await self._claim(lane)
                    if not (lane.failures or self._drain):
                        queue = lane.handler.queue
                        await self._doorbell.after_claim(queue, was_empty=lane.idle_pause > 0)
            if self._drain and all(lane.drained for lane in self._lanes):
                return
            for lane in self._lanes:
                # Let a worker that can claim listen.
                if lane.failures or self._due_at(lane) == math.inf:
                    await self._doorbell.unlisten(lane.handler.queue)
            await self._pause(min(map(self._due_at, self._lanes)))
        for lane in self._lanes:
            await self._doorbell.unlisten(lane.handler.queue)

    def require_answers(self) -> None:
        """Raises the error of a queue that has only ever refused."""
        for lane in self._lanes:
            if lane.error and not lane.has_answered:
                raise lane.error

    async def _pause(self, until: float) -> None:
        if until <= self._now():
            # The handlers that have just been started go first. But where messages are claimed
            # ahead, the server is to work on the next claim while they run.
            if not any(lane.waiting for lane in self._lanes):
                await asyncio.sleep(0)
            return
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(None if until == math.inf else until):
                await self.wake.wait()

    def _rung(self, queue: str) -> None:
        for lane in self._lanes:
            if lane.handler.queue == queue and not lane.failures:
                lane.claim_at = 0
                self.wake.set()

    def _ahead(self, lane: Lane) -> int:
        return 0 if self._suspect_waits_in else lane.ahead(self._now())

    def _due_at(self, lane: Lane) -> float:
        if lane.room(self._ahead(lane)) <= 0 or (self._suspect_runs and self._held):
            return math.inf
        waiting = self._suspect_waits_in
        # A lane that is full of handlers that will not stop must not hold up the others.
        if waiting is not None and waiting is not lane and waiting.room() > 0:
            return math.inf
        return lane.claim_at

    async def _claim(self, lane: Lane) -> None:
        was_idle = not self._held
        ahead = self._ahead(lane)
        # While a suspect waits, ask for one message. That is the suspect again, which is left
        # where it is, unless another worker has taken it.
        waiting = self._suspect_waits_in is lane
        request = {
            "queue": lane.handler.queue,
            "count": 1 if waiting else lane.room(ahead),
            "alone": waiting and was_idle,
        }
        self._suspect_runs = False
        if waiting:
            self._suspect_waits_in = None
        # A ring during the claim may be for a message that the claim does not see, and resets this.
        lane.claim_at = asked_at = self._now()
        try:
            found = await self._session.run("take_ahead" if ahead else "take", request)
        except psycopg.Error as error:
            if ahead and isinstance(error, psycopg.ProgrammingError):
                lane.ahead_from = self._now() + RETRY_SECONDS  # The schema may be an older one.
            else:
                self._failed(lane, error)
            return

        lane.failures, lane.has_answered = 0, True
        if not found:
            # That means "drained" only if no handler was running, as one could enqueue more.
            lane.drained = was_idle
            longer = lane.idle_pause * PAUSE_FACTOR or FIRST_PAUSE_SECONDS
            lane.idle_pause = min(longer, self._poll_seconds)
            if lane.claim_at == asked_at:
                lane.claim_at = self._now() + lane.idle_pause
            return
        lane.idle_pause = 0
        for other in self._lanes:
            other.drained = False
        if ahead:
            kept: list[Claimed] = [
                (self._session.sent_at, row) for row in found if row[1] is not None
            ]
            if len(kept) < len(found):  # The queue has messages that must not wait.
                lane.pace.forget()
            self._keep(lane, kept)
        else:
            self._start_all(lane, found, waiting)

    def _start_all(self, lane: Lane, found: Iterable[Row], waiting: bool) -> None:
        ready: list[Claimed] = []
        for row in found:
            message_id, receipt, *_, suspect = row
            if message_id is None:  # The claim was cut short, so ask again.
                continue
            if receipt is None:
                if not waiting and (self._held or ready):
                    log.warning(
                        "Claiming nothing until the running handlers end, because message %d of "
                        "queue %r must run alone",
                        message_id,
                        lane.handler.queue,
                    )
                self._suspect_waits_in = lane
                continue
            if suspect:
                self._suspect_runs = True
                log.warning(
                    "Message %d of queue %r runs its last attempt alone, because its lease lapsed "
                    "before, and it may be what ended that worker",
                    message_id,
                    lane.handler.queue,
                )
            ready.append((self._session.sent_at, row))
        self._start(lane, ready)
        if self._suspect_waits_in is lane and self._held:
            lane.claim_at = self._now() + self._poll_seconds

    def _failed(self, lane: Lane, error: psycopg.Error) -> None:
        now = self._now()
        if lane.failures == 0:
            lane.failing_since = now
        # A standing worker retries for ever, as it may start before its Queue is ready. A draining
        # one gives up, so that its Job fails and the fault is seen.
        may_pass = isinstance(error, psycopg.OperationalError)
        if self._drain and not (may_pass and now - lane.failing_since < DRAIN_PATIENCE_SECONDS):
            raise error
        lane.failures, lane.error = lane.failures + 1, error
        lane.claim_at = now + pause_after(lane.failures)
        cause = error.diag.message_primary or error
        log.warning("Cannot claim from queue %r yet: %s", lane.handler.queue, cause)
