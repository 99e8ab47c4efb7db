"""Jobs' histories. Each is read in full once, and then only its top, when its Job changes."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from rota.cli.client import search
from rota.cli.client.record import Record
from rota.cli.client.transport import ApiError
from rota.cli.dashboard.cluster.connection import Cluster
from rota.cli.dashboard.cluster.memo import Memo
from rota.resources.base import Json, key_of

MAX_RECORDS = 500
_TOP = 20
_SOONEST_SECONDS = 3
# A run can come and go with no trace in the objects that the user may watch.
_LATEST_SECONDS = 120
_RETRY_SECONDS = 10


@dataclass(frozen=True)
class History:
    records: list[Record]
    """Newest first."""
    problem: str | None = None
    """Why the ledger could not be read."""
    versions: frozenset[str] = frozenset()
    good_until: float = 0


class Histories:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._held = Memo[History](_SOONEST_SECONDS)

    def of(self, job: Json, runs: Sequence[Json], limit: int, span: timedelta | None) -> History:
        """At most `limit` records, from the last `span`. `runs` are the Job's Invocations."""
        key = key_of(job)
        api = self._cluster.api(key.namespace)
        versions = frozenset(each["metadata"]["resourceVersion"] for each in [job, *runs])

        def read(held: History | None) -> list[Record]:
            if held and held.records and not held.problem:
                top = list(api.history(key.name, _TOP))
                if records := spliced(top, held.records):
                    return records[:limit]
            wanted = search.Filter(since=datetime.now(UTC) - span if span else None)
            return search.of_job(api, key.name, job["spec"], wanted, limit).records

        def renew(held: History | None) -> History:
            now = time.monotonic()
            if held and held.versions == versions and now < held.good_until:
                return held
            try:
                return History(read(held), None, versions, now + _LATEST_SECONDS)
            except ApiError as error:
                wait = _RETRY_SECONDS if error.may_pass else _LATEST_SECONDS
                return History(held.records if held else [], error.message, versions, now + wait)

        return self._held.renew((key, limit, span), renew)


def spliced(top: list[Record], held: list[Record]) -> list[Record] | None:
    """`top`, and then the held records below it. None if those may have a gap or be out of date."""
    names = [each.name for each in held]
    if not top or top[-1].name not in names:
        return None
    below = held[names.index(top[-1].name) + 1 :]
    return top + below if all(each.has_ended for each in below) else None
