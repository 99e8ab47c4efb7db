"""The overview's rows: the findings of `kubectl rota status`, and then all that is well."""

from collections import defaultdict
from datetime import datetime

from rota.cli.dashboard.pages import schedules
from rota.cli.overview.assess import assess
from rota.cli.overview.model import Snapshot
from rota.resources.base import Json, Key, key_of

_RECENT_RUNS = 10


def overview(seen: Snapshot, now: datetime) -> Json:
    details = _details(seen)
    rows, troubled = [], set()
    for finding in assess(seen, now).findings:
        subject = finding.kind, Key(finding.namespace or "", finding.name)
        troubled.add(subject)
        rows.append(finding.to_json() | details.get(subject, {}))
    rows += [
        {"state": "Healthy", "kind": kind, **key._asdict(), **details[kind, key]}
        for kind, key in sorted(details.keys() - troubled, key=lambda each: each[::-1])
        if kind in ("Job", "Queue")
    ]
    return {"rows": rows, "gaps": list(seen.gaps)}


def _details(seen: Snapshot) -> dict[tuple[str, Key], Json]:
    details: dict[tuple[str, Key], Json] = {}
    runs: defaultdict[Key, list[str]] = defaultdict(list)
    for each in sorted(seen.invocations, key=lambda it: it["metadata"]["creationTimestamp"]):
        key, job = key_of(each), each["spec"]["job"]
        runs[Key(key.namespace, job)].append(each["status"].get("phase", "Queued"))
        details["Invocation", key] = {"job": job}
    for each in seen.backfills:
        details["Backfill", key_of(each)] = {"job": each["spec"]["job"]}
    for each in seen.jobs:
        details["Job", key_of(each)] = {
            "about": schedules.in_words(each),
            "next": each["status"].get("nextScheduleTime"),
            "recent": runs[key_of(each)][-_RECENT_RUNS:],
        }
    for each in seen.queues:
        counts = {name: each["status"].get(name) for name in ("ready", "inFlight", "capped")}
        details["Queue", key_of(each)] = counts
    return details
