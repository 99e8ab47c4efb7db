"""How soon Rota is back at work after its ledger has been emptied, or has restarted."""

import os

from tests.bench.jobs import crowd
from tests.bench.jobs.declared import await_idle, bare_list, start_up_seconds
from tests.bench.jobs.measure import STAMP, compare, namespace
from tests.cluster.faults import down
from tests.cluster.system import await_healthy, ledger

JOBS = int(os.environ.get("BENCH_JOBS_AT_RESTART", 1000))
RESTARTS = 3


def first_start(ns):
    """From the new server's start. The run is asked for while there is none."""
    await_healthy()
    with down("ledger"):
        name = ns.run("asked")
    printed = float(ns.ended(name)["logTail"])
    return printed - float(ledger("SELECT extract(epoch FROM pg_postmaster_start_time())"))


def run():
    with namespace() as ns:
        crowd.add_jobs(ns, crowd.model_job(ns), range(JOBS))
        ns.job("asked", STAMP)
        ns.output("asked")
        await_idle()
        listed = bare_list(ns)
        compare(f"Filling an empty ledger with {JOBS} Jobs", start_up_seconds(), list=listed)
        for _ in range(RESTARTS):
            compare(f"Ledger's restart to first start, {JOBS} Jobs", first_start(ns), list=listed)
        crowd.erase(ns)
