"""The rules for each kind. Where the chart has an alert for the same thing, the times agree."""

import heapq
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property

from rota.cli.overview.model import Finding, State
from rota.cli.overview.subject import OPERATOR_PODS, Subject, counted, time_in
from rota.resources.reasons import Reason

UNSEEN = timedelta(minutes=1)
OVERDUE = timedelta(minutes=5)
AGEING = timedelta(minutes=10)
RECENT = timedelta(days=1)
SKIPS_IN_A_ROW = 3
_AWAITS_A_SLOT = (Reason.CONCURRENCY_CAP_FULL, Reason.REPLACING)
# Reasons to be Reconciling for hours. If a keyed run cannot start, its Invocation is late.
_KEYED_RUN_IS_WELL = (Reason.RUN_KEY_PENDING,)
_BACKFILL_IS_WELL = (Reason.PROGRESSING, Reason.WAITING_FOR_BACKFILL)


def app_service(it: Subject, now: datetime) -> Iterator[Finding]:
    yield from _readiness(it, now)


def job(it: Subject, runs: Sequence[Subject], now: datetime) -> Iterator[Finding]:
    name = it.key.name
    runs = [each for each in runs if not _is_backfills(each)]
    failure = it.condition("LastRunSucceeded", "False")
    if failure:
        yield it.quoting(State.FAILING, failure, it.plugin(f"logs job/{name} --failed"))
    for finding in _readiness(it, now, _KEYED_RUN_IS_WELL):
        if not (failure and finding.reason == Reason.RUN_KEY_FAILED):  # It is the same failure.
            yield finding
    if it.spec.get("suspend"):
        yield it.finding(State.SUSPENDED, Reason.SUSPENDED, "it does not fire by itself", None)
    else:
        yield from _overdue(it, now)
        yield from _skipping(it, runs)
    yield from _backlog(it, runs, now)


def invocations(runs: Sequence[Subject], of: Subject | None, now: datetime) -> Iterator[Finding]:
    """`runs` are all of one Job's, and `of` is that Job, if it was listed."""
    slots = _Slots(runs)
    for each in runs:
        yield from _invocation(each, of, slots, now)


def _invocation(
    it: Subject, of: Subject | None, slots: "_Slots", now: datetime
) -> Iterator[Finding]:
    phase, reason = it.status.get("phase"), it.status.get("reason", "")
    message = it.status.get("message", "")
    if phase is None and now - it.created_at > UNSEEN:
        yield _unseen(it, "the operator has not recorded it", it.created_at)
    elif phase in ("Queued", "Running") and _is_ignored(it, now):  # Only `cancel` can be edited.
        yield _unseen(it, "the operator has not acted on its cancel", it.edited_at)
    elif phase == "Running" and reason == Reason.OUT_OF_CONTACT:
        yield it.finding(State.STALLED, reason, message, None)
    elif _is_backfills(it):  # Its Backfill speaks for it, and it waits its turn by design.
        return
    # A Job speaks for the runs that wait for its slots, and for those that failed.
    elif phase == "Queued" and not (of and reason in _AWAITS_A_SLOT):
        if (due := _due_at(it, of, slots)) and now - due > OVERDUE:
            yield it.finding(State.LATE, reason, message or "it has not started", due)
    elif phase == "Failed" and not of:
        ended = time_in(it.status, "finishedAt")
        if ended and now - ended < RECENT:
            yield it.finding(State.FAILING, reason, message, ended)


def queue(it: Subject, now: datetime) -> Iterator[Finding]:
    name, status = it.key.name, it.status
    stats, capped = it.plugin(f"queue stats {name}"), bool(status.get("capped"))
    yield from _readiness(it, now)
    yield from _overdue(it, now)
    if dead := status.get("dead"):
        message, errors = counted(dead, "dead letter", capped), it.plugin(f"queue errors {name}")
        yield it.finding(State.FAILING, "DeadLetters", message, None, errors)
    for each in status.get("schedules") or ():
        if each.get("reason"):
            message = f"schedules[{each['name']}]: {each.get('message', '')}"
            yield it.finding(State.STALLED, each["reason"], message, None, stats)
    if (oldest := time_in(status, "oldestReadyTime")) and now - oldest > AGEING:
        ready = counted(status.get("ready", 0), "ready message", capped)
        held = f", held by {status['heldBy']}" if status.get("heldBy") else ""
        message = f"{ready}, {status.get('inFlight', 0)} in flight{held}"
        yield it.finding(State.PILING_UP, "Ageing", message, oldest, stats)
    if it.spec.get("suspend"):
        yield it.finding(State.SUSPENDED, Reason.SUSPENDED, "it delivers nothing", None, stats)


def backfill(it: Subject, now: datetime) -> Iterator[Finding]:
    phase = it.status.get("phase")
    if _is_deleted(it) or phase not in ("Succeeded", "Failed", "Cancelled"):
        yield from _readiness(it, now, _BACKFILL_IS_WELL)
    elif phase == "Failed":
        ended = time_in(it.status, "finishedAt") or it.created_at
        if now - ended < RECENT:
            reason, message = it.status.get("reason", "Failed"), it.status.get("message", "")
            yield it.finding(State.FAILING, reason, message, ended)


def notifier(it: Subject, now: datetime) -> Iterator[Finding]:
    yield from _stuck(it, now)
    # It is reported at once, since nothing else can tell anyone that messages do not arrive.
    unready = it.condition("Ready", "False")
    if unready and not (_is_deleted(it) or it.condition("Stalled")):
        yield it.quoting(State.FAILING, unready)


def _is_backfills(run: Subject) -> bool:
    return run.status.get("trigger") == "Backfill"


def _is_deleted(it: Subject) -> bool:
    return bool(it.metadata.get("deletionTimestamp"))


def _stuck(it: Subject, now: datetime) -> Iterator[Finding]:
    if deleted := time_in(it.metadata, "deletionTimestamp"):
        if now - deleted > OVERDUE:
            yield it.finding(State.STALLED, "Terminating", "a finalizer holds it", deleted)
        return
    if _is_ignored(it, now):
        yield _unseen(it, "the operator has not acted on its spec", it.edited_at)
    if stalled := it.condition("Stalled"):
        yield it.quoting(State.STALLED, stalled)


def _readiness(it: Subject, now: datetime, may_last: Sequence[Reason] = ()) -> Iterator[Finding]:
    yield from _stuck(it, now)
    if _is_deleted(it) or it.condition("Stalled"):
        return
    if (waits := it.condition("Reconciling")) and waits["reason"] not in may_last:
        finding = it.quoting(State.STALLED, waits)
        # A Queue that cannot be counted has no counts, which must not pass for an empty one.
        if it.kind == "Queue" or (finding.since and now - finding.since > OVERDUE):
            yield finding


def _is_ignored(it: Subject, now: datetime) -> bool:
    is_current = it.status.get("observedGeneration") == it.metadata["generation"]
    return not is_current and now - it.edited_at > UNSEEN


def _unseen(it: Subject, message: str, since: datetime) -> Finding:
    return it.finding(State.STALE, "Unobserved", message, since, OPERATOR_PODS)


def _overdue(it: Subject, now: datetime) -> Iterator[Finding]:
    if (tick := time_in(it.status, "nextScheduleTime")) and now - tick > OVERDUE:
        message = "a tick was neither run nor skipped; the operator may be down"
        yield it.finding(State.LATE, "Overdue", message, tick, OPERATOR_PODS)


def _skipping(it: Subject, runs: Sequence[Subject]) -> Iterator[Finding]:
    if it.status.get("lastResult") not in ("Skipped", "Cancelled"):
        return
    ended = (each.status for each in runs if each.status.get("finishedAt"))
    # Rota writes every time in UTC, in one form, so they sort as text.
    if not (latest := heapq.nlargest(SKIPS_IN_A_ROW, ended, key=lambda each: each["finishedAt"])):
        return
    last, history = latest[0], it.plugin(f"history {it.key.name}")
    has_ticked_since = it.status.get("lastScheduleTime", "") > last.get("scheduledFor", "")
    # A Job whose every run is replaced never fails, and never finishes either.
    lost = [e for e in latest if e["phase"] == "Skipped" or e.get("reason") == Reason.REPLACED]
    if len(lost) == SKIPS_IN_A_ROW:
        reason = Reason.SKIPPED if last["phase"] == "Skipped" else Reason.REPLACED
        message = f"its last {SKIPS_IN_A_ROW} invocations were skipped or replaced"
        yield it.finding(State.LATE, reason, message, time_in(latest[-1], "finishedAt"), history)
    elif last.get("reason") == Reason.MISSED and not has_ticked_since:
        message, since = last.get("message", ""), time_in(last, "finishedAt")
        yield it.finding(State.LATE, Reason.MISSED, message, since, history)


def _backlog(it: Subject, runs: Sequence[Subject], now: datetime) -> Iterator[Finding]:
    waiting = [
        each.wanted_at
        for each in runs
        if each.status.get("phase") == "Queued" and each.status.get("reason") in _AWAITS_A_SLOT
    ]
    if waiting and now - min(waiting) > AGEING:
        message = f"{counted(len(waiting), 'invocation')} waiting for a slot"
        reason, history = Reason.CONCURRENCY_CAP_FULL, it.plugin(f"history {it.key.name}")
        yield it.finding(State.PILING_UP, reason, message, min(waiting), history)


def _due_at(it: Subject, of: Subject | None, slots: "_Slots") -> datetime | None:
    """When a Queued invocation should have started its next attempt. None if that is unknown."""
    if not (attempts := it.status.get("attempts")):
        has_a_slot = of and "scheduledFor" in it.status  # Only a recorded run has that field.
        return slots.given_by(it) if has_a_slot else it.wanted_at
    if not (of and (ended := time_in(attempts[-1], "finishedAt"))):
        return None
    return ended + timedelta(seconds=of.spec.get("retryBackoffSeconds", 0))


class _Slots:
    """When each of a Job's runs was given its slot, at the latest."""

    def __init__(self, runs: Sequence[Subject]) -> None:
        self._runs = runs

    def given_by(self, run: Subject) -> datetime:
        """No field says when, but it was at once or at the end of an older run."""
        return self._by_wanted_at[run.wanted_at]

    @cached_property
    def _by_wanted_at(self) -> dict[datetime, datetime]:
        given, latest = {}, datetime.min.replace(tzinfo=UTC)
        for each in sorted(self._runs, key=lambda it: it.wanted_at):
            wanted = each.wanted_at
            latest = given[wanted] = max(
                latest, wanted, time_in(each.status, "finishedAt") or wanted
            )
        return given
