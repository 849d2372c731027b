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
from gates.running.mutation_gate.session import Ending, SessionOptions, SessionRequest, Stopped, Test, Trial
from gates.running.mutation_gate.testmap import TestMap
from gates.running.mutation_gate.worker import REPOSITORY_LOCK, Worker
from gates.running.workspace import Interpreter, open_workspace
from rules.errors import MergeguardError
from rules.text import one_line, quoted, shortened

T = TypeVar("T")
R = TypeVar("R")
Choice = Callable[[Test], bool]

# A fork that lacks a library's native threads hangs. A test that is only slow gets its time afterwards.
_LONGEST_FORKED_TEST_SECONDS = 60
# Another worker costs a copy and a collection, so it joins only a task that has taken several times that.
_COLLECTIONS_BEFORE_HELP = 3


class RedBaseline(MergeguardError):
    """The tests fail without any mutant."""

    def __init__(self, trial: Trial, test_id: str) -> None:
        verb = {Ending.TIMEOUT: "does not end", Ending.CRASH: "crashes"}.get(trial.ending, "fails")
        what = (
            f"{quoted(test_id)} {verb} without any mutant" if test_id else "pytest cannot collect the tests"
        )
        super().__init__(
            f"{what}: {shortened(one_line(trial.said.strip()), 300)}",
            "If the project's test job passes, the code is not at fault: give this job the same services, "
            "programs and variables, or leave such tests out with `gates.mutation_gate.pytest_args`.",
        )


class Lab:
    """A pool of workers, each on its own copy of one tree."""

    def __init__(
        self, workers: list[Worker], most: int, add_worker: Callable[[], Worker], stop: Event
    ) -> None:
        self.workers = workers
        self.stop = stop
        self.forks = True
        self.collection_seconds = 0.0
        self._most, self._add_worker = most, add_worker
        self._began = time.monotonic()

    def collect(self) -> TestMap:
        """A map that knows which tests there are, and nothing of what they run."""
        for worker in self.workers:
            if not (collected := worker.collect()).passed:
                self.forks = False
                raise RedBaseline(collected, "")
        self.collection_seconds = self.collection_seconds or time.monotonic() - self._began
        session = self.workers[0].start()
        self.forks = session.forks
        return TestMap(session.tests, session.at_import, [])

    def survey(self, choose: Choice, near: Mapping[str, Collection[int]] | None = None) -> TestMap:
        tests = self.collect()
        tests.add(self.run_with_fallbacks(choose, near))
        return tests

    def run_with_fallbacks(self, choose: Choice, near: Mapping[str, Collection[int]] | None) -> list[Trial]:
        """Runs the unmutated suite until it passes, giving up first running in parts and then forking."""
        while True:
            try:
                return self.run(choose, near)
            except RedBaseline:
                job = self.workers[0].job
                keeps_forking = len(self.workers) > 1 or bool(near)
                if len(self.workers) == 1 and not (job.fork and self.forks):
                    raise
                for worker in self.workers:
                    worker.stop()
                self.workers[0].job = replace(job, fork=job.fork and keeps_forking)
                self.workers, self._most, near = self.workers[:1], 1, None

    def run(self, choose: Choice, near: Mapping[str, Collection[int]] | None = None) -> list[Trial]:
        """Runs the chosen tests unmutated. With `near`, only those that enter functions there are traced."""
        known = self.collect()
        tests = list(filter(choose, known.tests.values()))
        scouted = []
        if near and self.forks and all(known.at_import[path] for path in near):
            scouted = self._share(tests, "scout", near)
        if scouted:
            entering = {key for run in scouted for key in run.facts["entering"]}
            tests = [test for test in tests if test.key in entering]
        return [*scouted, *self._share(tests, "map", {})]

    def _share(self, tests: list[Test], mode: str, lines: Mapping[str, Collection[int]]) -> list[Trial]:
        """Runs each test once, on whichever worker is free. Empty if the scout cannot do its work."""
        job, batches = self.workers[0].job, _batches(tests, self._most)
        limit = min(job.limit, _LONGEST_FORKED_TEST_SECONDS) if self.forks else job.limit
        claims = tempfile.mkdtemp(dir=self.workers[0].workspace.scratch)

        def take_part(worker: Worker) -> Trial:
            run = worker.run(
                SessionRequest(batches=batches, mode=mode, limit=limit, claims=claims, lines=lines)
            )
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
        ending, at_hand = Event(), list(self.workers)

        def take_part(number: int) -> list[R]:
            try:
                if number < len(at_hand):
                    return [work(at_hand[number])]
                if ending.wait(_COLLECTIONS_BEFORE_HELP * self.collection_seconds):
                    return []
                with suppress(Stopped):
                    if not (worker := self._add_worker()).collect().passed:
                        self._most = len(at_hand)  # Two collections may not bear each other.
                        return []
                    self.workers.append(worker)
                    return [] if ending.is_set() else [work(worker)]
                return []
            except BaseException:
                self.stop.set()
                raise
            finally:
                if number < len(at_hand):
                    ending.set()

        with ThreadPoolExecutor(count := max(self._most, len(at_hand))) as pool:
            try:
                return [result for results in pool.map(take_part, range(count)) for result in results]
            except BaseException:
                self.stop.set()
                raise


@contextmanager
def open_lab(
    diff: Diff,
    tree: Tree,
    interpreter: Interpreter,
    job: SessionOptions,
    count: int,
    stop: Event,
    at_first: int = 0,
) -> Iterator[Lab]:
    """With `at_first`, only so many of the workers start at once, and the others when there is work for them."""
    with ExitStack() as stack:
        hired: list[Worker] = []

        def add_worker() -> Worker:
            with REPOSITORY_LOCK:
                worker = Worker(stack.enter_context(open_workspace(diff, tree, interpreter)), tree, job, stop)
                stack.callback(worker.stop)
            hired.append(worker)
            worker.start()
            return worker

        lab = Lab([], count, add_worker, stop)
        lab.workers += [add_worker() for _ in range(at_first or count)]
        try:
            yield lab
        finally:
            for worker in hired:
                worker.request_exit()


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
