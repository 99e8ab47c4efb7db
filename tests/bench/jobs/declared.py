"""The operator with many Jobs declared.

Two nodes cannot hold 500 host pods, so the app services have none, and the Jobs show as Stalled.
"""

import math
import os
import re
import time
from contextlib import suppress

from rota.controller.services.comparison import PERIOD_SECONDS
from rota.controller.services.pace import OBJECTS_PER_PASS
from rota.resources.crd import KINDS
from tests.bench.jobs import crowd
from tests.bench.jobs.measure import compare, namespace, show, usage
from tests.cluster.harness import ApiError, eventually, send
from tests.cluster.system import SYSTEM, await_healthy, ledger, pods

COUNTS = [int(each) for each in os.environ.get("BENCH_JOBS", "0 1000 10000").split()]
JOBS_THAT_RAN = int(os.environ.get("BENCH_JOBS_THAT_RAN", 1000))
WRITES = (
    r'apiserver_request_total{.*group="(?:rota.dev|apps|rbac[^"]*)".*'
    r'verb="(?:APPLY|PATCH|POST|PUT|DELETE)".*}'
)
WATCHES = r'apiserver_longrunning_requests{.*group="rota.dev".*verb="WATCH".*}'
CONTROL_PLANE_WATCHES = len(KINDS)  # the garbage collector's
OPERATOR_WATCHES = 2 * len(KINDS)


def total(series):
    metrics = send("GET", "/metrics").data.decode()
    return int(sum(map(float, re.findall(rf"^{series} (\S+)$", metrics, re.MULTILINE))))


def writes():
    """Requests to the API server, and rows changed in the ledger, but for readings of its clock and disk."""
    changed = """SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables
                 WHERE relname NOT IN ('clock', 'ledger')"""
    return total(WRITES), int(ledger(changed))


def await_idle():
    def is_idle():
        before = writes()
        time.sleep(8)
        return writes() == before

    eventually(is_idle, timeout=3600)


def start_up_seconds():
    """From when a replica had loaded its code until it scheduled, by its own log."""

    def reported():
        for pod in pods("operator"):
            path = f"{SYSTEM.path('Pod', pod['metadata']['name'])}/log?container=controller"
            with suppress(ApiError):  # it has not started
                text = send("GET", path).data.decode()
                if found := re.search(r'"startup_seconds": ([\d.]+)', text):
                    return float(found[1])
        return None

    seconds = eventually(reported, timeout=1800)
    # kopf is still listing then, and the operator is not idle until it has begun to watch.
    eventually(lambda: total(WATCHES) >= CONTROL_PLANE_WATCHES + OPERATOR_WATCHES, timeout=1800)
    return seconds


def bare_list(ns):
    began = time.time()
    send("GET", ns.path("Job"))
    return time.time() - began


def measure(case, ns, objects):
    """Follows a start of the operator."""
    seconds = start_up_seconds()
    await_healthy()
    await_idle()
    compare(f"{case}: start-up", seconds, list=bare_list(ns))
    # Long enough to take in one listing of each kind.
    idle_seconds = PERIOD_SECONDS * max(math.ceil(objects / OBJECTS_PER_PASS), 1)
    before, used = writes(), usage("first", "rota.controller")
    time.sleep(idle_seconds)
    requests, rows = (b - a for a, b in zip(before, writes(), strict=True))
    replicas = zip(used, usage("first", "rota.controller"), strict=True)
    cpu = max(after.cpu - before.cpu for before, after in replicas) / idle_seconds
    memory = max(each.peak for each in usage("first", "rota.controller"))
    idle = f"{requests} API writes, {rows} ledger writes, {cpu:.1%} CPU"
    show(f"{case}: idle", f"{memory:.0f} MiB", idle)


def run():
    with namespace() as ns:
        job = crowd.model_job(ns)
        for done, count in zip([0, *COUNTS], COUNTS, strict=False):
            crowd.add_jobs(ns, job, range(done, count))
            measure(f"{count} Jobs", ns, count)
        crowd.erase(ns)


def run_with_invocations():
    with namespace() as ns:
        invocation = crowd.model_invocation(ns)
        crowd.add_jobs(ns, crowd.model_job(ns), range(JOBS_THAT_RAN))
        crowd.add_invocations(ns, invocation, JOBS_THAT_RAN)
        count = JOBS_THAT_RAN * crowd.PER_JOB
        measure(f"{JOBS_THAT_RAN} Jobs and {count} Invocations", ns, count)
        crowd.erase(ns)
