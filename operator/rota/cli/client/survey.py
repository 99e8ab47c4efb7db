"""Lists as much as the user may read, in one namespace or in all, and says what that leaves out."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import NamedTuple, TypeVar

from rota.cli.client.api import Api
from rota.cli.client.transport import ApiError, NotFoundError
from rota.cli.overview.model import Snapshot
from rota.resources.base import API_VERSION, Json, key_of

T = TypeVar("T")
R = TypeVar("R")

_REQUESTS_AT_ONCE = 4
_NAMESPACES_NAMED = 5
# The plugin may be newer than the cluster's Rota, which then does not serve these.
_NEWER_KINDS = ("backfills", "notifiers")
PLURALS = ("jobs", "appservices", "invocations", "queues", *_NEWER_KINDS)


class Scope(NamedTuple):
    plural: str
    namespace: str | None
    """None for all of them."""


class Listing(NamedTuple):
    objects: dict[str, list[Json]]
    """By plural."""
    gaps: list[str]


def in_parallel(ask: Callable[[T], R], items: Iterable[T]) -> list[R]:
    pool = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
    try:
        return list(pool.map(ask, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def snapshot(api: Api, everywhere: bool) -> Snapshot:
    found, gaps = listing(api, PLURALS, everywhere)
    outage, doubts = health(api, found["jobs"])
    return Snapshot(**found, outage=outage, gaps=gaps + doubts)


def health(api: Api, jobs: Sequence[Json]) -> tuple[str | None, list[str]]:
    """A snapshot's `outage`, and the gap to add to it if Rota could not be asked."""
    try:
        _ask_rota(api, jobs)
    except ApiError as error:
        if error.may_pass and error.status != HTTPStatus.TOO_MANY_REQUESTS:
            return error.message, []
        # The chart can leave the HTTP API out, and the API server can throttle the user.
        return None, [f"could not ask whether the operator is up: {error.message}"]
    return None, []


def _ask_rota(api: Api, jobs: Sequence[Json]) -> None:
    """Raises unless Rota answers. A status has no heartbeat, so it looks well after Rota stops.

    The HTTP API runs in the operator's pods, and a Job's history needs the ledger too.
    """
    if jobs:
        namespace, name = key_of(jobs[0])
        try:
            list(api.within(namespace).history(name, 1))
            return
        except ApiError as error:
            if not (is_forbidden(error) or isinstance(error, NotFoundError)):
                raise
    api.discover()


def listing(api: Api, plurals: Sequence[str], everywhere: bool) -> Listing:
    def read(scope: Scope) -> list[Json]:
        if scope.namespace is None:
            return list(api.objects_everywhere(scope.plural, API_VERSION))
        return list(api.within(scope.namespace).objects(scope.plural))

    lists, gaps = read_allowed(api, plurals, everywhere, read)
    found: dict[str, list[Json]] = {plural: [] for plural in plurals}
    for scope, objects in lists.items():
        found[scope.plural] += objects
    return Listing(found, gaps)


def read_allowed(
    api: Api, plurals: Sequence[str], everywhere: bool, read: Callable[[Scope], R]
) -> tuple[dict[Scope, R], list[str]]:
    """Reads each kind in the widest scopes that the user may list. Also returns the gaps.

    Raises if the user may list nothing at all, which must not pass for an empty cluster.
    """
    found: dict[Scope, R] = {}
    gaps: list[str] = []

    def try_each(scopes: Sequence[Scope]) -> dict[Scope, ApiError]:
        refusals = {}
        for scope, answer in zip(scopes, in_parallel(attempt, scopes), strict=True):
            if isinstance(answer, ApiError):
                refusals[scope] = answer
            elif answer is not None:
                found[scope] = answer
        return refusals

    def attempt(scope: Scope) -> R | ApiError | None:
        try:
            return read(scope)
        except ApiError as error:
            if scope.plural in _NEWER_KINDS and error.status == HTTPStatus.NOT_FOUND:
                return None
            if not is_forbidden(error):
                raise
            return error

    if everywhere:
        plurals = [each.plural for each in try_each([Scope(each, None) for each in plurals])]
    if not plurals:
        return found, gaps
    namespaces = _namespaces(api, gaps) if everywhere else [api.namespace]
    refusals = try_each([Scope(each, namespace) for each in plurals for namespace in namespaces])
    if refusals and not found:
        raise next(iter(refusals.values()))
    closed: dict[str, list[str]] = {}
    for scope in refusals:
        closed.setdefault(str(scope.namespace), []).append(scope.plural)
    return found, gaps + _closed(closed)


def is_forbidden(error: ApiError) -> bool:
    return error.status == HTTPStatus.FORBIDDEN


def _namespaces(api: Api, gaps: list[str]) -> list[str]:
    try:
        return api.names("namespaces")
    except ApiError as error:
        if not is_forbidden(error):
            raise
    gaps.append(
        f"you may not list namespaces, so only {api.namespace} was read; choose another with -n"
    )
    return [api.namespace]


def _closed(plurals_by_namespace: dict[str, list[str]]) -> list[str]:
    alike: dict[str, list[str]] = {}
    for namespace, plurals in plurals_by_namespace.items():
        alike.setdefault(", ".join(plurals), []).append(namespace)
    gaps = []
    for kinds, namespaces in alike.items():
        named, more = namespaces[:_NAMESPACES_NAMED], len(namespaces) - _NAMESPACES_NAMED
        others = f" and {more} more" if more > 0 else ""
        gaps.append(f"you may not list {kinds} in {', '.join(named)}{others}")
    return gaps
