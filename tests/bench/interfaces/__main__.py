"""Each feature through each interface, on a small input and on one a hundred times larger."""

import argparse
import compileall
import os
import platform
import signal
import time

import rota
from tests.bench.interfaces import browser, files, jobs, queues
from tests.bench.interfaces.measure import report
from tests.postgres.server import Server

# Each has its unit, and the size of its small input.
CASES = {
    "start": (files.start, "ticks", 10),
    "import": (files.import_, "CronJobs", 10),
    "send": (queues.send, "messages", 300),
    "dead": (queues.read_dead, "dead letters", 10_000),
    "settle": (queues.settle_dead, "dead letters", 10_000),
    "log": (jobs.log, "MiB", 1),
    "history": (jobs.history, "runs", 100),
    "status": (jobs.status, "Jobs", 100),
    "backfill": (jobs.backfill, "ticks", 500),
    "browser-lists": (browser.lists, "Jobs", 100),
    "browser-log": (browser.log, "MiB", 1),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
chosen = parser.parse_args().cases
if unknown := set(chosen) - CASES.keys():
    parser.error(f"there is no case {min(unknown)}")

print(f"{platform.machine()}, {os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
print("Times are in ms. The floor, and the plugin's peak memory, are for the large input.")
compileall.compile_dir(rota.__path__[0], quiet=1)  # As pip does when it installs.
signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
with Server() as server:
    for name in chosen:
        case, unit, size = CASES[name]
        began = time.monotonic()
        small, large = list(case(server, size)), list(case(server, 100 * size))
        took = time.monotonic() - began
        report(f"{name}: {size:,} and {100 * size:,} {unit} ({took:.0f} s)", small, large)
