"""The operator's copy of one kind, fed by watch events and by full listings."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Generic, TypeVar

from pydantic import ValidationError

from rota.kube.apis import Api
from rota.kube.client import Kube
from rota.resources.base import Json, Key, Metadata, Resource, Status, is_observed, key_of
from rota.resources.conditions import Verdict

R = TypeVar("R", bound=Resource)


def invalid(error: ValidationError) -> Verdict:
    problems = error.errors(include_input=False, include_url=False)
    return Verdict(
        "Stalled", "InvalidSpec", f"{'.'.join(map(str, problems[0]['loc']))}: {problems[0]['msg']}"
    )


class Cache(Generic[R]):
    def __init__(
        self, kube: Kube, api: Api, kind: type[R], changed: Callable[[R | None, R | None], None]
    ) -> None:
        """`changed` gets the old and the new object, when more than the status differs."""
        self._kube = kube
        self._api = api
        self._kind = kind
        self._changed = changed
        self.items: dict[Key, R] = {}

    async def put(self, body: Json) -> None:
        metadata = Metadata.model_validate(body["metadata"])
        old = self.items.get(metadata.key)
        if old and _order(metadata) <= _order(old.metadata):
            return
        try:
            new = self.items[metadata.key] = self._kind.model_validate(body)
        except ValidationError as error:
            await self._refuse(body, metadata, invalid(error))
            return
        if old is None or _intent(old.metadata) != _intent(metadata):
            self._changed(old, new)

    def drop(self, key: Key, uid: str) -> None:
        if (old := self.items.get(key)) and old.metadata.uid == uid:
            del self.items[key]
            self._changed(old, None)

    async def refresh(self, key: Key) -> Json | None:
        """Asks the API server about one object, and returns it as it is there."""
        old = self.items.get(key)
        if body := await self._kube.get(self._api, key):
            if old and old.metadata.uid != body["metadata"]["uid"]:
                self.drop(key, old.metadata.uid)
            await self.put(body)
        elif old:
            self.drop(key, old.metadata.uid)
        return body

    async def reload(self, exact: bool) -> None:
        """kopf says nothing of objects that were deleted while its watch was broken."""
        unseen = dict(self.items)
        listing = self._kube.each if exact else self._kube.each_cached
        async for body in listing(self._api):
            unseen.pop(key_of(body), None)
            await self.put(body)
        for key, old in unseen.items():
            if exact:
                self.drop(key, old.metadata.uid)
            elif key in self.items:  # it may only be newer than the listing
                await self.refresh(key)

    async def _refuse(self, body: Json, metadata: Metadata, verdict: Verdict) -> None:
        """For the few mistakes that the CRD cannot catch. The last good spec stays in force."""
        if not is_observed(body):
            conditions = verdict.conditions(datetime.now(UTC))
            status = Status(observed_generation=metadata.generation, conditions=conditions)
            await self._kube.write_status(
                self._api, metadata.key, status.to_json(), uid=metadata.uid
            )


def _order(metadata: Metadata) -> tuple[datetime, int]:
    """A listing can arrive after a newer event."""
    return metadata.creation_timestamp, int(metadata.resource_version)


def _intent(metadata: Metadata) -> object:
    return metadata.uid, metadata.generation, metadata.deletion_timestamp
