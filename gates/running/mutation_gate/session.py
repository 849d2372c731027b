"""One pytest process in the project's interpreter, as seen from outside. Its other end is `inside/server.py`."""

import json
import os
import select
import signal
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from importlib.util import find_spec
from pathlib import Path
from subprocess import TimeoutExpired
from threading import Event
from typing import Any, NamedTuple

from gates.running.workspace import Workspace

# Loads the package by its path, so that no folder of ours is on the project's `sys.path`.
_BOOTSTRAP = """
import sys
sys.path[:] = filter(None, sys.path)
import importlib, importlib.util
spec = importlib.util.spec_from_file_location("_mergeguard_mutation", sys.argv[1])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
importlib.import_module(spec.name + ".server").main(sys.argv[2])
"""
_POLL_SECONDS = 0.1
_GOODBYE_SECONDS = 10
_BLOCKED_SECONDS = 10
"""On top of a test's CPU limit, for a mutant that waits for ever and so uses no CPU."""


class Stopped(Exception):
    """The budget is spent, or the run was interrupted."""


class Ending(Enum):
    PASSED = auto()
    FAILED = auto()
    TIMEOUT = auto()
    CRASH = auto()
    UNSWAPPABLE = auto()


class Test(NamedTuple):
    key: str
    """The same in every process, which a parametrized test's id need not be."""
    id: str
    file: str
    dotted: str
    asserts: bool = True
    """False only if its own code surely holds no assertion."""

    @property
    def name(self) -> str:
        return self.id.partition("[")[0].rpartition("::")[2]


@dataclass
class Trial:
    """The result of running some tests once."""

    ending: Ending
    test: str = ""
    """The key of the test that did not pass; empty if pytest did not get that far."""
    said: str = ""
    spun: bool = False
    """It ran out of CPU time, which a busy machine cannot cause."""
    facts: dict[str, Any] = field(default_factory=dict)
    traits: dict[str, set[str]] = field(default_factory=dict)
    """Tests by trait; see `inside/watching.py`."""

    @property
    def passed(self) -> bool:
        return self.ending is Ending.PASSED


@dataclass(frozen=True, kw_only=True)
class SessionOptions:
    """The options with which a pytest process starts."""

    python: Path
    arguments: Sequence[str]
    limit: float
    """Seconds for collecting, and for a test whose duration is not known."""
    fork: bool = True
    trace: Sequence[str] = ()
    shapes: Sequence[str] = ()
    """Of the traced files, those whose line and branch coverage is wanted."""
    tolerant: bool = False
    """Tests that fail or cannot be collected are passed over."""
    only_files: Collection[str] | None = None
    skip_files: Collection[str] = ()


@dataclass(frozen=True, kw_only=True)
class SessionRequest:
    """The tests that a pytest process is asked to run, and the mutant to run them with."""

    batches: Sequence[Sequence[str]] | None
    """Test keys; None for all tests in their own order."""
    mode: str = "try"
    """`try`, `scout` and `map` stop at the first failure, `probe` and `repeat` do not."""
    limit: float
    limits: Mapping[str, float] = field(default_factory=dict)
    swap: str = ""
    original: str = ""
    claims: str = ""
    lines: Mapping[str, Collection[int]] = field(default_factory=dict)


class Session:
    def __init__(self, workspace: Workspace, job: SessionOptions, stop: Event) -> None:
        self.tests: list[Test] = []
        self.at_import: dict[str, list[int]] = {}
        self.skipped_files: dict[str, str] = {}
        self.forks = False
        self.alive = True
        self._job, self._stop = job, stop
        self._idle = False
        self._unread = bytearray()
        self._stack = ExitStack()
        self._output = self._stack.enter_context((workspace.scratch / f"output-{job.fork}").open("w+b"))
        their_requests, self._requests = os.pipe()
        self._events, their_events = os.pipe()
        self._stack.callback(os.close, self._events)
        folders = {"temporary": workspace.scratch / "t"}
        folders |= {name: workspace.scratch / name for name in ("held", "spare")}
        for folder in folders.values():
            folder.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            (folders["spare"] / "coverage").symlink_to(_own_coverage())
        file = workspace.scratch / f"job-{job.fork}.json"
        file.write_text(
            _as_json({**vars(job), **folders, "requests": their_requests, "events": their_events})
        )
        environment = {
            "TMPDIR": str(folders["held" if job.fork else "temporary"]),
            "PYTHONHASHSEED": workspace.environment.get("PYTHONHASHSEED", "0"),
        }
        command: list[str | Path] = [
            job.python,
            "-c",
            _BOOTSTRAP,
            Path(__file__).with_name("inside") / "__init__.py",
            file,
        ]
        pipes = (their_requests, their_events)
        try:
            self._process = self._stack.enter_context(
                workspace.start(
                    command, environment, pass_fds=pipes, stdout=self._output, stderr=self._output
                )
            )
        finally:
            for pipe in pipes:
                os.close(pipe)

    def collect(self) -> Trial:
        event = self._next(self._job.limit)
        if event["event"] != "ready":
            return Trial(_ending(event), said=self._end_of_output())
        self.tests = [Test(*row) for row in event["tests"]]
        self.skipped_files = event["skipped_files"]
        self.at_import, self.forks, self._idle = event["at_import"], event["forks"], True
        return Trial(Ending.FAILED, said=event["errors"][0]) if event["errors"] else Trial(Ending.PASSED)

    def run(self, request: SessionRequest) -> Trial:
        self._idle = False
        line = _as_json(vars(request)).encode() + b"\n"
        with suppress(BrokenPipeError):
            while line:
                line = line[os.write(self._requests, line) :]
        trial = Trial(Ending.CRASH, traits=defaultdict(set))
        while True:
            event = self._next(request.limits.get(trial.test, request.limit))
            match event["event"]:
                case "begin":
                    trial.test = event["test"]
                case "trait":
                    trial.traits[event["trait"]].add(event["test"])
                case "crash":
                    trial.said = event["said"]
                case "done":
                    trial.facts = event
                    if not self.forks:
                        break
                case _:
                    break
        self._idle = event["event"] in ("exit", "done")
        # A test that was cut off may have left a program running, which ends only with the whole group.
        left_behind = not trial.facts and bool(trial.traits.keys() & {"spawns", "unseen"})
        self.alive = event["event"] == "exit" and not left_behind
        return _concluded(trial, event)

    def request_exit(self) -> None:
        if self._requests >= 0:
            os.close(self._requests)
            self._requests = -1

    def close(self) -> None:
        """An idle session gets to run its plugins' clean-up first."""
        self.alive = False
        self.request_exit()
        if self._idle and select.select([self._events], [], [], _GOODBYE_SECONDS)[0]:
            with suppress(TimeoutExpired):
                self._process.wait(_POLL_SECONDS)
        self._idle = False
        self._stack.close()

    def _next(self, cpu_limit: float) -> dict[str, Any]:
        deadline = time.monotonic() + cpu_limit + _BLOCKED_SECONDS
        while (end := self._unread.find(b"\n")) < 0:
            if self._stop.is_set():
                raise Stopped
            if select.select([self._events], [], [], _POLL_SECONDS)[0]:
                if not (piece := os.read(self._events, 1 << 20)):
                    with suppress(TimeoutExpired):
                        self._process.wait(_GOODBYE_SECONDS)
                    return {"event": "gone", "code": self._process.returncode}
                self._unread += piece
            elif self._process.poll() is not None:
                return {"event": "gone", "code": self._process.returncode}
            elif time.monotonic() > deadline:
                return {"event": "silence"}
        event: dict[str, Any] = json.loads(self._unread[:end])
        del self._unread[: end + 1]
        return event

    def _end_of_output(self) -> str:
        self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - 4096))
        lines = [line.strip() for line in self._output.read().decode(errors="replace").splitlines()]
        telling = [line for line in lines if line.startswith("E ") or "error" in line.lower()]
        return (telling or list(filter(None, lines)) or ["pytest ended without a word"])[-1]


def _own_coverage() -> Path:
    """It comes with mutmut, as libcst does."""
    spec = find_spec("coverage")
    assert spec and spec.origin
    return Path(spec.origin).parent


def _concluded(trial: Trial, last_event: dict[str, Any]) -> Trial:
    if not trial.facts:
        trial.ending = _ending(last_event)
        trial.spun = last_event.get("code") == -signal.SIGPROF
        trial.said = trial.said or f"exit status {last_event.get('code')}"
    elif trial.facts.get("unswappable"):
        trial.ending = Ending.UNSWAPPABLE
    elif trial.facts["failed"]:
        trial.ending = Ending.FAILED
        trial.test, trial.said = next(iter(trial.facts["failed"].items()))
    else:
        trial.ending, trial.test = Ending.PASSED, ""
    return trial


def _ending(event: dict[str, Any]) -> Ending:
    if event["event"] == "silence" or event.get("code") == -signal.SIGPROF:
        return Ending.TIMEOUT
    return Ending.CRASH


def _as_json(document: dict[str, Any]) -> str:
    return json.dumps(document, default=lambda value: str(value) if isinstance(value, Path) else list(value))
