"""Decides what a Job's status says. Pure, and from the ledger alone, so that replicas agree."""

from collections.abc import Container, Sequence
from datetime import datetime

from rota.controller.jobs.declaration import key_digest, schedule_of
from rota.cron import ScheduleError
from rota.kube.data import describe
from rota.ledger.records import Declaration, Ending, JobRow, WantedImage
from rota.resources.base import Key
from rota.resources.conditions import Verdict
from rota.resources.job import Job, JobStatus


def status_of(job: Job, row: JobRow, verdict: Verdict, now: datetime) -> JobStatus:
    conditions = verdict.conditions(now)
    if run := row.last_run:
        last_run = Verdict("Ready", run.reason, summary(run))
        conditions.append(last_run.condition("LastRunSucceeded", run.phase == "Succeeded", now))
    return JobStatus(
        conditions=conditions,
        next_schedule_time=row.next_tick,
        last_schedule_time=row.last_tick or job.status.last_schedule_time,
        last_fire_time=row.last_fired_at,
        last_invocation=row.last_end.name if row.last_end else None,
        last_result=row.last_end.phase if row.last_end else None,
        last_success_time=row.last_success_at,
        active=row.active,
    )


def summary(ending: Ending) -> str:
    return f"{ending.name}: {ending.message or ending.phase}"


def judge(
    job: Job,
    row: JobRow,
    app: Declaration | None,
    images: Sequence[WantedImage],
    limit: int,
    queues: Container[Key] = (),
) -> Verdict:
    """The first thing that stands in the way of a run, if anything does."""
    if not row.runnable:
        return Verdict(
            "Stalled",
            "TooManyJobs",
            f'appService: "{job.spec.app_service}" already has its limit of {limit} Jobs;'
            " move this one to another AppService",
        )
    if isinstance(error := schedule_of(job), ScheduleError):
        reason = "InvalidSchedule" if error.field == "schedule" else "InvalidTimeZone"
        return Verdict("Stalled", reason, f"{error.field}: {error}")
    if app is None:
        return Verdict("Reconciling", "Progressing", "its app service is being set up")
    return (
        _obstacle(job, app, images)
        or _missing_queue(job, queues)
        or _keyed_run(job, row)
        or _ready(job)
    )


def _obstacle(job: Job, app: Declaration, images: Sequence[WantedImage]) -> Verdict | None:
    hosting = Verdict(
        app.verdict.state,
        app.verdict.reason,
        f'appService "{job.spec.app_service}": {app.verdict.message}',
    )
    if hosting.state == "Stalled":
        return hosting
    steps = job.spec.steps
    if not all(step.image or app.defaults.image for step in steps):
        return Verdict("Stalled", "NoImage", "image: set it here or on the AppService")
    needed = {each for step in (app.defaults, *steps) for each in step.references()}
    if absent := next((each for each in app.missing if each in needed), None):
        return Verdict("Stalled", f"{absent.kind}NotFound", describe(absent))
    if hosting.state == "Reconciling":
        return hosting

    for step in steps:
        image = step.image or app.defaults.image
        policy = step.pull_policy() or app.defaults.pull_policy()
        copies = [each for each in images if (each.image, each.policy) == (image, policy)]
        if any(each.pulled for each in copies):
            continue
        if error := next((each.error for each in copies if each.error), None):
            return Verdict("Stalled", "ImagePullFailed", f"image: {error}")
        return Verdict("Reconciling", "PullingImage", f"the kubelet is pulling {image}")
    return None


def _missing_queue(job: Job, queues: Container[Key]) -> Verdict | None:
    trigger = job.spec.queue_trigger
    if trigger and Key(job.key.namespace, trigger.queue) not in queues:
        message = f'queueTrigger: Queue "{trigger.queue}" does not exist; create it'
        return Verdict("Stalled", "QueueNotFound", message)
    return None


def _keyed_run(job: Job, row: JobRow) -> Verdict | None:
    digest = key_digest(job)
    if digest is None or digest in row.succeeded_keys:
        return None
    run = row.key_run if row.fired_key == digest else None
    if row.fired_key != digest or (run and run.finished_at is None):
        return Verdict("Reconciling", "RunKeyPending", "runKey: its run has not finished")
    failure = summary(run) if run else "its run failed"
    mend = "change the key, or run the Job again"
    return Verdict("Stalled", "RunKeyFailed", f"runKey: {failure}; {mend}")


def _ready(job: Job) -> Verdict:
    if job.spec.suspend:
        return Verdict("Ready", "Suspended")
    return Verdict("Ready", "Scheduled" if job.spec.schedule else "OnDemand")
