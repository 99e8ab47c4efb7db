"""The plugin through a real API server, beside kubectl fetching the same thing."""

from tests.bench.interfaces.measure import timed
from tests.bench.jobs.measure import compare, namespace

LOG_BYTES = (100 << 10, 10_000 << 10)


def run():
    with namespace() as ns:

        def beside_kubectl(case, words, *kubectl):
            seconds = timed(ns.rota, *words.split()).seconds
            compare(case, seconds, kubectl=timed(ns.kubectl, *kubectl).seconds)

        for size in LOG_BYTES:
            job = f"prints-{size}"
            ns.job(job, f"yes 'exported a batch of rows to the warehouse' | head -c {size}")
            name = ns.run(job)
            assert ns.ended(name)["phase"] == "Succeeded"
            assert len(ns.rota("logs", job).stdout) == size
            raw = ns.api(f"invocations/{name}/log")
            beside_kubectl(f"Plugin: logs, {size >> 10} KiB", f"logs {job}", "get", "--raw", raw)

        raw = ns.api(f"jobs/{job}/history")
        beside_kubectl("Plugin: history", f"history {job}", "get", "--raw", raw)
        kinds = "rjob,appservices,invocations,queues,backfills,notifiers"
        beside_kubectl("Plugin: status", "status", "get", kinds, "-o", "json")
