"""Decides what the ledger should hold for a Job. Pure."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from rota.cron import ScheduleError
from rota.ledger.records import JobRow
from rota.resources.base import GROUP
from rota.resources.job import Job
from rota.schedule import Schedule

# The digests of the run keys that have succeeded. It outlasts the ledger, and backups keep it.
SUCCEEDED_KEYS_ANNOTATION = f"{GROUP}/succeeded-run-keys"
REMEMBERED_KEYS = 200


class Change(NamedTuple):
    runnable: bool
    schedule: Schedule | None
    first_tick: datetime | None = None
    not_before: datetime | None = None


def within_limit(jobs: Iterable[Job], rows: Mapping[str, JobRow], limit: int) -> set[str]:
    """The oldest Jobs of one app service. A newcomer never displaces one that has its place."""

    def seniority(job: Job) -> tuple[bool, datetime, int, str]:
        name = job.metadata.name
        row = rows.get(name)
        placed = bool(row and row.runnable and row.app_service == job.spec.app_service)
        return not placed, job.metadata.creation_timestamp, len(name), name

    return {job.metadata.name for job in sorted(jobs, key=seniority)[:limit]}


def schedule_of(job: Job) -> Schedule | ScheduleError | None:
    """The zone of a Job with no schedule is checked too, so that a typo shows when it is made."""
    try:
        parsed = Schedule.parse(job.spec.schedule or "@daily", job.spec.time_zone, str(job.key))
    except ScheduleError as error:
        return error
    return parsed if job.spec.schedule else None


def change_for(job: Job, row: JobRow | None, runnable: bool, now: datetime) -> Change | None:
    """None if the ledger is up to date."""
    schedule = schedule_of(job)
    if not isinstance(schedule, Schedule) or job.spec.suspend or not runnable:
        schedule = None
    metadata = job.metadata
    known_ticks = (job.status.last_schedule_time, row.last_tick if row else None)
    fired = max(filter(None, known_ticks), default=None)
    behind = bool(row and row.next_tick and fired and row.next_tick <= fired)
    wanted = (metadata.uid, metadata.generation, runnable, False)
    if row and (row.uid, row.generation, row.runnable, row.missing) == wanted and not behind:
        return None
    if schedule is None:
        return Change(runnable, None)

    not_before = schedule.next_after(fired) if fired else None
    # Creating, editing and resuming never fire for the past. Only a ledger that has lost the Job
    # carries on from the tick that its status was waiting for.
    lost = row is None and job.status.observed_generation == metadata.generation
    first_tick = (lost and job.status.next_schedule_time) or schedule.next_after(now)
    return Change(runnable, schedule, max(first_tick, not_before or first_tick), not_before)


def key_digest(job: Job) -> str | None:
    key = job.spec.run_key
    return hashlib.sha256(key.encode()).hexdigest()[:16] if key else None


def remembered_keys(job: Job) -> list[str]:
    listed = job.metadata.annotations.get(SUCCEEDED_KEYS_ANNOTATION, "")
    return [digest for digest in listed.split(",") if digest.isalnum()]
