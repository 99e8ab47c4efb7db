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
    plurals = ("jobs", "appservices", "invocations", "queues", *_NEWER_KINDS)
    found, gaps = listing(api, plurals, everywhere)
    outage = None
    try:
        _ask_rota(api, found["jobs"])
    except ApiError as error:
        if error.may_pass and error.status != HTTPStatus.TOO_MANY_REQUESTS:
            outage = error.message
        else:  # The chart can leave the HTTP API out, and the API server can throttle the user.
            gaps.append(f"could not ask whether the operator is up: {error.message}")
    return Snapshot(**found, outage=outage, gaps=gaps)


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
    """Raises if the user may list nothing at all, which must not pass for an empty cluster."""
    found: dict[str, list[Json]] = {}
    gaps: list[str] = []
    if everywhere:
        lists = in_parallel(lambda p: _allowed(p, api.objects_everywhere(p, API_VERSION)), plurals)
        found = {p: got for p, got in zip(plurals, lists, strict=True) if isinstance(got, list)}
    if not (rest := [each for each in plurals if each not in found]):
        return Listing(found, gaps)

    namespaces = _namespaces(api, gaps) if everywhere else [api.namespace]
    asks = [(namespace, plural) for plural in rest for namespace in namespaces]
    answers = in_parallel(lambda ask: _allowed(ask[1], api.within(ask[0]).objects(ask[1])), asks)
    refusals = [each for each in answers if isinstance(each, ApiError)]
    if refusals and not found and len(refusals) == len(asks):
        raise refusals[0]
    closed: dict[str, list[str]] = {}
    found |= {plural: [] for plural in rest}
    for (namespace, plural), answer in zip(asks, answers, strict=True):
        if isinstance(answer, ApiError):
            closed.setdefault(namespace, []).append(plural)
        else:
            found[plural] += answer
    return Listing(found, gaps + _closed(closed))


def is_forbidden(error: ApiError) -> bool:
    return error.status == HTTPStatus.FORBIDDEN


def _allowed(plural: str, objects: Iterable[Json]) -> list[Json] | ApiError:
    try:
        return list(objects)
    except ApiError as error:
        if plural in _NEWER_KINDS and error.status == HTTPStatus.NOT_FOUND:
            return []
        if not is_forbidden(error):
            raise
        return error


def _namespaces(api: Api, gaps: list[str]) -> list[str]:
    try:
        return api.names("namespaces")
    except ApiError as error:
        if not is_forbidden(error):
            raise
    gaps.append(
        f"you may not list namespaces, so -A looked in {api.namespace}; choose another with -n"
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
