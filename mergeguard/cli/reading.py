"""The options of the commands that only read a project's past."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from mergeguard.cli.console import FILE

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = (
    click.option("--url", metavar="URL", help="The GitLab server.  [default: CI_SERVER_URL]"),
    click.option(
        "--ca-file", type=FILE, help="The server's CA certificates.  [default: CI_SERVER_TLS_CA_FILE]"
    ),
    click.option("--group-policy", type=FILE, help="The policy that each project's own is laid over."),
    click.option(
        "--guard-account",
        "guard_accounts",
        type=click.IntRange(min=1),
        metavar="ID",
        multiple=True,
        help="An account of the guard, if neither its token nor the policy names it; repeatable.",
    ),
)


def reading_options(function: F) -> F:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function
