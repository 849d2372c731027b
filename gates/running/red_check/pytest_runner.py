"""Runs pytest with our plugin, once for each Python project that holds some of the tests."""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from posixpath import dirname, relpath

import msgspec

from gates.running.red_check.results import Results, Selection, Test
from gates.running.workspace import Finished, Interpreter, Workspace
from rules.testfiles import is_test_data_path, is_test_path

_PLUGIN = "mergeguard_red_check"
_PROJECT_FILES = ("pytest.ini", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini")
_CAME_TO_ITS_END = (0, 1, 5)
# Rewriting the assertions is most of the cost of loading a test file.
_LIST_ONLY = ("--collect-only", "--assert=plain")


class PytestOptions(msgspec.Struct, frozen=True):
    scope: Selection
    files: Sequence[str]
    """The Python files in the scope."""
    list_only: bool
    lenient: Sequence[str]
    """Files whose failing imports get a stand-in."""
    options: Sequence[str]
    timeout: float
    test_timeout: float | None
    rounds: int
    compared: bool
    """Whether the tests' content is wanted, to tell the new ones."""


class _Event(msgspec.Struct):
    test: Test | None = None
    unloadable: tuple[str, str] | None = None
    ended: bool = False


def run(workspace: Workspace, interpreter: Interpreter, job: PytestOptions) -> Results:
    shutil.copyfile(Path(__file__).with_name("pytest_plugin.py"), workspace.scratch / f"{_PLUGIN}.py")
    log, order = workspace.scratch / "events.jsonl", workspace.scratch / "job.json"
    environment = {
        "PYTHONPATH": os.pathsep.join([workspace.environment["PYTHONPATH"], str(workspace.scratch)]),
        "RED_CHECK_JOB": str(order),
    }
    wanted = {"files": sorted(job.scope.files), "folders": sorted(job.scope.folders), "lenient": job.lenient}
    wanted |= {"only": sorted(job.scope.only)}
    order.write_text(
        json.dumps(
            {
                "root": str(workspace.root),
                "log": str(log),
                "test_timeout": job.test_timeout,
                "rounds": job.rounds,
                "compared": job.compared,
                **wanted,
            }
        )
    )
    # Folders, not files: pytest would run a named file even if the project's settings leave it out.
    command = [
        str(interpreter.path),
        "-m",
        "pytest",
        "-p",
        _PLUGIN,
        *job.options,
        "--maxfail=0",
        "--color=no",
    ]
    command += ["--continue-on-collection-errors", *(_LIST_ONLY if job.list_only else ())]
    results = Results()
    for project, folders in _projects(workspace.root, job.files).items():
        log.write_text("")
        starts = [f"./{relpath(folder or '.', project or '.')}" for folder in sorted(folders)]
        finished = workspace.run([*command, *starts], job.timeout - results.seconds, environment, project)
        _add(results, log, finished)
    return results


def _add(results: Results, log: Path, finished: Finished) -> None:
    ended = False
    for line in log.read_bytes().split(b"\n")[:-1]:
        event = msgspec.convert(json.loads(line), _Event)
        ended |= event.ended
        if event.test:
            results.tests[event.test.id] = event.test
        if event.unloadable:
            results.unloadable[event.unloadable[0]] = event.unloadable[1]
    results.seconds += finished.seconds
    results.timed_out |= finished.timed_out
    if finished.timed_out:
        results.broken = "pytest ran out of time"
    elif not ended or finished.exit_code not in _CAME_TO_ITS_END:
        lines = finished.output.strip().splitlines()
        said = [line[1:] for line in lines if line.startswith("E ")] or [
            line for line in lines if "error:" in line.lower()
        ]
        results.broken = (
            "\n".join(said[-1:] or lines[-1:]).strip() or f"pytest ended with {finished.exit_code}"
        )


def _projects(root: Path, files: Sequence[str]) -> dict[str, set[str]]:
    """For each project's folder, the outermost folders of tests in it."""
    projects = defaultdict(set)
    for folder in {dirname(path) for path in files if not is_test_data_path(path)}:
        while is_test_path(f"{dirname(folder)}/_"):
            folder = dirname(folder)
        project = folder
        while project and (
            is_test_path(f"{project}/_")
            or not any((root / project / name).exists() for name in _PROJECT_FILES)
        ):
            project = dirname(project)
        projects[project].add(folder)
    return {
        project: {
            folder
            for folder in folders
            if not Selection(frozenset(), frozenset(folders - {folder})).holds(folder)
        }
        for project, folders in sorted(projects.items())
    }
