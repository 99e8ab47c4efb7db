"""Reconciles an app service into a Deployment, and tells the ledger what came of it.

Each pass reads what it needs from the API server, so no cache can mislead it about a pod.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import UTC, datetime

from pydantic import ValidationError

from rota.controller.appservices import access, hosts, template
from rota.controller.appservices.deployer import Deployer
from rota.controller.appservices.follow import FollowError, claims_of, follow
from rota.controller.appservices.roster import Roster
from rota.controller.cache import invalid
from rota.controller.status import update_status
from rota.controller.workqueue import WorkQueue
from rota.kube import apis, data
from rota.kube.client import Kube, RefusedError
from rota.ledger.operator import OperatorLedger
from rota.ledger.records import AppServiceRows, Declaration
from rota.resources.appservice import AppService, AppServiceSpec, AppServiceStatus
from rota.resources.base import Json, Key, key_of
from rota.resources.conditions import StalledError, Verdict
from rota.resources.container import Inheritable
from rota.resources.job import DEFAULT_APP_SERVICE, Job, JobSpec

RECHECK_SECONDS = 5
AGENT_SECONDS = 0.5


class AppServiceReconciler:
    def __init__(
        self,
        ledger: OperatorLedger,
        kube: Kube,
        agents: Key,
        image: Json,
        jobs_of: Callable[[Key], list[Job]],
        reconciled: Callable[[Key], None],
    ) -> None:
        self._ledger = ledger
        self._kube = kube
        self._agents = agents
        self._deployer = Deployer(kube, image)
        self._roster = Roster(ledger, kube)
        self._jobs_of = jobs_of
        self._reconciled = reconciled
        self.queue = WorkQueue("AppService", self._reconcile)
        self._followed: dict[Key, tuple[str, Key]] = {}

    def workload_seen(self, kind: str, body: Json) -> None:
        if template.APP_SERVICE_LABEL in body["metadata"].get("labels", {}):
            self.queue.add(template.app_service_of(body))
        workload = (kind, key_of(body))
        for key, followed in self._followed.items():
            if followed == workload:
                self.queue.add(key)

    async def in_cluster(self) -> dict[Key, set[str]]:
        """Each app service that has objects, with their versions."""
        versions = defaultdict(set)
        async for body in self._kube.each_cached(apis.APP_SERVICES, metadata_only=True):
            versions[key_of(body)].add(body["metadata"]["resourceVersion"])
        for api in (apis.DEPLOYMENTS, apis.PODS, apis.ROLES):
            async for body in self._kube.each_cached(
                api, labels=template.APP_SERVICE_LABEL, metadata_only=True
            ):
                versions[template.app_service_of(body)].add(body["metadata"]["resourceVersion"])
        return dict(versions)

    async def _reconcile(self, key: Key) -> float | None:
        # Read first: a host that is in these rows and not in the listing after them has gone.
        rows = await self._ledger.app_service(key)
        body = await self._kube.get(apis.APP_SERVICES, key)
        jobs = self._jobs_of(key)
        # Invocations that have frozen an older spec count too.
        users = [*(job.spec for job in jobs), *rows.active_specs]

        resource = None
        try:
            resource = AppService.model_validate(body) if body else None
            declared, serving = await self._host(key, resource, rows, bool(users))
        except (StalledError, ValidationError) as error:
            # Nothing new starts, since it would run with settings that nobody is asking for.
            verdict = error.verdict if isinstance(error, StalledError) else invalid(error)
            declared, serving = Declaration(verdict=verdict), 0
            await self._roster.update(key, rows.hosts, None)
        declared = await self._grant_access(key, declared, users)

        if (body or users) and declared != rows.declared:
            await self._ledger.declare_app_service(key, declared)
        elif not (body or users) and rows.declared:
            await self._ledger.remove_app_service(key)
        self._reconciled(key)
        if resource:
            status = AppServiceStatus(
                conditions=declared.verdict.conditions(datetime.now(UTC)),
                ready_replicas=serving,
                jobs=len(jobs),
                image=declared.defaults.image,
            )
            if not await update_status(self._kube, resource, status):
                # Not OutOfDateError: a failed pass would hold up this app service's runs.
                return RECHECK_SECONDS

        # No event tells of an agent, a Secret or the end of the last run.
        if declared.verdict.reason == "NoAgent" and declared != rows.declared:
            return AGENT_SECONDS
        unheard = declared.missing or declared.verdict.reason in ("Progressing", "NoAgent")
        return RECHECK_SECONDS if unheard or (users and not jobs) else None

    async def _host(
        self, key: Key, resource: AppService | None, rows: AppServiceRows, used: bool
    ) -> tuple[Declaration, int]:
        """Also returns how many pods take runs."""
        spec = await self._resolve(key, resource, used)
        pod = template.pod_template(key, spec)
        deployment = await self._deployer.deploy(key, pod, spec.replicas, resource)
        pods, recorded = await self._roster.update(key, rows.hosts, deployment)

        revision = template.revision_of(pod)
        current = [host for host in recorded if host.revision == revision]
        staying = [
            each
            for each in pods
            if template.revision_of(each) == revision
            and "deletionTimestamp" not in each["metadata"]
        ]
        declared = Declaration(
            revision=revision,
            defaults=Inheritable(
                **{name: getattr(spec, name) for name in Inheritable.model_fields}
            ),
            verdict=hosts.judge(deployment, staying, current),
        )
        return declared, sum(host.accepting and not host.problem for host in current)

    async def _resolve(self, key: Key, resource: AppService | None, used: bool) -> AppServiceSpec:
        self._followed.pop(key, None)
        if resource is None:
            if key.name == DEFAULT_APP_SERVICE and used:
                return AppServiceSpec()
            await self._deployer.remove(key)
            raise StalledError(
                "AppServiceNotFound", "it does not exist; create it, or name another"
            )
        if (source := resource.spec.from_) is None:
            return resource.spec

        where = Key(key.namespace, source.name)
        self._followed[key] = (source.kind, where)
        api = apis.DEPLOYMENTS if source.kind == "Deployment" else apis.STATEFUL_SETS
        if (workload := await self._kube.get(api, where)) is None:
            raise StalledError(
                "WorkloadNotFound", f'from: {source.kind} "{source.name}" does not exist; create it'
            )
        modes: dict[str, Collection[str]] = {}
        for name in claims_of(workload):
            if claim := await self._kube.get(apis.CLAIMS, Key(key.namespace, name)):
                modes[name] = claim["spec"]["accessModes"]
        try:
            return follow(resource.spec, workload, modes)
        except FollowError as error:
            raise StalledError("InvalidSpec", str(error)) from None

    async def _grant_access(
        self, key: Key, declared: Declaration, users: list[JobSpec]
    ) -> Declaration:
        """Adds to the declaration whatever stands between its runs and their Secrets."""
        readers = [declared.defaults, *(s for each in users for s in each.steps)] if users else []
        references = sorted({each for reader in readers for each in reader.references()}, key=str)
        try:
            await access.grant(self._kube, key, self._agents, references)
        except RefusedError as error:
            why = f"the agents cannot be given its Secrets and ConfigMaps: {error}"
            return declared.model_copy(update={"verdict": Verdict("Stalled", "RoleForbidden", why)})
        found = await data.read(self._kube, key.namespace, references)
        return declared.model_copy(update={"missing": data.missing(references, found)})
