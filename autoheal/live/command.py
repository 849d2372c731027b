"""Runs the project's own end-to-end tests once, and reads their JUnit report."""

import glob
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from autoheal.live.results import LiveResult, Problem, undecided
from gates.running.workspace.processes import process_group
from rules.errors import MergeguardError
from rules.junit import CaseStatus, JunitCase, read_junit
from rules.masking import mask
from rules.settings.live import LiveCommand
from rules.text import one_line, quoted, shortened

NAME = "the project's command"
_OUTPUT_BYTES = 64 * 1024
_MAX_REPORT_BYTES = 64 * 1024 * 1024
_NOT_STARTED = (126, 127)


def run_command(
    command: LiveCommand, directory: Path, variables: Mapping[str, str]
) -> tuple[list[LiveResult], str]:
    """The results, and the end of what it printed."""
    before = _reports(command, directory)
    exit_code, output = _run(command, directory, variables)
    if exit_code is None:
        late = Problem("live.timeout", f"It did not end within {command.timeout_seconds:g} s.")
        return [LiveResult(name=NAME, problems=(late,))], output
    if exit_code in _NOT_STARTED:
        return [
            undecided(NAME, f"The shell cannot run {quoted(command.run)}. Install what it needs.")
        ], output
    ended = (Problem("live.command", f"{quoted(command.run)} ended with exit code {exit_code}."),)
    whole = LiveResult(name=NAME, problems=ended if exit_code else ())
    if not command.junit:
        return [whole], output
    # A report that this run did not write is an earlier run's.
    written = [path for path, stamp in _reports(command, directory).items() if before.get(path) != stamp]
    try:
        cases = [case for path in written for case in _cases(path)]
    except MergeguardError as error:
        return [undecided(NAME, f"{error.cause} {error.remedy}")], output
    if all(case.status is CaseStatus.SKIPPED for case in cases):
        cause = (
            f"It ended with exit code {exit_code} and reported no test that ran in {quoted(command.junit)}."
        )
        return [undecided(NAME, cause)], output
    unexplained = [whole] if exit_code and not any(case.failed for case in cases) else []
    return [*map(_result, cases), *unexplained], output


def _run(command: LiveCommand, directory: Path, variables: Mapping[str, str]) -> tuple[int | None, str]:
    allowed = {name: value for name, value in variables.items() if not name.startswith("MERGEGUARD_")}
    # A file, because a pipe stays open for as long as a browser that the tests left behind.
    with tempfile.TemporaryFile() as file:
        shell = ["/bin/sh", "-ec", command.run]
        with process_group(shell, cwd=directory, env=allowed, stdout=file, stderr=file) as process:
            try:
                exit_code = process.wait(command.timeout_seconds)
            except subprocess.TimeoutExpired:
                exit_code = None
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - _OUTPUT_BYTES))
        output = file.read(_OUTPUT_BYTES).decode(errors="replace")
    return exit_code, output.partition("\n")[2] if start else output


def _reports(command: LiveCommand, directory: Path) -> dict[Path, tuple[int, int]]:
    # `Path.glob` refuses an absolute pattern.
    names = glob.glob(command.junit, root_dir=directory, recursive=True) if command.junit else []  # noqa: PTH207
    files = (directory / name for name in sorted(names))
    return {file: (file.stat().st_ctime_ns, file.stat().st_size) for file in files if file.is_file()}


def _cases(path: Path) -> tuple[JunitCase, ...]:
    if path.stat().st_size > _MAX_REPORT_BYTES:
        cause = f"{path.name} is larger than {_MAX_REPORT_BYTES >> 20} MiB."
        raise MergeguardError(cause, "Keep attachments and output out of the report.")
    return read_junit(path.read_bytes(), path.name)


def _result(case: JunitCase) -> LiveResult:
    said = Problem("live.command", shortened(one_line(case.message), 300) or "The test failed.")
    return LiveResult(
        name=case.id,
        problems=(said,) if case.failed else (),
        evidence=shortened(mask(case.text), 1500) if case.failed else "",
        seconds=case.seconds,
        skipped=case.status is CaseStatus.SKIPPED,
    )
