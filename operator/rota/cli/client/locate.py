"""Finds the invocation that a user means by the name of a Job, or by its own."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from rota.cli.arguments.target import Target
from rota.cli.client import missing
from rota.cli.client.api import Api
from rota.cli.client.record import Record, failure_to_show, latest_with_log
from rota.cli.client.transport import ApiError, NotFoundError
from rota.cli.output.terminal import Failure

_RECENT = 20
_NOT_FOUND_OR_FORBIDDEN = (403, 404)


class Located(NamedTuple):
    name: str
    job: str | None = None
    """None, as `record` is, if the Invocation object has been pruned."""
    record: Record | None = None
    other_failure: str | None = None
    """A recent invocation of the same Job that failed, which the user may have meant."""


def locate(api: Api, target: Target, *, failed: bool, follow: bool) -> Located:
    """The invocation whose log to show. A bare name is tried as a Job's, then an invocation's."""
    if target.kind == "invocation":
        if failed:
            raise Failure("--failed picks among a Job's invocations, so give it a Job")
        if found := _invocation(api, target.name):
            return found
        raise missing.failure(api, target.name, "invocation")
    if failed or target.kind == "job":
        with missing.explained(api, target.name, "job"):
            return _of_job(api, target.name, failed, follow)
    try:
        return _of_job(api, target.name, failed, follow)
    except ApiError as error:
        if error.status not in _NOT_FOUND_OR_FORBIDDEN:
            raise
        if found := _invocation(api, target.name):
            return found
        if isinstance(error, NotFoundError):
            raise missing.failure(api, target.name, "job", "invocation") from None
        raise


def job_of(api: Api, invocation: str) -> str:
    """The name of an invocation's Job, even after its object has been pruned."""
    if not (found := _invocation(api, invocation)):
        raise missing.failure(api, invocation, "invocation")
    if found.job:
        return found.job
    for job in _possible_jobs(api, invocation):
        try:
            if api.record(job, invocation):
                return job
        except ApiError as error:
            if error.status not in _NOT_FOUND_OR_FORBIDDEN:
                raise
    raise Failure(
        f"{invocation} is in the history of no Job that you may read in namespace {api.namespace};"
        f" `kubectl rota history -n {api.namespace}` lists those that are"
    )


def _possible_jobs(api: Api, invocation: str) -> Iterator[str]:
    """The likeliest first: Rota names an invocation JOB-SUFFIX, but a person may name it freely."""
    prefix = invocation
    while prefix := prefix.rpartition("-")[0]:
        yield prefix
    yield from api.names("jobs")


def _of_job(api: Api, job: str, failed: bool, follow: bool) -> Located:
    older = api.history(job)
    recent = list(islice(older, _RECENT))
    is_idle = all(each.has_ended for each in recent)
    if not failed and is_idle and (follow or not recent) and (held := _next_held(api, job)):
        return Located(held.name, job, held)
    if not recent:
        raise Failure(
            f"the Job {job} has no runs on record, so it has no log;"
            f" `kubectl rota run {job} -n {api.namespace}` starts one"
        )
    if failed:
        if not (record := failure_to_show(chain(recent, older))):
            raise Failure(
                f"the Job {job} has no failure on record; leave out --failed for its latest run"
            )
        return Located(record.name, job, record)
    record = latest_with_log(chain(recent, older), follow) or recent[0]
    failure = failure_to_show(recent)
    # A backfill's failure is not named, as `--failed` may prefer an older one of the Job's own.
    if failure is None or failure is record or failure.status.trigger == "Backfill":
        return Located(record.name, job, record)
    return Located(record.name, job, record, failure.name)


def _next_held(api: Api, job: str) -> Record | None:
    """The Job's held invocation that is due first. History does not list those."""
    objects = api.objects("invocations")
    try:
        own = [Record.of_object(each) for each in objects if each["spec"]["job"] == job]
    except ApiError as error:
        if error.status not in _NOT_FOUND_OR_FORBIDDEN:
            raise
        return None
    due = {each.held_until: each for each in own if each.held_until}
    return due[min(due)] if due else None


def _invocation(api: Api, name: str) -> Located | None:
    try:
        if found := api.find("invocations", name):
            job = found["spec"]["job"]
            return Located(name, job, api.record(job, name) or Record.of_object(found))
    except ApiError as error:
        if error.status not in _NOT_FOUND_OR_FORBIDDEN:
            raise
    return None if api.ledger_lacks(name) else Located(name)
