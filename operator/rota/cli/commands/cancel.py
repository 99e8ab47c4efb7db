"""`kubectl rota cancel`."""

from typing import TYPE_CHECKING

import click

from rota.cli.arguments import completion, target
from rota.cli.arguments.options import Options, pass_options
from rota.cli.output.terminal import say, show

if TYPE_CHECKING:
    from rota.cli.client.api import Api
    from rota.cli.client.record import Record


@click.command()
@click.argument(
    "names",
    metavar="INVOCATION|JOB...",
    nargs=-1,
    required=True,
    shell_complete=completion.names("invocations", "jobs"),
)
@pass_options
def cancel(options: Options, names: tuple[str, ...]) -> None:
    """Cancel an invocation, or all of a Job's that have not ended.

    A running one gets SIGTERM, and SIGKILL after its grace period. The schedule goes on.
    """
    api = options.connect()
    records = {each.name: each for name in names for each in _meant_by(api, name)}
    cancelled = []
    for record in records.values():
        if record.has_ended:
            say(f"{record.name} has already ended: {record.status.phase}")
            continue
        api.cancel(record.name)
        cancelled.append(record.name)
        if not options.output:
            show(f"{record.name}: cancel requested")
    if any(records[name].status.trigger == "Backfill" for name in cancelled):
        say(
            "the backfill goes on with its other ticks; to stop it, delete it from"
            f" `kubectl get backfills -n {api.namespace}{options.cluster_flags()}`"
        )
    if options.output:
        options.emit(cancelled)


def _meant_by(api: "Api", text: str) -> list["Record"]:
    """The invocations to cancel. A bare name is tried as an invocation's, which cancels less."""
    from rota.cli.client import missing
    from rota.cli.client.record import Record

    kind, name = target.parse(text, "invocation", "job")
    if kind != "job" and (found := api.find("invocations", name)):
        return [Record.of_object(found)]
    if kind != "invocation":
        own = [each for each in api.objects("invocations") if each["spec"]["job"] == name]
        if active := [each for each in map(Record.of_object, own) if not each.has_ended]:
            return active
        if api.find("jobs", name):
            say(f"the Job {name} has nothing queued or running")
            return []
    if kind:
        raise missing.failure(api, name, kind)
    raise missing.failure(api, name, "job", "invocation")
