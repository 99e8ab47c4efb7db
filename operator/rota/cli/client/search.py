"""Searches the history of one Job or many. The HTTP API only pages, so the filters are here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import islice

from rota.cli.client.api import Api
from rota.cli.client.record import Record
from rota.cli.client.survey import in_parallel, is_forbidden
from rota.cli.client.transport import ApiError, NotFoundError
from rota.resources.base import Json, Key, key_of

# For each attempt's wait for a node and an image, which its time limit does not count.
_START_SECONDS = 3600
# The ledger's line_up_backfill() makes a run for each slot, and this many more.
_BACKFILL_EXTRA_RUNS = 2
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Filter:
    failed: bool = False
    since: datetime | None = None
    """Keeps invocations that ended at or after this, and those that have not ended."""

    def apply(self, newest_first: Iterable[Record], spec: Json | None) -> Iterator[Record]:
        """Stops reading once nothing older can match, which it can tell only from a Job's spec."""
        if self.since and spec:
            newest_first = _until_all_ended_before(self.since, newest_first, spec)
        for record in newest_first:
            ended = record.status.finished_at
            is_recent = not (self.since and ended) or ended >= self.since
            if is_recent and (record.status.phase == "Failed" or not self.failed):
                yield record


def _until_all_ended_before(
    since: datetime, newest_first: Iterable[Record], spec: Json
) -> Iterator[Record]:
    """Stops where every older run had its slot a whole run's length before `since`.

    Slots go in the order of the records, except that all other runs overtake a backfill's. Those
    get the slots that come free while no other run waits, so enough such slots rule them out.
    """
    horizon = since - _longest_run(spec)
    may_be_waiting = spec["concurrency"] + _BACKFILL_EXTRA_RUNS
    next_joined_at = since
    for record in newest_first:
        status = record.status
        if status.attempts and status.finished_at and status.finished_at < horizon:
            may_be_waiting -= status.finished_at < next_joined_at
            # A Rota that does not say when it recorded a run has no backfills either.
            if status.trigger == "Backfill" or not record.recorded_at or not may_be_waiting:
                return
        if record.recorded_at and status.phase != "Skipped":
            next_joined_at = record.recorded_at
        yield record


def _longest_run(spec: Json) -> timedelta:
    fields = ("timeoutSeconds", "terminationGracePeriodSeconds", "retryBackoffSeconds")
    attempt = _START_SECONDS + sum(spec[each] for each in fields)
    return timedelta(seconds=attempt * (spec["maxRetries"] + 1))


@dataclass
class Found:
    records: list[Record] = field(default_factory=list)
    cuts: list[tuple[Key, str]] = field(default_factory=list)
    """Jobs whose records were deleted for lack of space, and up to when."""
    refusals: list[ApiError] = field(default_factory=list)


def of_job(api: Api, job: str, spec: Json | None, wanted: Filter, limit: int | None) -> Found:
    cuts: list[str] = []
    history = api.history(job, limit if wanted == Filter() else None, cuts.append)
    records = list(islice(wanted.apply(history, spec), limit))
    relevant = (each for each in cuts if datetime.fromisoformat(each) >= (wanted.since or _NEVER))
    return Found(records, [(Key(api.namespace, job), each) for each in relevant])


def of_jobs(api: Api, jobs: Sequence[Json], wanted: Filter, limit: int | None) -> Found:
    """The newest matches among all these Jobs. Each record names its Job and namespace."""

    def read(job: Json) -> Found:
        namespace, name = key_of(job)
        try:
            found = of_job(api.within(namespace), name, job["spec"], wanted, limit)
        except NotFoundError:  # It was deleted after it was listed.
            return Found()
        except ApiError as error:
            if not is_forbidden(error):
                raise
            return Found(refusals=[error])
        owner = {"namespace": namespace, "job": name}
        return Found([each.model_copy(update=owner) for each in found.records], found.cuts)

    parts = in_parallel(read, jobs)
    records = [each for part in parts for each in part.records]
    records.sort(key=lambda each: each.began or _NEVER, reverse=True)
    return Found(
        records[:limit],
        [each for part in parts for each in part.cuts],
        [each for part in parts for each in part.refusals],
    )
