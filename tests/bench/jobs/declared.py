"""The operator with many Jobs declared.

Two nodes cannot hold 500 host pods, so the app services have none, and the Jobs show as Stalled.
"""

import json
import os
import re
import time
import uuid
from base64 import b64decode

from tests.bench.jobs.measure import namespace, show, usage
from tests.cluster.faults import down
from tests.cluster.harness import ApiError, eventually, send
from tests.cluster.system import SYSTEM, await_healthy, job_key, ledger, pods, store

COUNTS = [int(each) for each in os.environ.get("BENCH_JOBS", "0 1000 10000").split()]
PER_APP_SERVICE = 20
IDLE_SECONDS = 60  # it takes in a full comparison
WRITES = re.compile(
    r'^apiserver_request_total{.*group="(?:rota.dev|apps|rbac[^"]*)".*'
    r'verb="(?:APPLY|PATCH|POST|PUT|DELETE)".*} (\S+)$',
    re.MULTILINE,
)


def writes():
    """Requests to the API server, and transactions that changed the ledger."""
    requests = sum(map(float, WRITES.findall(send("GET", "/metrics").data.decode())))
    return int(requests), int(ledger("SELECT pg_snapshot_xmax(pg_current_snapshot())"))


def group_of(number):
    return f"group-{number // PER_APP_SERVICE}"


def copy_jobs(ns, model, numbers):
    """Straight into etcd, since an emulated API server would take half an hour over them."""
    for start in range(0, len(numbers), 100):
        puts = []
        for number in numbers[start : start + 100]:
            job = json.loads(model.replace('"model', f'"{group_of(number)}'))
            job["metadata"] |= {"name": f"job-{number}", "uid": str(uuid.uuid4())}
            put = {"key": job_key(ns, f"job-{number}"), "value": json.dumps(job).encode()}
            puts.append({"requestPut": put})
        store("txn", {"success": puts})


def declare(ns, numbers):
    ns.app_service("model", replicas=0)
    ns.job("model", schedule="0 0 29 2 *", appService="model")
    ns.holds("Job", "model", "Stalled", "NoReplicas")
    model = b64decode(store("range", {"key": job_key(ns, "model")})["kvs"][0]["value"]).decode()
    ns.delete("Job", "model")
    with down("operator"):
        for group in dict.fromkeys(map(group_of, numbers)):
            ns.app_service(group, replicas=0)
        copy_jobs(ns, model, numbers)
    declared = f"SELECT count(*) FROM rota.jobs WHERE namespace = '{ns.name}'"
    eventually(lambda: int(ledger(declared)) == numbers.stop, timeout=3600)
    await_idle()


def erase(ns):
    """Behind the API server's back too. The namespace would take half an hour to empty."""
    for kind in ("rota.dev/jobs", "rota.dev/appservices", "deployments", "replicasets"):
        prefix = f"/registry/{kind}/{ns.name}".encode()
        store("deleterange", {"key": prefix + b"/", "rangeEnd": prefix + b"0"})


def await_idle():
    def is_idle():
        before = writes()
        time.sleep(15)
        return writes() == before

    eventually(is_idle, timeout=3600)


def start_up_seconds():
    """From when a replica has loaded its code until it schedules, by its own log."""

    def reported():
        for pod in pods("operator"):
            path = f"{SYSTEM.path('Pod', pod['metadata']['name'])}/log?container=controller"
            try:
                if found := re.search(
                    r'"startup_seconds": ([\d.]+)', send("GET", path).data.decode()
                ):
                    return float(found[1])
            except ApiError:  # it has not started
                continue
        return None

    with down("operator"):
        pass
    return eventually(reported, timeout=1800)


def run():
    with namespace() as ns:
        for done, count in zip([0, *COUNTS], COUNTS, strict=False):
            if count:
                declare(ns, range(done, count))
            seconds = start_up_seconds()
            await_healthy()
            await_idle()
            before, used = writes(), usage("first", "rota.controller")
            time.sleep(IDLE_SECONDS)
            requests, transactions = (b - a for a, b in zip(before, writes(), strict=True))
            replicas = zip(used, usage("first", "rota.controller"), strict=True)
            cpu = max(after.cpu - before.cpu for before, after in replicas) / IDLE_SECONDS
            memory = max(each.peak for each in usage("first", "rota.controller"))
            idle = f"idle: {requests} API writes, {transactions} ledger writes, {cpu:.1%} CPU"
            show(f"{count} Jobs declared", f"{memory:.0f} MiB", f"start-up {seconds:.1f} s; {idle}")
        erase(ns)
