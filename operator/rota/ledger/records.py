"""The rows that pass between the ledger and the programs."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from rota.resources.base import Json, Key
from rota.resources.conditions import Verdict
from rota.resources.container import Inheritable, PullPolicy, Reference
from rota.resources.invocation import Phase, Trigger
from rota.resources.job import JobSpec


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Named(Record):
    namespace: str
    name: str

    @property
    def key(self) -> Key:
        return Key(self.namespace, self.name)


class Limits(Record):
    lease: timedelta = timedelta(seconds=60)
    start_within: timedelta = timedelta(minutes=15)
    retention: timedelta = timedelta(days=30)
    log_bytes: int = 16 << 20
    log_budget_bytes: int = 1 << 30
    scratch_bytes: int = 10 << 30


class DueSchedule(Record):
    """Stands for every Job that has this schedule and is waiting for this tick."""

    cron: str
    zone: str
    tick: datetime
    catch_up_seconds: int
    now: datetime


class Firing(DueSchedule):
    run: datetime | None
    missed: int
    last_missed: datetime | None
    next_tick: datetime


class Ending(Record):
    name: str
    phase: Phase
    reason: str
    message: str
    scheduled_for: datetime
    started_at: datetime | None
    finished_at: datetime | None


class JobFigures(Named):
    next_tick: datetime | None
    last_success_at: datetime | None
    last_run: Ending | None
    consecutive_failures: int
    consecutive_skips: int


class JobRow(JobFigures):
    uid: str
    generation: int
    app_service: str
    runnable: bool
    missing: bool
    cron: str | None
    zone: str | None
    active: int
    last_tick: datetime | None
    last_fired_at: datetime | None
    last_end: Ending | None
    fired_key: str | None
    key_run: Ending | None
    succeeded_keys: list[str]


class Sighting(Named):
    """An Invocation object, as found in the cluster."""

    uid: str
    generation: int
    job: str
    parameters: dict[str, str] = {}
    cancel: bool = False
    prunable: bool = False
    run_key: str | None = None
    record: str | None = None
    refusal: str | None = None
    status: Json = {}


class LinkedObject(NamedTuple):
    """Not a Record, at a quarter of the size: the comparison holds one for every Invocation."""

    namespace: str
    name: str
    uid: str
    generation: int
    finished: bool


class AttemptState(Record):
    number: int
    node: str
    started_at: datetime
    finished_at: datetime | None
    reason: str | None
    exit_code: int | None
    log_end: int
    log_tail: str | None


class InvocationState(Named):
    id: str
    job: str
    job_uid: str | None
    uid: str | None
    generation: int
    revision: int
    trigger: Trigger
    run_key: str | None
    parameters: dict[str, str]
    phase: Phase
    reason: str
    message: str
    scheduled_for: datetime
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    attempts: list[AttemptState]


class Scratch(Record):
    """A mount of an `emptyDir` that each attempt gets afresh."""

    mount_path: str
    volume: str
    sub_path: str = ""
    in_memory: bool = False
    size: int | None = None


class HostPod(Record):
    """What an agent needs to know of a host pod, taken from the pod as it was admitted."""

    container_id: str
    fields: dict[str, str]
    """The values of the downward API's field paths."""
    requests: dict[str, str] = {}
    variables: list[str] = []
    """The variables that admission has added to its container."""
    run_as_user: int | None = None
    run_as_group: int | None = None
    run_as_non_root: bool = False
    groups: list[int] = []
    image_groups: bool = True
    scratch: list[Scratch] = []
    scratch_limit: int | None = None
    sub_paths: dict[str, str] = {}
    """Mounts of a part of a Secret or the like, each with its path in the pod's volumes."""


class HostRow(Record):
    uid: str
    node: str
    revision: str
    accepting: bool
    pod: HostPod
    problem: str | None = None
    seen: bool = False


class NodeHost(Record):
    uid: str
    namespace: str
    pod: HostPod
    problem: str | None
    image_ids: list[str]


class Declaration(Record):
    """An app service, as Jobs and agents need it."""

    revision: str | None = None
    defaults: Inheritable = Inheritable()
    verdict: Verdict
    missing: list[Reference] = []


class AppServiceRows(Record):
    declared: Declaration | None
    hosts: list[HostRow]
    active_specs: list[JobSpec]


class WantedImage(Record):
    host: str
    node: str
    image: str
    policy: PullPolicy
    due: bool
    pulled: bool
    error: str | None
    now: datetime


class Claim(Named):
    """All that an agent needs to run one attempt."""

    id: str
    number: int
    job: str
    scheduled_for: datetime
    spec: JobSpec
    parameters: dict[str, str]
    defaults: Inheritable
    host: str
    pod: HostPod
    image_ids: list[str]
    log_limit: int
    scratch_limit: int


StopReason = Literal["Cancelled", "PodLost"]


class OpenAttempt(Record):
    id: str
    number: int
    started: bool
    boot_id: str | None
    stop: StopReason | None


class SilentAttempt(Record):
    """One whose lease has lapsed."""

    id: str
    number: int
    node: str
    boot_id: str | None
    overdue: bool


class Outcome(Record):
    reason: str
    message: str
    exit_code: int | None = None
