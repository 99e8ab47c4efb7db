"""From a fire to the job's first output, and from its exit to its status."""

import json
import time
from datetime import UTC, datetime
from functools import partial
from statistics import median

from tests.bench.jobs.floor import floor
from tests.bench.jobs.measure import (
    STAMP,
    compare,
    namespace,
    pinned,
    show,
    sleep_until,
)
from tests.cluster.harness import eventually, request, send, setting
from tests.cluster.system import ledger

JOBS = [f"job-{number}" for number in range(100)]
SAMPLES = 11
# Time for all that follows one run to end before the next.
GAP = 2
MINUTES = 3
SINGLE_TICKS = 5
FLOOR_LEAD = 12


def run():
    with namespace() as ns:
        for group in ("default", *(f"group-{n}" for n in range(5))):
            pinned(ns, group)
        declare(ns, "0 0 29 2 *")
        with floor(ns) as launch:
            ticks, (floors, asked, slow, instant) = single_ticks(
                ns,
                between=[
                    lambda: [b - a for a, b in zip(*launch(40, 0.3), strict=True)],
                    lambda: on_demand(ns),
                    lambda: exits(ns, f"sleep 1; {STAMP}"),
                    lambda: exits(ns, STAMP),
                ],
            )
            one = median(floors)
            compare(f"One tick to first output, median of {len(ticks)}", median(ticks), floor=one)
            compare("One tick to first output, the worst", max(ticks), floor=one)
            compare("On demand, accepted to first output", median(asked), floor=one)
            for case, (waits, patches) in {"a 1 s job": slow, "an instant job": instant}.items():
                compare(f"Exit to final status, {case}", median(waits), patch=median(patches))
            in_pod = median(last_of(launch, in_pod=True) for _ in range(MINUTES))
            bursts, bare = minutes(ns, launch)
    with namespace() as ns:
        peers = {"floor": median(bare), "floor in a pod": in_pod, "CronJob": cronjobs(ns, JOBS)}
        compare(f"Last of 100 Jobs on one minute, median of {MINUTES}", median(bursts), **peers)
        rounds = (f"{a:.2f}/{b:.2f}" for a, b in zip(bursts, bare, strict=True))
        show("Each minute, over its floor", "", " ".join(rounds))


def declare(ns, schedule):
    for number, name in enumerate(JOBS):
        ns.job(name, STAMP, schedule=schedule, appService=f"group-{number % 5}")
    for name in JOBS:
        ns.holds("Job", name, "Ready")


def delays(ns, ticks, expected):
    """Of the runs of these ticks."""
    found = ledger(f"""
        SELECT log_tail::float - extract(epoch FROM scheduled_for)
        FROM rota.invocations i JOIN rota.attempts ON invocation = id
        WHERE i.namespace = '{ns.name}' AND trigger = 'Schedule' AND phase = 'Succeeded'
          AND extract(epoch FROM scheduled_for) = ANY (ARRAY{ticks})""").split()
    assert len(found) == expected, f"{len(found)} of {expected} runs have succeeded"
    return [float(each) for each in found]


def single_ticks(ns, between):
    """Each of the first few Jobs gets a tick to itself. Other measurements fill the waits."""
    first = a_minute_after(10)
    ticks = list(range(first, first + 60 * SINGLE_TICKS, 60))
    for number, tick in enumerate(ticks):
        ns.patch("Job", JOBS[number], spec={"schedule": f"{tick // 60 % 60} * * * *"})
    others = []
    for tick, measure in zip(ticks, between, strict=False):
        sleep_until(tick + GAP)
        others.append(measure())
    sleep_until(ticks[-1] + GAP)
    return eventually(lambda: delays(ns, ticks, len(ticks))), others


def on_demand(ns):
    ns.job("asked", STAMP)
    ns.holds("Job", "asked", "Ready")
    accepted = {}
    for _ in range(SAMPLES):
        name = ns.run("asked")
        accepted[name] = time.time()
        time.sleep(GAP)
    return [float(ns.ended(name)["logTail"]) - at for name, at in accepted.items()]


def exits(ns, script):
    ns.job("ends", script)
    ns.holds("Job", "ends", "Ready")
    waits, patches = [], []
    for _ in range(SAMPLES):
        name = f"ends-{time.time_ns()}"
        query = f"watch=true&resourceVersion=0&fieldSelector=metadata.name={name}"
        events = send("GET", f"{ns.path('Invocation')}?{query}", preload_content=False)
        ns.run("ends", name)
        statuses = (json.loads(line)["object"]["status"] for line in events)
        final = next(each for each in statuses if "finishedAt" in each)
        waits.append(time.time() - float(final["logTail"]))
        events.close()

        time.sleep(GAP / 2)
        began, path = time.time(), f"{ns.path('Invocation', name)}/status"
        request("PATCH", path, {"status": {"message": "bare"}}, "merge-patch+json")
        patches.append(time.time() - began)
        time.sleep(GAP / 2)
    return waits, patches


def a_minute_after(seconds):
    return (int(time.time() + seconds) // 60 + 1) * 60


def last_of(launch, in_pod=False):
    asked, printed = launch(len(JOBS), 0, in_pod)
    return max(printed) - asked[0]


def minutes(ns, launch):
    """Real ticks of all the Jobs, each with the floor just before it, when all is quiet again."""
    first = a_minute_after(45)
    ticks = range(first, first + 60 * MINUTES, 60)
    declare(ns, f"{','.join(str(tick // 60 % 60) for tick in ticks)} * * * *")
    bare = []
    for tick in ticks:
        assert time.time() < tick - FLOOR_LEAD, "the Jobs were not ready in time"
        sleep_until(tick - FLOOR_LEAD)
        bare.append(last_of(launch))
    sleep_until(ticks[-1] + 20)
    return [max(eventually(partial(delays, ns, [tick], len(JOBS)))) for tick in ticks], bare


def cronjobs(ns, names):
    """The delay of the last. Their pods may use both nodes, which share this machine's cores."""
    tick = a_minute_after(5 + len(names) / 4)
    schedule = f"{datetime.fromtimestamp(tick, UTC):%-M %-H} * * *"
    container = {"name": "job", "image": setting("TEST_IMAGE"), "command": ["sh", "-c", STAMP]}
    pod = {"restartPolicy": "Never", "containers": [container]}
    template = {"metadata": {"labels": {"tick": str(tick)}}, "spec": pod}
    for name in names:
        spec = {"schedule": schedule, "jobTemplate": {"spec": {"template": template}}}
        ns.put("CronJob", name, spec=spec | {"timeZone": "UTC"})
    assert time.time() < tick, "the CronJobs were not ready in time"

    def finished():
        time.sleep(5)  # listing is not free, and must not slow the peer
        pods = ns.list("Pod", f"tick={tick}")
        return [pod["status"]["phase"] for pod in pods] == ["Succeeded"] * len(names) and pods

    sleep_until(tick)
    logs = [f"{ns.path('Pod', pod['metadata']['name'])}/log" for pod in eventually(finished, 900)]
    return max(float(send("GET", path).data) for path in logs) - tick
