"""`kubectl rota dashboard`."""

import click

from rota.cli.arguments.options import Options, pass_options

_TIMEOUT_SECONDS = 30


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The port on 127.0.0.1 (any free one)."
)
@click.option("--no-browser", is_flag=True, help="Only print the URL.")
@pass_options
def dashboard(options: Options, port: int, no_browser: bool) -> None:
    """See and act on Jobs and Queues in a browser.

    It serves a page to this machine only, and acts with your kubeconfig. It shows every namespace
    that you may read, or the one that -n names. The first line of output is the URL.
    """
    from rota.cli.client import kubeconfig
    from rota.cli.client.transport import Transport
    from rota.cli.dashboard import launch
    from rota.cli.dashboard.cluster.connection import Cluster

    login = kubeconfig.load(options.kubeconfig, options.context)
    cluster = Cluster(
        Transport(login, _TIMEOUT_SECONDS),
        options.namespace or login.namespace,
        everywhere=not options.namespace,
        name=options.context or str(login.configuration.host),
    )
    launch.serve(cluster, port, open_browser=not no_browser)
