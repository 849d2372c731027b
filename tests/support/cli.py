"""Runs the real command line inside the test's process."""

import json
import sys
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from mergeguard.cli import cli

CONSOLE_SCRIPT = str(Path(sys.executable).with_name("mergeguard"))


@dataclass
class Ran:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


def mergeguard(*arguments, cwd=".", env=None):
    with chdir(cwd):
        result = CliRunner().invoke(
            cli, [str(argument) for argument in arguments], env=env, catch_exceptions=False
        )
    assert "This is a bug in mergeguard" not in result.output, result.output
    return Ran(result.exit_code, result.stdout, result.stderr)
