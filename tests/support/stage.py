"""A stand-in for the demo's `Shell.run`. Starting a process costs more than the guard's run in it."""

import subprocess

from mergeguard.demo.shell import Shell
from tests.support.cli import mergeguard


def run_in_this_process(shell, program, *words, inside, variables=None, spawn=Shell.run):
    """Only one thread may use it at a time."""
    if program != "mergeguard":
        return spawn(shell, program, *words, inside=inside, variables=variables)
    ran = mergeguard(*words, cwd=inside, env=variables)
    return subprocess.CompletedProcess(words, ran.exit_code, ran.stdout, ran.stderr)
