"""Takes Invocation objects into the ledger: on-demand runs, cancels, deletions and restores."""

from collections import defaultdict
from datetime import UTC, datetime
from uuid import UUID

from rota.controller.jobs.reconciler import JobReconciler
from rota.controller.workqueue import WorkQueue
from rota.kube import apis
from rota.kube.client import Kube
from rota.ledger.operator import OperatorLedger
from rota.ledger.records import Sighting
from rota.resources.base import Json, Key, is_observed, key_of
from rota.resources.conditions import Verdict
from rota.resources.invocation import (
    JOB_LABEL,
    RECORD_ANNOTATION,
    RUN_KEY_ANNOTATION,
    Invocation,
    InvocationStatus,
)
from rota.resources.job import Job


def sighting_of(invocation: Invocation, job: Job | None) -> Sighting:
    metadata, spec = invocation.metadata, invocation.spec
    refusal = job.spec.undeclared(spec.parameters) if job else None
    return Sighting(
        **metadata.key._asdict(),
        uid=metadata.uid,
        generation=metadata.generation,
        job=spec.job,
        parameters={} if refusal else spec.parameters,
        cancel=bool(spec.cancel or metadata.deletion_timestamp),
        prunable=any(
            owner.get("controller") and owner["kind"] == "Job"
            for owner in metadata.owner_references
        ),
        run_key=metadata.annotations.get(RUN_KEY_ANNOTATION),
        record=_record_of(invocation),
        refusal=refusal and f"spec.parameters: {refusal}",
        status=invocation.status.to_json(),
    )


def _record_of(invocation: Invocation) -> str | None:
    """None for a copy under another name, which is a new run."""
    name, _, record = invocation.metadata.annotations.get(RECORD_ANNOTATION, "").partition("/")
    try:
        return str(UUID(record)) if name == invocation.metadata.name else None
    except ValueError:
        return None


def is_echo(body: Json) -> bool:
    """Whether the object shows only what the ledger already knows."""
    recorded = RECORD_ANNOTATION in body["metadata"].get("annotations", {})
    return recorded and "revision" in body["status"] and is_observed(body)


class InvocationReconciler:
    def __init__(self, ledger: OperatorLedger, kube: Kube, jobs: JobReconciler) -> None:
        self._ledger = ledger
        self._kube = kube
        self._jobs = jobs
        self.queue = WorkQueue("Invocation", self._reconcile, workers=8)
        self._news: dict[Key, Json] = {}
        self._deleted: dict[Key, set[str]] = defaultdict(set)
        self._waiting_for: dict[Key, set[Key]] = defaultdict(set)

    def seen(self, body: Json, deleted: bool) -> None:
        key = key_of(body)
        if deleted:
            self._news.pop(key, None)
            self._deleted[key].add(body["metadata"]["uid"])
            self.queue.add(key)
        elif key in self._news or not is_echo(body):
            self._news[key] = body
            self.queue.add(key)
        if "revision" in body["status"]:
            self._jobs.hint(Key(key.namespace, body["spec"]["job"]))

    def job_declared(self, job: Key) -> None:
        for key in self._waiting_for.pop(job, ()):
            self.queue.add(key)

    async def _reconcile(self, key: Key) -> None:
        # Deletions come first: they are what frees a name for a new run.
        while uids := self._deleted.get(key):
            uid = next(iter(uids))
            await self._ledger.remove_object(key, uid, seen=True)
            uids.discard(uid)
        self._deleted.pop(key, None)
        if body := self._news.pop(key, None) or await self._kube.get(apis.INVOCATIONS, key):
            invocation = Invocation.model_validate(body)
            self._waiting_for[invocation.job].add(key)  # before the Job is looked for
            if invocation.spec.cancel:  # nothing may hold that up
                job = self._jobs.get(invocation.job)
            else:
                if _record_of(invocation) is None:
                    await self._jobs.catch_up(invocation.job)
                job = await self._jobs.current(invocation.job)
            if record := await self.observe(invocation, job):
                self._stop_waiting(invocation)
                await self._mark(invocation, record)
            else:
                await self._show_waiting(invocation, job)

    async def observe(self, invocation: Invocation, job: Job | None) -> str | None:
        return await self._ledger.observe(sighting_of(invocation, job))

    def _stop_waiting(self, invocation: Invocation) -> None:
        self._waiting_for[invocation.job].discard(invocation.key)
        if not self._waiting_for[invocation.job]:
            del self._waiting_for[invocation.job]

    async def _mark(self, invocation: Invocation, record: str) -> None:
        if _record_of(invocation) != record or JOB_LABEL not in invocation.metadata.labels:
            metadata = {
                "uid": invocation.metadata.uid,
                "labels": {JOB_LABEL: invocation.spec.job},
                "annotations": {RECORD_ANNOTATION: f"{invocation.metadata.name}/{record}"},
            }
            await self._kube.merge_if_there(apis.INVOCATIONS, invocation.key, metadata)

    async def _show_waiting(self, invocation: Invocation, job: Job | None) -> None:
        name = invocation.spec.job
        if job is None:
            verdict = Verdict("Reconciling", "JobNotFound", f"waiting for Job {name} to be created")
        else:
            verdict = Verdict("Reconciling", "JobStalled", f"Job {name} cannot run; see its status")
        if invocation.status.reason != verdict.reason:
            status = InvocationStatus(
                observed_generation=invocation.metadata.generation,
                conditions=verdict.conditions(datetime.now(UTC)),
                phase="Queued",
                reason=verdict.reason,
                message=verdict.message,
                trigger="Manual",
            )
            await self._kube.write_status(
                apis.INVOCATIONS, invocation.key, status.to_json(), uid=invocation.metadata.uid
            )
