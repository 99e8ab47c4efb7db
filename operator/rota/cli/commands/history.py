"""`kubectl rota history`."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from rota.cli.arguments import completion, target
from rota.cli.arguments import since as since_flag
from rota.cli.arguments.options import Options, pass_options
from rota.cli.output.terminal import Failure, say

if TYPE_CHECKING:
    from rota.cli.client.api import Api
    from rota.cli.client.search import Filter, Found


@click.command()
@click.argument("job", required=False, shell_complete=completion.names("jobs"))
@click.option("-A", "--all-namespaces", is_flag=True, help="In every namespace that you may read.")
@click.option("--failed", is_flag=True, help="Only those that failed.")
@click.option(
    "--since",
    metavar="AGE|TIME",
    callback=since_flag.parse,
    help="Leave out those that ended before this, such as 12h or 2026-03-01T12:00:00Z.",
)
@click.option("--limit", type=click.IntRange(min=0), default=20, help="How many (20); 0 is all.")
@pass_options
def history(
    options: Options,
    job: str | None,
    all_namespaces: bool,
    failed: bool,
    since: datetime | None,
    limit: int,
) -> None:
    """List the runs of a Job, or of every Job, newest first.

    \b
    kubectl rota history report
    kubectl rota history -A --failed --since 12h
    """
    from rota.cli.client.search import Filter
    from rota.cli.output import views

    if job is not None and all_namespaces:
        raise click.UsageError("-A lists every Job's runs; leave out the name, or use -n with it")
    name = None if job is None else target.parse(job, "job").name
    api, wanted = options.connect(), Filter(failed, since)
    is_search = name is None or wanted != Filter()
    # A search reads one more, to tell whether it shows every match.
    most = limit + is_search if limit else None
    if name is None:
        found = _of_all(api, all_namespaces, wanted, most)
    else:
        found = _of_one(api, name, wanted, most)

    records = found.records[: limit or None]
    if options.output:
        options.emit_each(each.to_json() for each in records)
    elif records:
        now = datetime.now(UTC)
        click.echo(views.history(records, now, namespaces=all_namespaces, charted=not is_search))
    else:
        which = f"{'failed ' * failed}runs on record{' in that time' * bool(since)}"
        where = "" if all_namespaces else f" in namespace {api.namespace}"
        say(f"the Job {name} has no {which}" if name else f"found no {which}{where}")
    if len(found.records) > len(records):
        say(f"there are more than these {limit}; --limit 0 lists all")
    for key, until in found.cuts:
        runs = "runs" if name else f"runs of {key}"
        say(f"{runs} that ended up to {until} may be missing: the ledger was short of space")
    if found.refusals:
        count, first = len(found.refusals), found.refusals[0].message
        raise Failure(f"the history of {count} of the Jobs could not be read: {first}")


def _of_one(api: "Api", job: str, wanted: "Filter", limit: int | None) -> "Found":
    from rota.cli.client import missing, search
    from rota.cli.client.transport import ApiError

    spec = None
    if wanted.since:
        with suppress(ApiError):  # The spec only shortens the search, and the Job may be gone.
            spec = api.get("jobs", job)["spec"]
    with missing.explained(api, job, "job"):
        return search.of_job(api, job, spec, wanted, limit)


def _of_all(api: "Api", everywhere: bool, wanted: "Filter", limit: int | None) -> "Found":
    from rota.cli.client import search, survey

    objects, gaps = survey.listing(api, ["jobs"], everywhere)
    for gap in gaps:
        say(gap)
    return search.of_jobs(api, objects["jobs"], wanted, limit)
