"""What the cases share. Nodes use this machine's clock, so a run can say when it printed."""

import math
import platform
import time
from contextlib import contextmanager

from tests.cluster.harness import Namespace, eventually
from tests.cluster.system import node, on_node

STAMP = "echo $EPOCHREALTIME"


@contextmanager
def namespace():
    ns = Namespace.create()
    try:
        yield ns
    finally:
        ns.remove()
        eventually(lambda: not ns.get("Namespace", ns.name), timeout=3600)


def pinned(ns, name="default", **spec):
    ns.app_service(name, nodeSelector={"rota.dev/test-node": "second"}, **spec)


def sleep_until(instant):
    time.sleep(max(instant - time.time(), 0))


def p99(samples):
    return sorted(samples)[math.ceil(len(samples) * 0.99) - 1]


def show(case, figure, beside=""):
    print(f"{platform.machine():8} {case:52} {figure:>10}  {beside}", flush=True)


def compare(case, seconds, **peers):
    ratios = (f"{seconds / peer:.2f}x {name} ({peer:.3f} s)" for name, peer in peers.items())
    show(case, f"{seconds:.3f} s", ", ".join(ratios))


def usage(place, module):
    """Resident MiB and CPU seconds so far, for each process of that program on a node."""
    script = f"for p in $(pgrep -fx 'python -m {module}'); do cat /proc/$p/stat; done"
    rows = [line.split() for line in on_node(node(place), script).splitlines()]
    page = int(on_node(node(place), "getconf PAGESIZE"))
    return [(int(row[23]) * page / 2**20, sum(map(int, row[13:17])) / 100) for row in rows]
