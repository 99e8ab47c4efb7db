"""Keeps a copy of one kind's objects: one list, and then a watch."""

import threading
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from urllib.parse import quote

from rota.cli.client.api import pages, parse
from rota.cli.client.survey import Scope, is_forbidden
from rota.cli.client.transport import ApiError, Transport
from rota.resources.base import API_VERSION, Json, Key, key_of

_WATCH_SECONDS = 300
_POLL_SECONDS = 20
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 15


class Feed:
    def __init__(self, transport: Transport, scope: Scope) -> None:
        """Lists the objects, and raises if it cannot."""
        where = f"namespaces/{quote(scope.namespace, safe='')}/" if scope.namespace else ""
        self._transport, self._path = transport, f"/apis/{API_VERSION}/{where}{scope.plural}"
        self._lock = threading.Lock()
        self._objects: dict[Key, Json] = {}
        self._by_job: dict[Key, dict[Key, Json]] = {}
        self._version: str | None = None
        self.trouble: ApiError | None = None
        """Why the copy may be out of date."""
        self._list()

    def objects(self) -> list[Json]:
        with self._lock:
            return list(self._objects.values())

    def find(self, key: Key) -> Json | None:
        with self._lock:
            return self._objects.get(key)

    def of_job(self, job: Key) -> list[Json]:
        with self._lock:
            return list(self._by_job.get(job, {}).values())

    def follow(self, stop: threading.Event) -> None:
        """Returns when told to, or once the user may no longer list these objects."""
        pause = _FIRST_PAUSE_SECONDS
        while not stop.wait(pause):
            try:
                pause = _FIRST_PAUSE_SECONDS if self.catch_up() else _POLL_SECONDS
            except ApiError as error:
                if is_forbidden(error):
                    return
                self.trouble, pause = error, min(pause * 2, _LONGEST_PAUSE_SECONDS)

    def catch_up(self) -> bool:
        """Applies changes until the watch ends. False if the user may list, but not watch."""
        if self._version is None:
            self._list()
        try:
            self._watch()
        except ApiError as error:
            if error.status == HTTPStatus.GATEWAY_TIMEOUT:
                self._version = None  # It is ahead of the cluster's, as after a restore of etcd.
            if error.status not in (HTTPStatus.FORBIDDEN, HTTPStatus.GONE):
                raise
            self._version = None
            return not is_forbidden(error)
        return True

    def _list(self) -> None:
        found = list[Json]()
        for page in pages(self._transport, self._path):
            found += map(_slim, page["items"])
        with self._lock:
            self._objects, self._by_job = {}, {}
            for each in found:
                self._apply("ADDED", each)
        self._version, self.trouble = page["metadata"]["resourceVersion"], None

    def _watch(self) -> None:
        query = {"watch": "true", "allowWatchBookmarks": "true", "resourceVersion": self._version}
        stream = self._transport.open_stream(
            self._path, {**query, "timeoutSeconds": _WATCH_SECONDS}, _WATCH_SECONDS + 30
        )
        self.trouble = None
        for event in map(parse, _lines(stream.chunks)):
            body = event["object"]
            if event["type"] == "ERROR":
                raise ApiError(body.get("code"), body.get("message", "the watch failed"))
            if event["type"] != "BOOKMARK":
                with self._lock:
                    self._apply(event["type"], _slim(body))
            self._version = body["metadata"]["resourceVersion"]

    def _apply(self, change: str, body: Json) -> None:
        key = key_of(body)
        if (old := self._objects.pop(key, None)) and (job := _job_of(old)):
            del self._by_job[job][key]
            if not self._by_job[job]:
                del self._by_job[job]
        if change != "DELETED":
            self._objects[key] = body
            if job := _job_of(body):
                self._by_job.setdefault(job, {})[key] = body


def _job_of(body: Json) -> Key | None:
    name = body.get("spec", {}).get("job")
    return Key(body["metadata"]["namespace"], name) if name else None


def _slim(body: Json) -> Json:
    """Drops the bulk that no page shows."""
    for writer in body["metadata"].get("managedFields", ()):
        writer.pop("fieldsV1", None)
    body.setdefault("status", {}).pop("logTail", None)
    return body


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        yield from whole
