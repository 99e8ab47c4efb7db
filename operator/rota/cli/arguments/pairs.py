"""Reads a flag that is repeated, each time with NAME=VALUE."""

import click

from rota.cli.arguments.options import flag_value


def parse(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = flag_value(pair).partition("=")
        if not (name and equals):
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE, such as DAY=2026-03-01")
        if found.setdefault(name, value) != value:
            raise click.BadParameter(f"{name!r} is given twice, with different values; keep one")
    return found


parameters_option = click.option(
    "-p",
    "--param",
    "parameters",
    metavar="NAME=VALUE",
    multiple=True,
    callback=parse,
    help="Set one of the Job's parameters. Repeat it for more.",
)
