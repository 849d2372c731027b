"""Runs ruff on copies of sources, where no name, configuration or comment of the change reaches it."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from ruff import find_ruff_bin  # type: ignore[import-untyped]

from rules.errors import MergeguardError
from rules.tables import table
from rules.text import quoted

UNPARSED = "unparsed"
_FILES_PER_RUN = 1000
_TIMEOUT_SECONDS = 300
# S506 knows only `yaml.load`. ruff's rule for banned names finds the rest of its family.
_BANNED_NAME = "TID251"
_BANNED = ",".join(f'"yaml.{name}"={{msg=""}}' for name in ("unsafe_load", "unsafe_load_all", "load_all"))


class Flag(NamedTuple):
    """One thing that ruff flagged. Rows and columns count characters from 1."""

    rule: str
    start: tuple[int, int]
    end: tuple[int, int]


class _Place(msgspec.Struct):
    row: int
    column: int


class _Diagnostic(msgspec.Struct):
    code: str | None
    filename: str
    location: _Place | None
    end_location: _Place | None


def scan(sources: Iterable[tuple[str, str]]) -> dict[str, list[Flag]]:
    """Takes names with their text. A source that ruff cannot read gets the flag `UNPARSED`."""
    flags: dict[str, list[Flag]] = {}
    with tempfile.TemporaryDirectory(prefix="mergeguard-") as scratch:
        names = {}
        for number, (name, text) in enumerate(sources):
            names[f"m{number}.py"] = name
            Path(scratch, f"m{number}.py").write_bytes(text.encode())
        files = list(names)
        for at in range(0, len(files), _FILES_PER_RUN):
            for file, flag in _flags(files[at : at + _FILES_PER_RUN], scratch):
                flags.setdefault(names[file], []).append(flag)
    return flags


def _flags(files: list[str], folder: str) -> Iterator[tuple[str, Flag]]:
    done = _run(files, folder)
    if done.returncode in (0, 1):
        for found in msgspec.json.decode(done.stdout, type=list[_Diagnostic]):
            rule = "S506" if found.code == _BANNED_NAME else str(found.code)
            start, end = (
                (own.row, own.column) if own else (1, 1) for own in (found.location, found.end_location)
            )
            yield (
                Path(found.filename).name,
                Flag(rule if rule in table("unsafe_python") else UNPARSED, start, end),
            )
    elif done.returncode == 2 and b"panic" not in done.stderr.lower():
        said = quoted(done.stderr.decode(errors="replace").strip())
        raise MergeguardError(f"ruff failed: {said}.", "Install mergeguard again, with its pinned versions.")
    elif len(files) == 1:
        yield files[0], Flag(UNPARSED, (1, 1), (1, 1))
    else:
        # Deep nesting overflows ruff's stack. Halving finds the file, and the others are still checked.
        yield from _flags(files[: len(files) // 2], folder)
        yield from _flags(files[len(files) // 2 :], folder)


def _run(files: list[str], folder: str) -> subprocess.CompletedProcess[bytes]:
    options = ["--isolated", "--ignore-noqa", "--no-cache", "--target-version=py315", "--output-format=json"]
    options += [f"--select={','.join([*table('unsafe_python'), _BANNED_NAME])}"]
    options += [f"--config=lint.flake8-tidy-imports.banned-api={{{_BANNED}}}"]
    # Variables such as RUFF_OUTPUT_FILE would redirect it. Windows starts no program without this one.
    environment = {key: value for key, value in os.environ.items() if key == "SYSTEMROOT"}
    try:
        command = [find_ruff_bin(), "check", *options, *files]
        return subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, timeout=_TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = f"ruff could not run ({type(error).__name__})."
        raise MergeguardError(cause, "Install mergeguard again, with its pinned versions.") from None
