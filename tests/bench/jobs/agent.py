"""What an agent costs when idle, and when a run floods it."""

import time
from statistics import median

from tests.bench.jobs.measure import STAMP, compare, namespace, pinned, show, usage

IDLE_SECONDS = 60
# Lines of 100 bytes, in 64 bursts, so that the flood lasts while other runs start.
FLOOD = "for n in $(seq 64); do yes $(printf %099d 0) | head -c 16777216; usleep 300000; done"


def agent():
    (only,) = usage("second", "rota.agent")
    return only


def measure(ns):
    """The median delay of ten runs, and the most memory that the agent had meanwhile."""
    samples = []
    for _ in range(10):
        name, accepted = ns.run("other"), time.time()
        time.sleep(1.5)
        samples.append((name, accepted, agent().memory))
    delay = median([float(ns.ended(name)["logTail"]) - at for name, at, _ in samples])
    return delay, max(memory for *_, memory in samples)


def run():
    with namespace() as ns:
        pinned(ns)
        ns.job("other", STAMP)
        ns.job("flood", FLOOD)
        ns.output("other")
        before = agent()
        time.sleep(IDLE_SECONDS)
        memory, _, cpu = agent()
        show(
            "An idle agent",
            f"{memory:.0f} MiB",
            f"{(cpu - before.cpu) / IDLE_SECONDS:.2%} of a core",
        )

        quiet, _ = measure(ns)
        ns.status(flood := ns.run("flood"), phase="Running")
        delay, peak = measure(ns)
        assert ns.ended(flood)["phase"] == "Succeeded"
        peak = max(peak, agent().memory)
        show("The agent while a job prints 1 GiB", f"{peak:.0f} MiB", f"{peak / memory:.2f}x idle")
        compare("Other runs' start meanwhile", delay, quiet=quiet)
