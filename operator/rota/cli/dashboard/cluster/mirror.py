"""A live copy of all Rota's objects that the user may list. Pages poll this, not the cluster."""

import threading
import time
from typing import Self

from rota.cli.client import survey
from rota.cli.client.survey import Scope
from rota.cli.client.transport import ApiError
from rota.cli.dashboard.cluster.connection import Cluster
from rota.cli.dashboard.cluster.feed import Feed
from rota.cli.dashboard.cluster.memo import Memo
from rota.cli.dashboard.pages.depth import Depths
from rota.cli.output.terminal import Failure
from rota.cli.overview.model import Snapshot
from rota.resources.base import Json, Key

_ROUND_SECONDS = 5
# New namespaces and new rights are noticed this often, by one who may not list everything.
_SURVEY_SECONDS = 120
_HEALTH_SECONDS = 20
_UNWATCHED_SECONDS = 3


class Mirror:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._feeds: dict[Scope, Feed] = {}
        self._followers: dict[Scope, threading.Thread] = {}
        self._gaps: list[str] = []
        self._failure: Failure | None = None
        self._health = Memo[tuple[str | None, list[str]]](_HEALTH_SECONDS)
        self._unwatched = Memo[Json | None](_UNWATCHED_SECONDS)
        self._surveyed, self._stop = threading.Event(), threading.Event()
        self.depths = Depths()

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._surveyed.set()

    @property
    def trouble(self) -> str | None:
        """Why the copy may be out of date."""
        is_denied = isinstance(self._failure, ApiError) and survey.is_forbidden(self._failure)
        errors = [None if is_denied else self._failure]
        errors += [each.trouble for each in self._feeds.values()]
        return next((each.message for each in errors if each), None)

    def objects(self, plural: str) -> list[Json]:
        self._surveyed.wait()
        # One who is given rights everywhere still has the feeds of single namespaces.
        if whole := self._feeds.get(Scope(plural, None)):
            return whole.objects()
        feeds = (feed for scope, feed in self._feeds.items() if scope.plural == plural)
        return [each for feed in feeds for each in feed.objects()]

    def snapshot(self) -> Snapshot:
        found = {plural: self.objects(plural) for plural in survey.PLURALS}
        if not self._feeds and self._failure:
            raise self._failure
        outage, doubts = None, list[str]()
        if not self.trouble:  # Otherwise the API server is at fault, and Rota cannot be asked.
            api = self._cluster.api()
            outage, doubts = self._health.get((), lambda: survey.health(api, found["jobs"]))
        return Snapshot(**found, outage=outage, gaps=self._gaps + doubts)

    def find(self, plural: str, key: Key) -> Json | None:
        """Asks the cluster itself for what it does not watch, since `get` may still be allowed."""
        if feed := self._feed(plural, key.namespace):
            return feed.find(key)
        api = self._cluster.api(key.namespace)
        return self._unwatched.get((plural, key), lambda: api.find(plural, key.name))

    def of_job(self, plural: str, job: Key) -> list[Json]:
        feed = self._feed(plural, job.namespace)
        return feed.of_job(job) if feed else []

    def _feed(self, plural: str, namespace: str) -> Feed | None:
        self._surveyed.wait()
        feeds = self._feeds
        return feeds.get(Scope(plural, None)) or feeds.get(Scope(plural, namespace))

    def _keep(self) -> None:
        due = 0.0
        while not self._stop.is_set():
            has_lost_one = not all(each.is_alive() for each in self._followers.values())
            if has_lost_one or time.monotonic() > due:
                self._survey()
                may_pass = isinstance(self._failure, ApiError) and self._failure.may_pass
                wait = 0 if may_pass else _HEALTH_SECONDS if self._failure else _SURVEY_SECONDS
                due = time.monotonic() + wait
            if not self.trouble:
                self.depths.sample(self.objects("queues"), time.time())
            self._stop.wait(_ROUND_SECONDS)

    def _survey(self) -> None:
        """Starts a feed for each scope that has none. Those that run cost no request."""
        cluster = self._cluster
        self._followers = {scope: it for scope, it in self._followers.items() if it.is_alive()}
        running = {scope: self._feeds[scope] for scope in self._followers}

        def feed_of(scope: Scope) -> Feed:
            return running.get(scope) or Feed(cluster.transport, scope)

        try:
            found, self._gaps = survey.read_allowed(
                cluster.api(), survey.PLURALS, cluster.everywhere, feed_of
            )
            self._feeds, self._failure = running | found, None
            for scope in found.keys() - running.keys():
                follower = threading.Thread(
                    target=found[scope].follow, args=[self._stop], daemon=True
                )
                self._followers[scope] = follower
                follower.start()
        except Failure as error:
            self._feeds, self._failure = running, error
        except Exception as error:  # If this thread died, the page would show an empty cluster.
            self._feeds, self._failure = running, ApiError(None, f"cannot list: {error!r}")
        finally:
            self._surveyed.set()
