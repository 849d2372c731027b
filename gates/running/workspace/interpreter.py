"""Finds the project's Python, which is not the one that runs mergeguard."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from forge.git import environment_without_tokens
from rules.errors import MergeguardError
from rules.text import quoted

_OLDEST = (3, 9)
_NAME_ONE = "Activate the project's environment, or name its interpreter with `--python`."
_PROBE = """
import json, os, sys
folders = [entry for entry in sys.path if entry.endswith("-packages") and os.path.isdir(entry)]
installed = [name.partition(".")[0] for folder in folders for name in os.listdir(folder)]
missing = sys.argv[1:]
if sys.version_info >= (3, 4):
    from importlib.util import find_spec
    missing = [name for name in missing if find_spec(name) is None]
print("\\n" + json.dumps([sys.version_info[:2], installed, missing]))
"""


class Interpreter(Struct, frozen=True):
    path: Path
    version: tuple[int, int]
    installed: frozenset[str]
    """Names at the top of its site-packages."""


def find_interpreter(given: Path | None, needs: Iterable[str] = ("pytest", "coverage")) -> Interpreter:
    """`given` (a program or an environment's folder), else the active environment, else PATH."""
    path = _named(given) if given else _active()
    try:
        done = subprocess.run(
            [path, "-B", "-c", _PROBE, *needs],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment_without_tokens(),
            timeout=60,
            check=True,
        )
        (major, minor), installed, missing = json.loads(done.stdout.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, TypeError, IndexError):
        raise MergeguardError(f"{quoted(path)} is not a working Python interpreter.", _NAME_ONE) from None
    if (major, minor) < _OLDEST:
        raise MergeguardError(f"{quoted(path)} is Python {major}.{minor}; 3.9 or later is needed.", _NAME_ONE)
    if missing:
        raise MergeguardError(
            f"The interpreter {quoted(path)} lacks {' and '.join(missing)}.",
            f"Run `pip install {' '.join(missing)}` there, or name the project's interpreter with `--python`.",
        )
    return Interpreter(path, (major, minor), frozenset(installed))


def _named(given: Path) -> Path:
    # Links stay as they are: a virtual environment's `python` is a link to one that lacks its packages.
    path = given.expanduser()
    if path.is_dir():
        path /= "bin/python"
    if found := (str(path) if path.is_file() else shutil.which(path)):
        return Path(found).absolute()
    raise MergeguardError(f"There is no interpreter at {quoted(given)}.", _NAME_ONE)


def _active() -> Path:
    prefixes = filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    for name in (*(f"{prefix}/bin/python" for prefix in prefixes), "python", "python3"):
        if found := shutil.which(name):
            return Path(found).absolute()
    raise MergeguardError("No Python interpreter was found for the project's tests.", _NAME_ONE)
