"""The pages of a Job and of its invocations, the timeline, and their actions."""

from datetime import UTC, datetime, timedelta

from pydantic import Field

from rota.cli.arguments import times
from rota.cli.client import backfill
from rota.cli.client.survey import in_parallel
from rota.cli.dashboard.cluster.access import Access, Right
from rota.cli.dashboard.cluster.connection import Cluster
from rota.cli.dashboard.cluster.histories import MAX_RECORDS, Histories
from rota.cli.dashboard.cluster.memo import Memo
from rota.cli.dashboard.cluster.mirror import Mirror
from rota.cli.dashboard.pages import objects, schedules
from rota.cli.dashboard.routes.protocol import (
    NAME,
    Call,
    Input,
    Suspension,
    not_found,
    path_of,
    route,
)
from rota.cli.overview.model import State
from rota.resources.base import Json, Key, key_of

_LANES_AT_ONCE = 60
_TICKS_A_LANE = 400


class Depth(Input):
    limit: int = Field(ge=1, le=MAX_RECORDS)


class Lanes(Input):
    jobs: str = Field(
        pattern=rf"^[-.a-z0-9]+/[-.a-z0-9]+(,[-.a-z0-9]+/[-.a-z0-9]+){{0,{_LANES_AT_ONCE - 1}}}$"
    )
    hours: int = Field(ge=1, le=24 * 31)


class Rerun(Input):
    idempotency_key: str
    """Made when the dialog opens, so that trying again after a lost answer starts nothing more."""


class Run(Rerun):
    parameters: dict[str, str] = {}


class Backfill(Input):
    start: str
    end: str
    again: bool = False
    parameters: dict[str, str] = {}

    def range_in(self, job: Json) -> backfill.Range:
        zone = job["spec"]["timeZone"]
        start, end = times.instant(self.start, zone), times.instant(self.end, zone)
        return backfill.Range(start, end, self.again)


class JobRoutes:
    def __init__(self, cluster: Cluster, mirror: Mirror) -> None:
        self._cluster, self._mirror = cluster, mirror
        self._access, self._histories = Access(cluster), Histories(cluster)
        self._records = Memo[Json | None](seconds=3)
        run = f"/runs/{{run:{NAME}}}"
        self.routes = [
            route("GET", "/api/lanes", self.lanes),
            route("GET", path_of("jobs"), self.job),
            route("POST", path_of("jobs", "/run"), self.run),
            route("POST", path_of("jobs", "/suspend"), self.suspend),
            route("POST", path_of("jobs", "/preview"), self.preview),
            route("POST", path_of("jobs", "/backfill"), self.backfill),
            route("POST", path_of("backfills", "/cancel"), self.cancel_backfill),
            route("GET", path_of("jobs", run), self.invocation),
            route("POST", path_of("jobs", f"{run}/rerun"), self.rerun),
            route("POST", path_of("invocations", "/cancel"), self.cancel),
        ]

    def lanes(self, call: Call) -> Json:
        """The timeline's rows for the Jobs that are on the screen."""
        wanted, now = call.input(Lanes), datetime.now(UTC)
        span = timedelta(hours=wanted.hours)

        def lane(name: str) -> Json | None:
            if not (job := self._mirror.find("jobs", Key(*name.split("/")))):
                return None
            ticks = schedules.coming(job, now, _TICKS_A_LANE, now + span / 4)
            history = self._history(job, MAX_RECORDS, span)
            return history | {"ticks": ticks, "timeZone": job["spec"]["timeZone"]}

        names = wanted.jobs.split(",")
        return dict(zip(names, in_parallel(lane, names), strict=True))

    def job(self, call: Call) -> Json:
        job, (namespace, name) = self._job(call.key), call.key
        live = self._mirror.of_job("invocations", call.key)
        page = objects.job(job, live, datetime.now(UTC))
        history = self._history(job, call.input(Depth).limit, None)
        is_failing = any(each["state"] == State.FAILING for each in page["findings"])
        return page | {
            "history": history,
            "failedRun": objects.own_failure(history["runs"], live) if is_failing else None,
            "backfills": objects.backfills(self._mirror.of_job("backfills", call.key)),
            "forbidden": self._access.forbidden(
                namespace,
                run=Right.to_call("create", "jobs/run", name),
                suspend=Right("patch", "jobs", name),
                backfill=Right("create", "backfills"),
                cancelBackfill=Right("delete", "backfills"),
            ),
        }

    def invocation(self, call: Call) -> Json:
        (namespace, job_name), name = call.key, call.path["run"]
        runs = [*map(objects.run, self._mirror.of_job("invocations", call.key))]
        key = Key(namespace, name)
        found = next((each for each in runs if each["name"] == name), None)
        if not (found := found or self._records.get((call.key, name), lambda: self._run(call))):
            raise not_found("invocation", key)
        job = self._mirror.find("jobs", call.key)
        return found | {
            "timeZone": job and job["spec"]["timeZone"],
            "retryBackoffSeconds": job and job["spec"]["retryBackoffSeconds"],
            "running": [each["name"] for each in runs if each["status"]["phase"] == "Running"],
            "forbidden": self._access.forbidden(
                namespace,
                cancel=Right("patch", "invocations", name),
                rerun=Right.to_call("create", "jobs/run", job_name),
                log=Right.to_call("get", "invocations/log", name),
            ),
        }

    def run(self, call: Call) -> Json:
        run, api = call.input(Run), self._cluster.api(call.key.namespace)
        return {"invocation": api.run(call.key.name, run.parameters, run.idempotency_key)}

    def rerun(self, call: Call) -> Json:
        key, api = call.input(Rerun).idempotency_key, self._cluster.api(call.key.namespace)
        return {"invocation": api.rerun(call.key.name, call.path["run"], key)}

    def cancel(self, call: Call) -> Json:
        self._cluster.api(call.key.namespace).cancel(call.key.name)
        return {}

    def suspend(self, call: Call) -> Json:
        api = self._cluster.api(call.key.namespace)
        api.set_suspend("jobs", call.key.name, call.input(Suspension).suspend)
        return {}

    def preview(self, call: Call) -> Json:
        wanted = call.input(Backfill).range_in(self._job(call.key))
        api = self._cluster.api(call.key.namespace)
        return backfill.preview(api, call.key.name, wanted).to_json()

    def backfill(self, call: Call) -> Json:
        form, job = call.input(Backfill), self._job(call.key)
        api = self._cluster.api(call.key.namespace)
        created = backfill.create(api, job, form.range_in(job), form.parameters)
        return {"name": created["metadata"]["name"]}

    def cancel_backfill(self, call: Call) -> Json:
        backfill.delete(self._cluster.api(call.key.namespace), call.key.name)
        return {}

    def _job(self, key: Key) -> Json:
        if not (job := self._mirror.find("jobs", key)):
            raise not_found("Job", key)
        return job

    def _history(self, job: Json, limit: int, span: timedelta | None) -> Json:
        live = self._mirror.of_job("invocations", key_of(job))
        history = self._histories.of(job, live, limit, span)
        return {
            "runs": objects.runs(history.records, live, is_whole=not history.problem),
            "hasMore": len(history.records) >= limit,
            "problem": history.problem,
        }

    def _run(self, call: Call) -> Json | None:
        """An invocation that the mirror lacks: it was pruned, or was created a moment ago."""
        api, name = self._cluster.api(call.key.namespace), call.path["run"]
        if record := api.record(call.key.name, name):
            return record.to_json()
        found = api.find("invocations", name)
        return objects.run(found) if found and found["spec"]["job"] == call.key.name else None
