"""Previews, creates, reads and cancels Backfills, which run a Job's past ticks."""

from datetime import datetime
from typing import NamedTuple

from rota.cli.client.api import Api
from rota.resources.base import API_VERSION, Json, Model, Time, owned_by_job, rfc3339
from rota.resources.invocation import JOB_LABEL

_PLURAL = "backfills"
_FINAL_PHASES = ("Succeeded", "Failed", "Cancelled")


class Range(NamedTuple):
    """The ticks from `start` up to, but not including, `end`."""

    start: datetime
    end: datetime
    again: bool = False
    """Whether to include the ticks that have succeeded or are under way."""

    def bounds(self) -> dict[str, str]:
        return {"from": rfc3339(self.start), "to": rfc3339(self.end)}


class Preview(Model):
    count: int
    """How many ticks would run."""
    succeeded: int = 0
    """How many are left out because they have succeeded."""
    under_way: int = 0
    """How many are left out because they are queued or running."""
    ticks: list[Time] = []
    """The first of those that would run. The server cuts a long list short."""
    last: Time | None = None
    time_zone: str = "UTC"


def preview(api: Api, job: str, wanted: Range) -> Preview:
    """What a backfill would run. A range that Rota refuses raises an ApiError with the cause."""
    query = {**wanted.bounds(), "again": "true" if wanted.again else None}
    return Preview.model_validate(api.preview_backfill(job, query))


def create(api: Api, job: Json, wanted: Range, parameters: dict[str, str]) -> Json:
    """Creates a Backfill that the Job owns, so that deleting the Job removes it.

    Each call makes another, so a call whose answer was lost is not safe to repeat.
    """
    name = job["metadata"]["name"]
    body = {
        "apiVersion": API_VERSION,
        "kind": "Backfill",
        "metadata": {
            "generateName": f"{name}-",
            "labels": {JOB_LABEL: name},
            "ownerReferences": owned_by_job(name, job["metadata"]["uid"]),
        },
        "spec": {"job": name, **wanted.bounds(), "again": wanted.again, "parameters": parameters},
    }
    return api.create(_PLURAL, body)


def read(api: Api, name: str) -> Json | None:
    """None once it has been deleted."""
    return api.find(_PLURAL, name)


def delete(api: Api, name: str) -> None:
    """Cancels a Backfill, with its unfinished invocations."""
    api.delete(_PLURAL, name)


def has_ended(backfill: Json) -> bool:
    return backfill.get("status", {}).get("phase") in _FINAL_PHASES
