"""An on-demand run, from its creation to its final status, while another namespace misbehaves."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from tests.bench.jobs import crowd
from tests.bench.jobs.measure import compare, namespace, show
from tests.cluster.faults import hanging_webhook
from tests.cluster.system import ledger

CROWD = 500
HANGING = 40
SAMPLES = 5


def timed_run(ns):
    began = time.time()
    ns.output("quick")
    return time.time() - began


def create(ns, count):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(ns.run, ["quick"] * count))


def backlog(ns):
    shown = f"namespace = '{ns.name}' AND finished_at IS NOT NULL AND publish_at IS NULL"
    return 1 + HANGING + CROWD - int(ledger(f"SELECT count(*) FROM rota.invocations WHERE {shown}"))


def run():
    with namespace() as ns, namespace() as other:
        for each in (ns, other):
            each.job("quick")
            each.output("quick")
        alone = median(timed_run(ns) for _ in range(SAMPLES))

        with hanging_webhook(other):
            create(other, HANGING)
            beside = median(timed_run(ns) for _ in range(SAMPLES))
        compare("A run while another namespace's webhook hangs", beside, alone=alone)

        create(other, CROWD)
        beside = median(timed_run(ns) for _ in range(SAMPLES))
        compare(f"A run after another namespace has created {CROWD}", beside, alone=alone)
        show("Of those, yet to be shown as ended afterwards", str(backlog(other)))
        crowd.erase(other)
