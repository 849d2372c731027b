"""Workers on copies of one tree: the unmutated run that maps the tests, and work spread over all of them."""

import math
import os
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from threading import Event
from typing import TypeVar

from forge.diff import Diff, Tree
from gates.running.mutation_gate.session import Ending, Job, Request, Stopped, Test, Trial
from gates.running.mutation_gate.testmap import TestMap
from gates.running.mutation_gate.worker import Worker
from gates.running.workspace import Interpreter, open_workspace
from rules.errors import MergeguardError
from rules.text import one_line, quoted, shortened

T = TypeVar("T")
R = TypeVar("R")
Choice = Callable[[Test], bool]

# A fork that lacks a library's native threads hangs. A test that is only slow gets its time afterwards.
_LONGEST_FORKED_TEST_SECONDS = 60


class RedBaseline(MergeguardError):
    def __init__(self, trial: Trial, test_id: str) -> None:
        verb = {Ending.TIMEOUT: "does not end", Ending.CRASH: "crashes"}.get(trial.ending, "fails")
        what = (
            f"{quoted(test_id)} {verb} without any mutant" if test_id else "pytest cannot collect the tests"
        )
        super().__init__(
            f"{what}: {shortened(one_line(trial.said.strip()), 300)}",
            "Make the tests pass. If some cannot run in this job, leave them out with "
            "`gates.mutation_gate.pytest_args`.",
        )


class Lab:
    def __init__(self, workers: list[Worker], stop: Event) -> None:
        self.workers = workers
        self.stop = stop
        self.forks = True
        self.collection_seconds = 0.0
        self._began = time.monotonic()

    def survey(self, choose: Choice, near: Mapping[str, Collection[int]] | None = None) -> TestMap:
        """Runs the chosen tests unmutated. With `near`, only those that enter functions there are traced.

        Each retry gives up one thing that a suite may not bear: running in parts, then forking.
        """
        while True:
            try:
                return self._survey(choose, near)
            except RedBaseline:
                job = self.workers[0].job
                keeps_forking = len(self.workers) > 1 or bool(near)
                if len(self.workers) == 1 and not (job.fork and self.forks):
                    raise
                for worker in self.workers:
                    worker.stop()
                self.workers[0].job = replace(job, fork=job.fork and keeps_forking)
                self.workers, near = self.workers[:1], None
                self._began = time.monotonic()

    def _survey(self, choose: Choice, near: Mapping[str, Collection[int]] | None) -> TestMap:
        for collected in self._on_all(Worker.collect):
            if not collected.passed:
                self.forks = False
                raise RedBaseline(collected, "")
        self.collection_seconds = time.monotonic() - self._began
        session = self.workers[0].start()
        self.forks = session.forks
        tests = list(filter(choose, session.tests))
        scouted = []
        if near and self.forks and all(session.at_import[path] for path in near):
            scouted = self._share(tests, "scout", near)
        if scouted:
            entering = {key for run in scouted for key in run.facts["entering"]}
            tests = [test for test in tests if test.key in entering]
        return TestMap(session.tests, session.at_import, [*scouted, *self._share(tests, "map", {})])

    def _share(self, tests: list[Test], mode: str, lines: Mapping[str, Collection[int]]) -> list[Trial]:
        """Runs each test once, on whichever worker is free. Empty if the scout cannot do its work."""
        job, batches = self.workers[0].job, _batches(tests, len(self.workers))
        limit = min(job.limit, _LONGEST_FORKED_TEST_SECONDS) if self.forks else job.limit
        claims = tempfile.mkdtemp(dir=self.workers[0].workspace.scratch)

        def take_part(worker: Worker) -> Trial:
            run = worker.run(Request(batches=batches, mode=mode, limit=limit, claims=claims, lines=lines))
            if not run.passed and not job.tolerant:
                for number in range(len(batches)):
                    Path(claims, str(number)).mkdir(exist_ok=True)
            return run

        runs = self._on_all(take_part)
        for run in runs:
            if run.ending is Ending.UNSWAPPABLE:
                return []
            if not (run.passed or (job.tolerant and run.facts)):
                raise RedBaseline(run, next((test.id for test in tests if test.key == run.test), ""))
        return runs

    def each(self, items: Sequence[T], work: Callable[[Worker, T], R], until: float) -> list[R]:
        """Results for as many of the first items as time allows. One that ended out of turn is dropped."""
        waiting = iter(range(len(items)))
        results: dict[int, R] = {}

        def serve(worker: Worker) -> None:
            with suppress(Stopped):
                while not self.stop.is_set() and time.monotonic() < until:
                    if (at := next(waiting, None)) is None:
                        break
                    results[at] = work(worker, items[at])

        self._on_all(serve)
        return [results[at] for at in range(next(at for at in range(len(items) + 1) if at not in results))]

    def _on_all(self, work: Callable[[Worker], R]) -> list[R]:
        def guarded(worker: Worker) -> R:
            try:
                return work(worker)
            except BaseException:
                self.stop.set()
                raise

        with ThreadPoolExecutor(len(self.workers)) as pool:
            try:
                return list(pool.map(guarded, self.workers))
            except BaseException:
                self.stop.set()
                raise


@contextmanager
def open_lab(
    diff: Diff, tree: Tree, interpreter: Interpreter, job: Job, count: int, stop: Event
) -> Iterator[Lab]:
    """Each worker starts collecting as soon as its copy is there."""
    with ExitStack() as stack:
        workers: list[Worker] = []
        lab = Lab(workers, stop)
        for _ in range(count):
            worker = Worker(stack.enter_context(open_workspace(diff, tree, interpreter)), tree, job, stop)
            stack.callback(worker.stop)
            worker.start()
            workers.append(worker)
        for worker in workers:
            stack.callback(worker.say_goodbye)
        yield lab


def cores() -> int:
    """A container sees the host's cores, but may use only its quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(count, math.ceil(quota / period))
    return count


def _batches(tests: list[Test], workers: int) -> list[list[str]]:
    """A file's tests stay together, unless it is so large a part of the suite that others would wait."""
    size = max(20, len(tests) // (4 * workers))
    files = ([test.key for test in group] for _, group in groupby(tests, lambda test: test.file))
    return [keys[at : at + size] for keys in files for at in range(0, len(keys), size)]
