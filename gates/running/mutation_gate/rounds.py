"""Tests mutants against ever wider circles of tests. One that a near test kills needs no map of the suite."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from threading import Timer
from typing import TypeVar

from gates.running.mutation_gate.judge import Fate, Judge
from gates.running.mutation_gate.lab import Choice, Lab, RedBaseline
from gates.running.mutation_gate.mutants import UNREACHED, Mutant, in_compatible_groups
from gates.running.mutation_gate.records import MutantStatus
from gates.running.mutation_gate.testmap import TestMap
from gates.running.mutation_gate.worker import Worker

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[str, int, int], None]

_EARLY_SHARE = 1 / 4
"""Of the time left, for one round that can only kill."""
_MOST_TRACED_AT_ONCE = 30


class Rounds:
    def __init__(
        self, lab: Lab, tests: TestMap, near: Mapping[str, set[int]], seconds: float, progress: Progress
    ) -> None:
        self.fates: dict[Mutant, Fate | None] = {}
        """None for a mutant that does not count."""
        self.all_mapped = False
        self._lab, self._tests, self._near = lab, tests, near
        self._seconds_left, self._progress = seconds, progress

    def map_near(self, circle: Choice) -> None:
        """These tests may pass only after others. They then wait for the whole suite's turn."""
        choice = self._unmapped(circle)
        number = sum(map(choice, self._tests.tests.values()))
        if number and not self._lab.stop.is_set():
            with suppress(RedBaseline):
                self._tests.add(self._lab.run(choice, self._near if number > _MOST_TRACED_AT_ONCE else None))

    def map_all(self, wanted: Choice, mutants: Sequence[Mutant]) -> None:
        """Only tests that enter the function of one of these mutants are traced, so name all that are open."""
        if self.all_mapped or self._lab.stop.is_set():
            return
        near: dict[str, set[int]] = defaultdict(set)
        for mutant in mutants:
            near[mutant.path].update(mutant.function)
        self._progress("Running the tests unmutated", 0, 0)
        try:
            self._tests.add(self._lab.run(self._unmapped(wanted), near))
        except RedBaseline:
            self._tests.add(self._lab.run_with_fallbacks(wanted, near))
        self.all_mapped = True

    def open(self, mutants: Sequence[Mutant]) -> list[Mutant]:
        """Those without a fate. A probe is settled as soon as a test is seen to run its line."""
        self.fates |= dict.fromkeys(m for m in mutants if m.operator == UNREACHED and self._tests.runs(m))
        return [mutant for mutant in mutants if mutant not in self.fates]

    def kill_early(self, judge: Judge, mutants: Sequence[Mutant]) -> None:
        waiting = self.open(mutants) if self._tests.seconds else []
        fates = self.each(self._lab, "Trying the nearest tests", waiting, judge.early_fate, _EARLY_SHARE)
        self.fates |= {mutant: fate for mutant, fate in zip(waiting, fates, strict=False) if fate}

    def settle(self, judge: Judge, mutants: Sequence[Mutant], wanted: Choice, share: float) -> None:
        waiting = self.open(mutants)
        at_import = [mutant for mutant in waiting if self._tests.runs_at_import(mutant)]
        if len(at_import) < len(waiting) or (waiting and not self._tests.seconds):
            self.map_all(wanted, self.open(judge.mutants))
        groups = [group for group in in_compatible_groups(at_import) if len(group) > 1]
        passed = self.each(
            self._lab, "Testing import-time mutants", groups, judge.survive_together, share / 2
        )
        for group, survives in zip(groups, passed, strict=False):
            self.fates |= dict.fromkeys(group if survives else (), Fate(MutantStatus.SURVIVED))
        waiting = self.open(waiting)
        self.fates |= zip(
            waiting, self.each(self._lab, "Testing mutants", waiting, judge.fate, share), strict=False
        )

    def sample(self, mutants: Sequence[Mutant]) -> dict[Mutant, Fate | None]:
        """Up to the first without a fate. The early kills beyond it would flatter the score."""
        end = next((at for at, mutant in enumerate(mutants) if mutant not in self.fates), len(mutants))
        return {mutant: self.fates[mutant] for mutant in mutants[:end]}

    def each(
        self, lab: Lab, task: str, items: Sequence[T], work: Callable[[Worker, T], R], share: float
    ) -> list[R]:
        """Starts no item after `share` of the time left."""
        done = count(1)

        def shown(worker: Worker, item: T) -> R:
            result = work(worker, item)
            self._progress(task, next(done), len(items))
            return result

        if not items:
            return []
        self._progress(task, 0, len(items))
        with self._spending():
            return lab.each(items, shown, time.monotonic() + share * self._seconds_left)

    @contextmanager
    def _spending(self) -> Iterator[None]:
        timer, began = Timer(self._seconds_left, self._lab.stop.set), time.monotonic()
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            self._seconds_left -= time.monotonic() - began

    def _unmapped(self, circle: Choice) -> Choice:
        return lambda test: test.key not in self._tests.seconds and circle(test)
