"""The ledger's benchmarks. Arguments choose among `burst`, `scale` and `agents`."""

import argparse
import asyncio
import os
import platform

from tests.bench.ledger import agents, burst, scale
from tests.postgres.server import Server

CASES = {"burst": burst.run, "scale": scale.run, "agents": agents.run}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cases", nargs="*", default=list(CASES))
chosen = parser.parse_args().cases
if unknown := set(chosen) - CASES.keys():
    parser.error(f"there is no case {min(unknown)}")

print(f"{platform.machine()}, {os.cpu_count()} cores")
for name in chosen:
    # Commits are durable, and the cache is PostgreSQL's default of 128 MB, as in the chart.
    with Server(max_connections=700, max_wal_size="8GB") as server:
        print(f"\n{name} (load average {os.getloadavg()[0]:.1f})", flush=True)
        asyncio.run(CASES[name](server))
