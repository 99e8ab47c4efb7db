"""Watch events are only hints. Here a second copy of the operator's parts gets none at all."""

import asyncio

import pytest
from kubernetes.aio import client, config

from rota.controller.cache import Cache
from rota.controller.invocations import InvocationReconciler
from rota.controller.jobs.reconciler import JobReconciler
from rota.controller.workqueue import WorkQueue
from rota.kube import apis
from rota.kube.client import Kube
from rota.loops import UnavailableError
from rota.resources.base import Key
from rota.resources.job import Job
from tests.cluster.faults import down
from tests.cluster.harness import setting
from tests.postgres.ledger.harness import Ledger
from tests.postgres.server import Server, free_port


@pytest.fixture
async def kube():
    configuration = client.Configuration()
    await config.load_kube_config(setting("KUBECONFIG"), client_configuration=configuration)
    async with client.ApiClient(configuration) as api:
        yield Kube(api, "tests")


@pytest.fixture
async def ledger():
    with Server() as server:
        async with Ledger(server.url()) as own:
            await own.furnished()
            yield own


def ignore(*_):
    pass


async def test_a_reload_finds_what_was_created_edited_and_deleted(ns, kube):
    cache = Cache(kube, apis.JOBS, Job, ignore)
    for name in ("kept", "edited", "deleted"):
        await cache.put(ns.job(name, appService="absent"))
    ns.job("created", appService="absent")
    ns.job("edited", appService="absent", maxRetries=2)
    ns.delete("Job", "deleted")

    def retries():
        mine = (job for key, job in cache.items.items() if key.namespace == ns.name)
        return {job.key.name: job.spec.max_retries for job in mine}

    async with asyncio.timeout(120):
        while retries() != {"kept": 0, "edited": 2, "created": 0}:
            await cache.reload(exact=False)


async def test_a_job_that_the_cached_listing_lacks_is_kept_if_it_exists(ns, kube):
    cache = Cache(kube, apis.JOBS, Job, ignore)
    await cache.put(ns.job("new", appService="absent"))
    listing = kube.each_cached
    # The server's cache cannot be made to lag, so a selector leaves the Job out in its place.
    kube.each_cached = lambda api: listing(api, labels="nothing=matches")
    await cache.reload(exact=False)
    assert list(cache.items) == [Key(ns.name, "new")]


async def test_a_listing_that_gets_no_answer_is_an_outage(kube):
    kube.server = f"https://127.0.0.1:{free_port()}"
    with pytest.raises(UnavailableError, match="did not answer"):
        await Cache(kube, apis.JOBS, Job, ignore).reload(exact=False)


@pytest.fixture
async def deaf(ns, kube, ledger):
    """Reconcilers that know of the Job `task`. Returns a way to tell them of a run of it."""
    reconciled = asyncio.Queue()
    app_services = WorkQueue("AppService", reconciled.put)
    jobs = JobReconciler(ledger.operator, kube, 20, app_services, (), ignore, ignore)
    invocations = InvocationReconciler(ledger.operator, kube, jobs)
    working = [asyncio.create_task(each.run()) for each in (app_services, invocations.queue)]
    await jobs.seen(ns.job("task", appService="hosts"), deleted=False)
    await jobs.current(Key(ns.name, "task"))
    await reconciled.get()

    async def run():
        """Returns how often the app service was reconciled before the run was recorded."""
        invocations.seen(ns.put("Invocation", "run", spec={"job": "task"}), deleted=False)
        assert await invocations.queue.flush(Key(ns.name, "run"))
        return reconciled.qsize()

    yield run
    for task in working:
        task.cancel()


async def test_a_run_takes_the_edit_that_was_applied_just_before_it(ns, ledger, deaf):
    ns.job("task", appService="hosts", maxRetries=2)
    await deaf()
    assert ledger.value("SELECT spec -> 'maxRetries' FROM rota.invocations") == 2


@pytest.mark.disruptive
async def test_a_run_waits_for_an_app_service_that_was_applied_just_before_it(ns, deaf):
    with down("operator"):  # the real one would see to it first
        ns.app_service("hosts", replicas=0)
        assert await deaf() == 1
