"""A Queue's page and its actions."""

from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPStatus

from rota.cli.client.transport import ApiError
from rota.cli.dashboard.cluster.access import Access, Right
from rota.cli.dashboard.cluster.connection import Cluster
from rota.cli.dashboard.cluster.mirror import Mirror
from rota.cli.dashboard.pages import messages, objects
from rota.cli.dashboard.routes.protocol import Call, Input, Suspension, not_found, path_of, route
from rota.resources.base import Json


class Browsing(Input):
    state: str
    error: str | None = None
    """An error's digest."""
    after: str | None = None


class Letters(Input):
    """The HTTP API's choice of dead letters. That API checks it."""

    ids: list[int] | None = None
    """The page sends each as text, because JavaScript would round a large one."""
    error: str | None = None
    all: bool = False


class Purge(Letters):
    confirmed: int
    """The count that the user agreed to."""


class QueueRoutes:
    def __init__(self, cluster: Cluster, mirror: Mirror) -> None:
        self._cluster, self._mirror, self._access = cluster, mirror, Access(cluster)
        self.routes = [
            route("GET", path_of("queues"), self.queue),
            route("GET", path_of("queues", "/messages"), self.messages),
            route("GET", path_of("queues", "/messages/{id:[0-9]{1,19}}"), self.message),
            route("GET", path_of("queues", "/errors"), self.errors),
            route("POST", path_of("queues", "/count"), self.count),
            route("POST", path_of("queues", "/replay"), self.replay),
            route("POST", path_of("queues", "/purge"), self.purge),
            route("POST", path_of("queues", "/suspend"), self.suspend),
        ]

    def queue(self, call: Call) -> Json:
        namespace, name = call.key
        if not (body := self._mirror.find("queues", call.key)):
            raise not_found("Queue", call.key)
        forbidden = self._access.forbidden(
            namespace,
            suspend=Right("patch", "queues", name),
            browse=Right.to_call("get", "queues/peek", name),
            errors=Right.to_call("get", "queues/errors", name),
            replay=Right.to_call("create", "queues/replay", name),
            purge=Right.to_call("create", "queues/purge", name),
        )
        depths = self._mirror.depths.of(call.key)
        return objects.queue(body, datetime.now(UTC)) | {"depths": depths, "forbidden": forbidden}

    def messages(self, call: Call) -> Json:
        wanted, api = call.input(Browsing), self._cluster.api(call.key.namespace)
        page = api.messages(call.key.name, wanted.state, wanted.error, wanted.after)
        more = page.get("metadata", {}).get("continue")
        return {"items": [*map(messages.brief, page["items"])], "next": more and str(more)}

    def message(self, call: Call) -> Json:
        api = self._cluster.api(call.key.namespace)
        return messages.whole(api.message(call.key.name, int(call.path["id"])))

    def errors(self, call: Call) -> Json:
        return self._cluster.api(call.key.namespace).dead_errors(call.key.name)

    def count(self, call: Call) -> Json:
        return self._count(call, call.input(Letters))

    def replay(self, call: Call) -> Json:
        return self._settle(call, "replay", call.input(Letters))

    def purge(self, call: Call) -> Json:
        letters = call.input(Purge)
        if (count := self._count(call, letters)["count"]) > letters.confirmed:
            raise ApiError(
                HTTPStatus.CONFLICT,
                f"Nothing was purged: there are now {count} such dead letters, and you agreed to"
                f" {letters.confirmed}. Pause the Queue if more keep coming.",
            )
        return self._settle(call, "purge", letters)

    def suspend(self, call: Call) -> Json:
        api = self._cluster.api(call.key.namespace)
        api.set_suspend("queues", call.key.name, call.input(Suspension).suspend)
        return {}

    def _count(self, call: Call, letters: Letters) -> Json:
        """Counted now, since a Queue's status is some seconds old."""
        if letters.ids is not None:
            return {"count": len(letters.ids)}
        if letters.all:
            return self._count_all(call)
        groups = self.errors(call)["items"]
        if group := next((each for each in groups if each["error"] == letters.error), None):
            return {"count": group["count"]}
        raise ApiError(HTTPStatus.CONFLICT, "That error is no longer among the Queue's commonest.")

    def _count_all(self, call: Call) -> Json:
        stats = self._cluster.api(call.key.namespace).stats(call.key.name)
        if stats.get("capped"):
            # Only `errors` counts them all. A role may forbid it, and an older Rota has no total.
            with suppress(ApiError):
                if (total := self.errors(call).get("total")) is not None:
                    return {"count": total}
        return {"count": stats["dead"], "capped": bool(stats.get("capped"))}

    def _settle(self, call: Call, action: str, letters: Letters) -> Json:
        api = self._cluster.api(call.key.namespace)
        selection = letters.model_dump(include={*Letters.model_fields}, exclude_defaults=True)
        return {"count": api.settle_dead(call.key.name, action, selection)}
